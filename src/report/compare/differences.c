/* The objects that a later model gained and lost, and the images that got worse. */
#include "report/compare/comparison.h"

static void add_object_table(be_document_writer *document, const be_comparison_report *report, size_t model,
                             bool is_lost) {
    static const be_column columns[] = {
        {"Image", "image", BE_COLUMN_TEXT},  {"Class", "class", BE_COLUMN_TEXT}, {"x", "x", BE_COLUMN_EXACT},
        {"y", "y", BE_COLUMN_EXACT},         {"w", "w", BE_COLUMN_EXACT},        {"h", "h", BE_COLUMN_EXACT},
        {"Score", "score", BE_COLUMN_METRIC}};
    static const char *const coordinates[] = {"x", "y", "w", "h"};
    be_report_table objects =
        be_make_changed_object_table(report->comparison, model, is_lost, report->max_document_rows);
    be_report_table table = BE_REPORT_TABLE(columns);
    BE_FOR_EACH_ROW (row, &objects) {
        BE_COPY_CELLS(&table, row, "image", "class");
        for (size_t i = 0; i < BE_COUNT(coordinates); i++)
            be_report_table_add_number(&table, round(be_get_cell_number(row, coordinates[i])) + 0.0);
        BE_COPY_CELLS(&table, row, "score");
    }
    be_report_table_close(&objects, &document->text.failed);
    be_write_table(document, &table);
}

static void add_changed_objects(be_document_writer *document, const be_comparison_report *report,
                                size_t model, bool is_lost) {
    const be_differences *differences = &report->comparison->differences[model];
    const size_t count = is_lost ? differences->lost.count : differences->gained.count;
    const bool is_listed = count && report->max_document_rows;
    be_write_paragraph(document, BE_STYLE_PLAIN, "%zu object%s %s%s%s%s", count, be_pluralize(count),
                       is_lost ? "lost" : "gained", is_listed ? ", by score in " : "",
                       is_listed ? report->comparison->labels[is_lost ? 0 : model] : "",
                       is_listed ? ":" : ".");
    if (is_listed)
        add_object_table(document, report, model, is_lost);
}

void be_write_differences(be_document_writer *document, const be_comparison_report *report, size_t model) {
    const be_differences *differences = &report->comparison->differences[model];
    add_changed_objects(document, report, model, true);
    add_changed_objects(document, report, model, false);
    const size_t better_count = differences->better_image_count, worse_count = differences->worse_image_count;
    const bool is_listed = worse_count && report->max_document_rows;
    be_write_paragraph(document, BE_STYLE_PLAIN, "%zu image%s got better and %zu got worse%s", better_count,
                       be_pluralize(better_count), worse_count, is_listed ? ", most of all:" : ".");
    if (is_listed) {
        be_report_table table =
            be_make_worse_image_table(report->comparison, model, report->max_document_rows);
        be_write_table(document, &table);
    }
}

void be_json_add_differences(be_json *json, cJSON *parent, const be_comparison_report *report, size_t model) {
    const be_comparison *comparison = report->comparison;
    be_report_table models = be_make_model_table(comparison);
    be_json_add_cells(json, be_json_add_object(json, parent, "counts"), (be_table_row){&models, model},
                      "gained", "worse_images");
    be_report_table_close(&models, &json->failed);
    be_json_add_table(json, parent, "gained",
                      be_make_changed_object_table(comparison, model, false, report->max_json_rows));
    be_json_add_table(json, parent, "lost",
                      be_make_changed_object_table(comparison, model, true, report->max_json_rows));
    be_json_add_table(json, parent, "worse_images",
                      be_make_worse_image_table(comparison, model, report->max_json_rows));
}
