#include "report/eval/intervals.h"
#include "report/eval/report.h"
#include "report/rank/ranking.h"

/* A column of overall metrics. */
typedef struct metric_column {
    const be_iou_type *iou_type;
    const char *name;
} metric_column;

typedef struct column_list {
    metric_column items[BE_MAX_IOU_TYPES * (BE_MAX_METRICS + 1)];
    size_t count;
} column_list;

static bool is_class_metric(const char *name, size_t index) {
    return strcmp(name, be_get_class_metric_name(index)) == 0;
}

/* mAP of every IoU type is shown, and the overview metrics of the type that is ranked by. */
static be_metric_key format_title(const be_leaderboard *board, metric_column column, bool is_ranked_by) {
    const be_match_params *params = &board->metric.params;
    const be_title map_title = be_format_map_title(params);
    const char *title = is_class_metric(column.name, BE_CLASS_MAP)         ? map_title.text
                        : is_ranked_by                                     ? column.name
                        : column.iou_type != board->metric.iou_type        ? NULL
                        : is_class_metric(column.name, BE_CLASS_MAP50)     ? be_get_map50_title(params)
                        : is_class_metric(column.name, BE_CLASS_PRECISION) ? "P"
                        : is_class_metric(column.name, BE_CLASS_RECALL)    ? "R"
                                                                           : NULL;
    be_metric_key result = {};
    const bool names_type = board->types.count > 1;
    if (title)
        be_format(result.text, sizeof result.text, "%s%s%s", names_type ? column.iou_type->title : "",
                  names_type ? " " : "", title);
    return result;
}

static be_column_kind get_value_kind(const be_leaderboard *board, be_column_kind fraction_kind) {
    return be_metric_infos[board->metric.id].is_count ? BE_COLUMN_INTEGER : fraction_kind;
}

static void add_metric_column(be_report_table *table, const be_leaderboard *board, metric_column column,
                              bool is_ranked_by) {
    const be_metric_key title = format_title(board, column, is_ranked_by),
                        key = be_format_metric_key(board, column.iou_type, column.name);
    be_report_table_add_column(
        table,
        (be_column){*title.text ? title.text : NULL, key.text,
                    is_ranked_by ? get_value_kind(board, BE_COLUMN_PRECISE_METRIC) : BE_COLUMN_METRIC});
}

static void list_other_metrics(column_list *list, const be_leaderboard *board) {
    for (size_t type = 0; type < board->types.count; type++) {
        const be_iou_type *iou_type = board->types.items[type];
        const be_saved_metrics *metrics = be_get_run_metrics(board->ranked_runs[0], iou_type);
        for (size_t i = 0; i < metrics->count; i++)
            if (iou_type != board->metric.iou_type || strcmp(metrics->items[i].name, board->metric.name) != 0)
                list->items[list->count++] = (metric_column){iou_type, metrics->items[i].name};
    }
}

static void add_change_columns(be_report_table *table, const be_leaderboard *board) {
    const bool has_changes = board->run_count > 1, is_tested = has_changes && be_has_ties_tested(board);
    const be_column columns[] = {{has_changes ? "Change" : NULL, NULL, BE_COLUMN_EXACT},
                                 {is_tested ? "95% interval" : NULL, NULL, BE_COLUMN_CHANGE},
                                 {is_tested ? "Verdict" : NULL, NULL, BE_COLUMN_TEXT},
                                 {.key = "delta"},
                                 {.key = "low"},
                                 {.key = "high"},
                                 {.key = "p"},
                                 {NULL, "tied_with_best", BE_COLUMN_BOOL},
                                 {NULL, "source", BE_COLUMN_TEXT}};
    for (size_t i = 0; i < BE_COUNT(columns); i++)
        be_report_table_add_column(table, columns[i]);
}

static const char *get_standing_name(const be_run *run, be_standing standing) {
    if (standing == BE_STANDING_WORSE && be_is_empty_run(run))
        return "no predictions";
    if (be_has_one_sided_status(run->change.status))
        return be_get_change_status_name(BE_CHANGE_ONE_SIDED_DROP);
    if (standing == BE_STANDING_TIED && run->change.status != BE_CHANGE_NOISE)
        return be_get_change_status_name(run->change.status);
    static const char *const names[BE_STANDING_COUNT] = {"best", "tied", "worse", "not tested"};
    return names[standing];
}

static void add_change_cells(be_report_table *table, const be_leaderboard *board, const be_run *run) {
    const be_change *change = &run->change;
    const be_standing standing = be_get_standing(board, run);
    const bool is_count = be_metric_infos[board->metric.id].is_count;
    if (standing == BE_STANDING_BEST || isnan(change->delta))
        be_report_table_add_text(table, "");
    else
        be_report_table_add_format(table, "%+.*f", is_count ? 0 : 4, change->delta);
    if (isnan(change->low))
        be_report_table_add_text(table, "");
    else if (is_count)
        be_report_table_add_format(table, "%+.0f to %+.0f", change->low, change->high);
    else
        be_report_table_add_interval(table, change->low, change->high, true);
    table->style = standing <= BE_STANDING_TIED ? BE_STYLE_GOOD : BE_STYLE_DIM;
    be_report_table_add_text(table, get_standing_name(run, standing));
    table->style = BE_STYLE_PLAIN;
    const bool is_tested = be_has_ties_tested(board) && standing != BE_STANDING_UNTESTED;
    BE_ADD_NUMBERS(table, change->delta, change->low, change->high, change->p_value,
                   is_tested ? (double)(standing != BE_STANDING_WORSE) : NAN);
    be_report_table_add_text(table, run->is_report ? "report" : "predictions");
}

static void add_class_columns(be_report_table *table, const be_leaderboard *board) {
    const be_saved_metrics *classes = &board->ranked_runs[0]->classes;
    be_string_buffer key = {};
    for (size_t c = 0; c < classes->count; c++) {
        key.length = 0;
        be_string_appendf(&key, "%s/%s", be_format_rank_metric(board).text, classes->items[c].name);
        be_report_table_add_column(table, (be_column){classes->items[c].name, be_string_get(&key),
                                                      get_value_kind(board, BE_COLUMN_METRIC)});
    }
    table->arena.failed |= key.failed;
    be_string_free(&key);
}

be_report_table be_make_run_table(const be_leaderboard *board, bool with_classes) {
    static const be_column columns[] = {{"Rank", "rank", BE_COLUMN_INTEGER},
                                        {"Run", "label", BE_COLUMN_TEXT}};
    be_report_table table = BE_REPORT_TABLE(columns);
    add_metric_column(&table, board, (metric_column){board->metric.iou_type, board->metric.name}, true);
    add_change_columns(&table, board);
    column_list others = {};
    list_other_metrics(&others, board);
    for (size_t i = 0; i < others.count; i++)
        add_metric_column(&table, board, others.items[i], false);
    if (with_classes)
        add_class_columns(&table, board);
    for (size_t index = 0; index < board->run_count; index++) {
        const be_run *run = board->ranked_runs[index];
        be_report_table_add_number(&table, run->rank ? (double)run->rank : NAN);
        table.style = run->rank == 1 ? BE_STYLE_BOLD : BE_STYLE_PLAIN;
        be_report_table_add_text(&table, run->label);
        be_report_table_add_number(&table, run->value);
        table.style = BE_STYLE_PLAIN;
        add_change_cells(&table, board, run);
        for (const metric_column *column = others.items; column < others.items + others.count; column++)
            be_report_table_add_number(
                &table, be_get_saved_metric(be_get_run_metrics(run, column->iou_type), column->name));
        for (size_t c = 0; with_classes && c < run->classes.count; c++)
            be_report_table_add_number(&table, run->classes.items[c].value);
    }
    return table;
}

be_report_table be_make_run_class_table(const be_leaderboard *board) {
    static const be_column columns[] = {
        {NULL, "label", BE_COLUMN_TEXT}, {NULL, "class", BE_COLUMN_TEXT}, {.key = "value"}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t index = 0; index < board->run_count; index++) {
        const be_run *run = board->ranked_runs[index];
        for (size_t c = 0; c < run->classes.count; c++) {
            be_report_table_add_text(&table, run->label);
            be_report_table_add_text(&table, run->classes.items[c].name);
            be_report_table_add_number(&table, run->classes.items[c].value);
        }
    }
    return table;
}
