/* The result tables of `lint`. */
#include <math.h>

#include "report/lint/lint.h"

be_report_table be_make_finding_table(const be_findings *findings) {
    static const char *const severities[] = {[BOXEVAL_SEVERITY_ERROR] = "error",
                                             [BOXEVAL_SEVERITY_WARNING] = "warning",
                                             [BOXEVAL_SEVERITY_NOTE] = "note"};
    static const be_column columns[] = {{NULL, "code", BE_COLUMN_TEXT},
                                        {NULL, "severity", BE_COLUMN_TEXT},
                                        {NULL, "count", BE_COLUMN_INTEGER},
                                        {NULL, "message", BE_COLUMN_TEXT}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < findings->count; i++) {
        const boxeval_finding *finding = &findings->items[i];
        be_report_table_add_text(&table, finding->code);
        be_report_table_add_text(&table, severities[finding->severity]);
        be_report_table_add_number(&table, (double)finding->count);
        be_report_table_add_text(&table, finding->message);
    }
    return table;
}

be_report_table be_make_example_table(const be_findings *findings) {
    static const be_column columns[] = {{NULL, "finding", BE_COLUMN_INTEGER},
                                        {NULL, "code", BE_COLUMN_TEXT},
                                        {NULL, "example", BE_COLUMN_TEXT}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t i = 0; i < findings->count; i++)
        for (size_t example = 0; example < findings->items[i].example_count; example++) {
            be_report_table_add_number(&table, (double)i);
            be_report_table_add_text(&table, findings->items[i].code);
            be_report_table_add_text(&table, findings->items[i].examples[example]);
        }
    return table;
}

be_report_table be_make_split_table(const be_lint_result *result) {
    static const be_column columns[] = {{NULL, "name", BE_COLUMN_TEXT},
                                        {NULL, "images", BE_COLUMN_INTEGER},
                                        {NULL, "background_images", BE_COLUMN_INTEGER},
                                        {NULL, "objects", BE_COLUMN_INTEGER},
                                        {NULL, "predictions", BE_COLUMN_INTEGER}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (const be_lint *lint = result->splits; lint < result->splits + result->split_count; lint++) {
        be_report_table_add_text(&table, lint->split);
        if (lint->eval_set)
            BE_ADD_NUMBERS(&table, (double)lint->eval_set->image_count, (double)lint->background_image_count,
                           (double)be_count_distinct_objects(&lint->eval_set->objects),
                           lint->predictions ? (double)lint->total.prediction_count : NAN);
        else
            BE_ADD_NUMBERS(&table, NAN, NAN, NAN, NAN);
    }
    return table;
}

static void add_class_row(be_report_table *table, const be_lint *lint, const be_class *category,
                          const be_class_statistics *statistics, size_t range_count) {
    table->style = category ? BE_STYLE_PLAIN : BE_STYLE_BOLD;
    be_report_table_add_text(table, lint->split);
    be_report_table_add_class(table, category);
    BE_ADD_NUMBERS(table, (double)statistics->image_count, (double)statistics->object_count);
    for (size_t range = BE_AREA_ALL + 1; range < range_count; range++)
        be_report_table_add_number(
            table, lint->eval_set->sizes_known ? (double)statistics->area_range_counts[range] : NAN);
    BE_ADD_NUMBERS(table, (double)statistics->crowd_count,
                   lint->predictions ? (double)statistics->prediction_count : NAN);
}

be_report_table be_make_lint_class_table(const be_lint *splits, size_t split_count,
                                         be_lint_class_layout layout) {
    const be_column columns[] = {
        {NULL, layout == BE_LINT_WITH_SPLIT ? "split" : NULL, BE_COLUMN_TEXT},
        {NULL, "id", BE_COLUMN_ID},
        {"Class", "name", BE_COLUMN_TEXT},
        {"Images", "images", BE_COLUMN_INTEGER},
        {"Objects", "objects", BE_COLUMN_INTEGER},
    };
    be_report_table table = BE_REPORT_TABLE(columns);
    be_area_range ranges[BE_MAX_AREA_RANGES];
    const size_t range_count = be_get_lint_area_ranges(ranges);
    for (size_t range = BE_AREA_ALL + 1; range < range_count; range++) {
        const char *name = ranges[range].name;
        char title[32];
        be_format(title, sizeof title, "%c%s", *name - 'a' + 'A', name + 1);
        be_report_table_add_column(&table, (be_column){title, name, BE_COLUMN_INTEGER});
    }
    be_report_table_add_column(
        &table, (be_column){splits->total.crowd_count ? "Crowds" : NULL, "crowds", BE_COLUMN_INTEGER});
    be_report_table_add_column(
        &table, (be_column){splits->predictions ? "Predictions" : NULL, "predictions", BE_COLUMN_INTEGER});
    for (const be_lint *lint = splits; lint < splits + split_count; lint++) {
        if (lint->eval_set && layout == BE_LINT_WITH_TOTAL)
            add_class_row(&table, lint, NULL, &lint->total, range_count);
        for (size_t c = 0; lint->eval_set && c < lint->eval_set->class_count; c++)
            add_class_row(&table, lint, &lint->eval_set->classes[c], &lint->classes[c], range_count);
    }
    return table;
}
