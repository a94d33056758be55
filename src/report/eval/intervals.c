#include "report/eval/intervals.h"

#include "report/eval/report.h"

void be_json_add_resampling(be_json *json, cJSON *parent, const be_bootstrap *bootstrap) {
    be_json_add_number(json, parent, "level", BE_INTERVAL_LEVEL);
    be_json_add_number(json, parent, "resamples", bootstrap->resample_count);
    be_json_add_number(json, parent, "seed", bootstrap->seed);
    be_json_add_groups(json, parent, bootstrap);
}

void be_json_add_groups(be_json *json, cJSON *parent, const be_bootstrap *bootstrap) {
    if (!be_is_grouped(bootstrap))
        return;
    be_json_add_string(json, parent, "unit", "group");
    be_json_add_string(json, parent, "group_by", bootstrap->groups.source);
    be_json_add_number(json, parent, "groups", (double)bootstrap->groups.count);
    be_json_add_number(json, parent, "effective_groups", (double)bootstrap->effective_group_count);
}

void be_write_groups(be_document_writer *document, const be_bootstrap *bootstrap) {
    if (be_is_grouped(bootstrap))
        be_write_paragraph(document, BE_STYLE_PLAIN,
                           "Resampling unit: %zu group%s of images, by %.80s (%zu effective).",
                           bootstrap->groups.count, be_pluralize(bootstrap->groups.count),
                           bootstrap->groups.source, bootstrap->effective_group_count);
}

static void add_interval_row(be_report_table *table, const be_class *category, const char *metric,
                             const be_estimate *estimate) {
    be_report_table_add_class(table, category);
    be_report_table_add_text(table, metric);
    BE_ADD_NUMBERS(table, estimate->value, estimate->low, estimate->high);
}

be_report_table be_make_interval_table(const be_bootstrap *bootstrap, size_t model,
                                       const be_evaluation *first) {
    static const be_column columns[] = {{NULL, "id", BE_COLUMN_ID},
                                        {NULL, "class", BE_COLUMN_TEXT},
                                        {NULL, "metric", BE_COLUMN_TEXT},
                                        {.key = "value"},
                                        {.key = "low"},
                                        {.key = "high"}};
    const be_estimates *estimates = &bootstrap->models[model];
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t m = 0; m < first->metric_count; m++)
        add_interval_row(&table, NULL, first->metrics[m].name, &estimates->metrics[m]);
    for (size_t c = 0; c < first->eval_set->class_count; c++)
        for (size_t m = 0; be_get_object_count(first, c) && m < BE_CLASS_METRIC_COUNT; m++)
            add_interval_row(&table, &first->eval_set->classes[c], be_get_class_metric_name(m),
                             &estimates->classes[c][m]);
    return table;
}

void be_json_add_metric_rows(be_json *json, cJSON *parent, be_table_row *row, size_t count,
                             const char *first_key) {
    for (; count-- && row->index < row->table->row_count; row->index++)
        be_json_add_cells(json, be_json_add_object(json, parent, be_get_cell_text(*row, "metric")), *row,
                          first_key, NULL);
}

void be_json_add_intervals(be_json *json, const be_bootstrap *bootstrap, size_t model,
                           const be_evaluation *first) {
    cJSON *section = be_json_add_object(json, json->root, "intervals");
    be_json_add_resampling(json, section, bootstrap);
    be_report_table intervals = be_make_interval_table(bootstrap, model, first);
    be_table_row row = {&intervals, 0};
    be_json_add_metric_rows(json, be_json_add_object(json, section, "metrics"), &row, first->metric_count,
                            "low");
    cJSON *classes = be_json_add_array(json, section, "classes");
    while (row.index < intervals.row_count) {
        cJSON *record = be_json_add_object(json, classes, NULL);
        be_json_add_cell(json, record, "id", row, "id");
        be_json_add_cell(json, record, "name", row, "class");
        be_json_add_metric_rows(json, record, &row, BE_CLASS_METRIC_COUNT, "low");
        be_json_serialize_element(json, classes, record);
    }
    be_report_table_close(&intervals, &json->failed);
}

void be_report_table_add_interval(be_report_table *table, double low, double high, bool is_change) {
    if (isnan(low))
        be_report_table_add_text(table, NULL);
    else if (is_change)
        be_report_table_add_format(table, "%+.4f to %+.4f", low, high);
    else
        be_report_table_add_format(table, "%.3f to %.3f", low, high);
}

static void add_rare_class_count(be_document_writer *document, size_t class_count, int minimum,
                                 const char *unit, const char *purpose) {
    if (class_count)
        be_write_paragraph(document, BE_STYLE_DIM, "%zu class%s in fewer than %d %s, too few %s.",
                           class_count, class_count == 1 ? " is" : "es are", minimum, unit, purpose);
}

void be_write_rare_classes(be_document_writer *document, const be_bootstrap *bootstrap,
                           const be_evaluation *evaluation, const char *purpose) {
    size_t few_groups_count = 0, few_images_count = 0;
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        if (!be_get_object_count(evaluation, c))
            continue;
        if (be_class_lacks_groups(bootstrap, c))
            few_groups_count++;
        else
            few_images_count += be_get_class_counts(evaluation, c)->image_count < BE_MIN_BOOTSTRAP_IMAGES;
    }
    add_rare_class_count(document, few_groups_count, BE_MIN_GROUPS, "effective groups", purpose);
    add_rare_class_count(document, few_images_count, BE_MIN_BOOTSTRAP_IMAGES, "images", purpose);
}

static void add_interval(be_report_table *table, be_table_row row) {
    be_report_table_add_interval(table, be_get_cell_number(row, "low"), be_get_cell_number(row, "high"),
                                 false);
}

static void add_metric_table(be_document_writer *document, const be_report_table *intervals,
                             const be_evaluation *evaluation) {
    static const be_column columns[] = {{"Metric", NULL, BE_COLUMN_TEXT},
                                        {"Value", NULL, BE_COLUMN_METRIC},
                                        {"95% interval", NULL, BE_COLUMN_METRIC}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (be_table_row row = {intervals, 0}; row.index < evaluation->metric_count; row.index++)
        if (be_is_resampled(&evaluation->metrics[row.index])) {
            BE_COPY_CELLS(&table, row, "metric", "value");
            add_interval(&table, row);
        }
    be_write_table(document, &table);
}

static void add_class_table(be_document_writer *document, const be_report_table *intervals,
                            const be_evaluation *evaluation) {
    static const size_t shown_metrics[] = {BE_CLASS_PRECISION, BE_CLASS_RECALL, BE_CLASS_MAP};
    const be_title title = be_format_map_title(&evaluation->params.match);
    const be_column columns[] = {{"Class", NULL, BE_COLUMN_TEXT},
                                 {"P", NULL, BE_COLUMN_METRIC},
                                 {"R", NULL, BE_COLUMN_METRIC},
                                 {title.text, NULL, BE_COLUMN_METRIC}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t first = evaluation->metric_count; first < intervals->row_count;
         first += BE_CLASS_METRIC_COUNT) {
        const be_table_row map = {intervals, first + BE_CLASS_MAP};
        if (isnan(be_get_cell_number(map, "low")))
            continue;
        BE_COPY_CELLS(&table, map, "class");
        for (size_t i = 0; i < BE_COUNT(shown_metrics); i++)
            add_interval(&table, (be_table_row){intervals, first + shown_metrics[i]});
    }
    if (table.row_count)
        be_write_table(document, &table);
    else
        be_report_table_close(&table, &document->text.failed);
}

void be_add_interval_columns(be_report_table *table) {
    for (size_t i = 0; i < 2 * (size_t)BE_CLASS_METRIC_COUNT; i++) {
        be_title key;
        be_format(key.text, sizeof key.text, "%s_%s", be_get_class_metric_name(i / 2),
                  i % 2 ? "high" : "low");
        be_report_table_add_column(table, (be_column){.key = key.text});
    }
}

be_report_table be_make_class_interval_table(const be_bootstrap *bootstrap, const be_evaluation *evaluation) {
    be_report_table intervals = be_make_interval_table(bootstrap, 0, evaluation);
    be_report_table classes = be_make_class_table(evaluation, true), table = {};
    for (size_t i = 0; i < classes.column_count; i++)
        be_report_table_add_column(&table, classes.columns[i].definition);
    be_add_interval_columns(&table);
    size_t next_interval = evaluation->metric_count;
    BE_FOR_EACH_ROW (row, &classes) {
        for (size_t i = 0; i < classes.column_count; i++)
            BE_COPY_CELLS(&table, row, classes.columns[i].definition.key);
        for (size_t m = 0; m < BE_CLASS_METRIC_COUNT; m++)
            if (!row.index)
                BE_COPY_CELLS(&table, be_find_row(&intervals, "metric", be_get_class_metric_name(m)), "low",
                              "high");
            else if (be_get_cell_number(row, "objects") > 0)
                BE_COPY_CELLS(&table, ((be_table_row){&intervals, next_interval++}), "low", "high");
            else
                BE_ADD_NUMBERS(&table, NAN, NAN);
    }
    be_report_table_close(&classes, &table.arena.failed);
    be_report_table_close(&intervals, &table.arena.failed);
    return table;
}

static void add_sections(be_document_writer *document, const be_report_table *intervals,
                         const be_bootstrap *bootstrap, const be_evaluation *evaluation) {
    be_write_heading(document, "95%% intervals, from %u resamples of the %s", bootstrap->resample_count,
                     be_get_resampling_unit(bootstrap));
    be_write_groups(document, bootstrap);
    add_metric_table(document, intervals, evaluation);
    if (!be_is_grouped(bootstrap) && bootstrap->image_count < BE_MIN_BOOTSTRAP_IMAGES)
        be_write_paragraph(document, BE_STYLE_DIM,
                           "With fewer than %d images, these intervals are too narrow.",
                           BE_MIN_BOOTSTRAP_IMAGES);
    add_class_table(document, intervals, evaluation);
    be_write_rare_classes(document, bootstrap, evaluation, "for an interval");
}

void be_write_intervals(be_document_writer *document, const be_bootstrap *bootstrap,
                        const be_evaluation *evaluation) {
    be_report_table intervals = be_make_interval_table(bootstrap, 0, evaluation);
    add_sections(document, &intervals, bootstrap, evaluation);
    be_report_table_close(&intervals, &document->text.failed);
}
