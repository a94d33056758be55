#include "report/rank/ranking.h"

#include "protocols/saved.h"
#include "report/eval/intervals.h"

be_ranking_heading be_format_ranking_heading(const be_leaderboard *board) {
    const be_saved_options *options = &board->ranked_runs[0]->options;
    const size_t image_count = board->image_count, object_count = (size_t)options->object_count;
    const be_iou_type *iou_type = board->types.items[0];
    const bool names_type = board->types.count == 1 && iou_type != &be_bbox_iou_type;
    be_ranking_heading heading;
    be_format(heading.text, sizeof heading.text, "%zu run%s on %zu image%s, %zu object%s; %.48s protocol%s%s",
              board->run_count, be_pluralize(board->run_count), image_count, be_pluralize(image_count),
              object_count, be_pluralize(object_count), be_get_saved_option(options, "protocol")->text,
              names_type ? ", " : "", names_type ? board->metric.similarity : "");
    return heading;
}

void be_write_best_run(be_document_writer *document, const be_leaderboard *board) {
    const be_run *best = board->ranked_runs[0];
    const be_metric_info *info = &be_metric_infos[board->metric.id];
    be_examples tied = {};
    for (size_t i = 1; i < board->run_count; i++)
        if (be_get_standing(board, board->ranked_runs[i]) == BE_STANDING_TIED)
            be_examples_add(&tied, board->ranked_runs[i]->label);
    char ties[320] = "";
    if (tied.count)
        be_format(ties, sizeof ties, " %zu run%s cannot be told from it: %s%s", tied.count,
                  be_pluralize(tied.count), tied.text, tied.is_truncated ? "" : ".");
    be_write_paragraph(document, BE_STYLE_PLAIN, "Best by %s%s: %s, with %.*f.%s",
                       be_format_rank_metric(board).text, info->higher_is_better ? "" : " (lowest)",
                       best->label, info->is_count ? 0 : 4, best->value, ties);
}

void be_write_run_table(be_document_writer *document, const be_ranking_report *report) {
    const be_leaderboard *board = report->board;
    be_report_table table = be_make_run_table(board, report->shows_classes);
    be_write_table(document, &table);
    if (report->shows_classes)
        be_write_paragraph(document, BE_STYLE_DIM, "The class columns show %s.",
                           be_format_rank_metric(board).text);
    if (board->run_count == 1 || !be_has_ties_tested(board))
        return;
    be_write_paragraph(document, BE_STYLE_DIM,
                       "A run is tied if the interval of its change from the best contains 0 (%u paired "
                       "resamples of the %s)%s.",
                       board->resampling.resample_count, be_get_resampling_unit(&board->resampling),
                       be_is_grouped(&board->resampling) ? ", unless its drop is one-sided" : "");
    be_write_groups(document, &board->resampling);
}

static void add_metrics(be_json *json, cJSON *parent, const be_saved_metrics *metrics) {
    cJSON *object = be_json_add_object(json, parent, "metrics");
    for (size_t i = 0; i < metrics->count; i++)
        be_json_add_number(json, object, metrics->items[i].name, metrics->items[i].value);
}

static void add_run(be_json *json, cJSON *record, const be_ranking_report *report, be_table_row row) {
    const be_iou_types *types = &report->board->types;
    const be_run *run = report->board->ranked_runs[row.index];
    be_json_add_cells(json, record, row, "rank", "label");
    be_json_add_number(json, record, "value", run->value);
    be_json_add_cells(json, record, row, "delta", "source");
    add_metrics(json, record, be_get_run_metrics(run, types->items[0]));
    cJSON *sections = types->count > 1 ? be_json_add_object(json, record, "iou_types") : NULL;
    for (size_t i = 1; i < types->count; i++)
        add_metrics(json, be_json_add_object(json, sections, types->items[i]->name),
                    be_get_run_metrics(run, types->items[i]));
    cJSON *classes = report->shows_classes ? be_json_add_array(json, record, "classes") : NULL;
    for (size_t c = 0; classes && c < run->classes.count; c++) {
        cJSON *entry = be_json_add_object(json, classes, NULL);
        be_json_add_string(json, entry, "name", run->classes.items[c].name);
        be_json_add_number(json, entry, "value", run->classes.items[c].value);
    }
}

static char *render_json(const be_ranking_report *report, boxeval_error *error) {
    const be_leaderboard *board = report->board;
    const be_saved_options *options = &board->ranked_runs[0]->options;
    const char *protocol = be_get_saved_option(options, "protocol")->text;
    be_json json = be_json_start("boxeval-ranking", 1);
    be_json_add_string(&json, json.root, "protocol", protocol);
    be_json_add_string(&json, json.root, "rule_set", be_get_saved_rule_set(protocol, options->rule_set));
    be_json_add_string(&json, json.root, "iou_type", board->types.items[0]->name);
    be_json_add_string(&json, json.root, "by", be_format_rank_metric(board).text);
    be_json_add_bool(&json, json.root, "higher_is_better",
                     be_metric_infos[board->metric.id].higher_is_better);
    be_json_add_resampling(&json, json.root, &board->resampling);
    cJSON *runs = be_json_add_array(&json, json.root, "runs");
    be_report_table table = be_make_run_table(board, false);
    BE_FOR_EACH_ROW (row, &table)
        add_run(&json, be_json_add_object(&json, runs, NULL), report, row);
    be_report_table_close(&table, &json.failed);
    be_json_add_notes(&json, &board->notes);
    return be_json_finish(&json, error);
}

char *be_render_ranking(const be_ranking_report *report, boxeval_format format, boxeval_error *error) {
    if (format == BOXEVAL_FORMAT_JSON)
        return render_json(report, error);
    be_document_writer document = {.format = format};
    if (format == BOXEVAL_FORMAT_CSV) {
        be_report_table table = be_make_run_table(report->board, report->shows_classes);
        be_write_table(&document, &table);
    } else if (be_is_document_format(format)) {
        be_write_heading(&document, "%s", be_format_ranking_heading(report->board).text);
        be_write_run_table(&document, report);
        be_write_best_run(&document, report->board);
        be_write_notes(&document, &report->board->notes);
    } else {
        return be_fail_unsupported_format(error);
    }
    return be_string_release(&document.text, error);
}
