/* A comparison as text or Markdown. */
#include "metrics/operating_point.h"
#include "report/compare/comparison.h"
#include "report/eval/intervals.h"
#include "report/eval/type_sections.h"

/* The cells that add_change fills. */
#define CHANGE_COLUMNS(first_label, later_label)                                                             \
    {first_label, NULL, BE_COLUMN_PRECISE_METRIC}, {later_label, NULL, BE_COLUMN_PRECISE_METRIC},            \
        {"Change", NULL, BE_COLUMN_CHANGE}, {"95% interval", NULL, BE_COLUMN_CHANGE},                        \
        {"p", NULL, BE_COLUMN_METRIC}, {                                                                     \
        "Verdict", NULL, BE_COLUMN_TEXT                                                                      \
    }

static be_style get_change_style(be_change_status change_status) {
    static const be_style styles[] = {
        [BE_CHANGE_UNDEFINED] = BE_STYLE_DIM,      [BE_CHANGE_NOISE] = BE_STYLE_PLAIN,
        [BE_CHANGE_BETTER] = BE_STYLE_GOOD,        [BE_CHANGE_WORSE] = BE_STYLE_BAD,
        [BE_CHANGE_TOO_FEW_IMAGES] = BE_STYLE_DIM, [BE_CHANGE_TOO_FEW_GROUPS] = BE_STYLE_DIM,
        [BE_CHANGE_ONE_SIDED_DROP] = BE_STYLE_BAD, [BE_CHANGE_ONE_SIDED_GAIN] = BE_STYLE_GOOD};
    return styles[change_status];
}

/* `row` is of the change table. */
static void add_change(be_report_table *table, be_table_row row) {
    BE_COPY_CELLS(table, row, "baseline", "value", "delta");
    be_report_table_add_interval(table, be_get_cell_number(row, "low"), be_get_cell_number(row, "high"),
                                 true);
    if (be_get_cell_number(row, "p") < 0.001)
        be_report_table_add_text(table, "<0.001");
    else
        BE_COPY_CELLS(table, row, "p");
    const char *name = be_get_cell_text(row, "verdict");
    be_change_status change_status = BE_CHANGE_UNDEFINED;
    for (be_change_status status = BE_CHANGE_NOISE; name && status < BE_CHANGE_STATUS_COUNT; status++)
        change_status = strcmp(be_get_change_status_name(status), name) == 0 ? status : change_status;
    table->style = get_change_style(change_status);
    be_report_table_add_text(table, name ? name : "");
    table->style = BE_STYLE_PLAIN;
}

void be_write_models(be_document_writer *document, const be_comparison *comparison) {
    const be_title title = be_format_map_title(&comparison->evaluations[0]->params.match);
    const be_column columns[] = {
        {"Model", NULL, BE_COLUMN_TEXT},         {"Predictions", NULL, BE_COLUMN_EXACT},
        {"Confidence", NULL, BE_COLUMN_METRIC},  {"P", NULL, BE_COLUMN_METRIC},
        {"R", NULL, BE_COLUMN_METRIC},           {title.text, NULL, BE_COLUMN_METRIC},
        {"95% interval", NULL, BE_COLUMN_METRIC}};
    be_report_table models = be_make_model_table(comparison), table = BE_REPORT_TABLE(columns);
    BE_FOR_EACH_ROW (row, &models) {
        const double confidence = be_get_cell_number(row, "confidence");
        BE_COPY_CELLS(&table, row, "label", "predictions");
        if (isnan(confidence) || round(confidence * 1000) / 1000 == confidence)
            be_report_table_add_number(&table, confidence);
        else
            be_report_table_add_text(&table, be_format_confidence(comparison->evaluations[row.index]).text);
        BE_COPY_CELLS(&table, row, "precision", "recall", "mAP");
        be_report_table_add_interval(&table, be_get_cell_number(row, "mAP_low"),
                                     be_get_cell_number(row, "mAP_high"), false);
    }
    be_report_table_close(&models, &document->text.failed);
    be_write_table(document, &table);
}

void be_write_metric_changes(be_document_writer *document, const be_comparison *comparison, size_t model) {
    const be_column columns[] = {{"Metric", NULL, BE_COLUMN_TEXT},
                                 CHANGE_COLUMNS(comparison->labels[0], comparison->labels[model])};
    const be_evaluation *first = comparison->evaluations[0], *later = comparison->evaluations[model];
    be_report_table changes = be_make_change_table(comparison, model), table = BE_REPORT_TABLE(columns);
    for (be_table_row row = {&changes, 0}; row.index < first->metric_count; row.index++)
        if (be_is_resampled(&first->metrics[row.index]) || be_is_resampled(&later->metrics[row.index])) {
            BE_COPY_CELLS(&table, row, "metric");
            add_change(&table, row);
        }
    be_report_table_close(&changes, &document->text.failed);
    be_write_table(document, &table);
}

void be_write_class_changes(be_document_writer *document, const be_comparison *comparison, size_t model) {
    const be_column columns[] = {{"mAP of class", NULL, BE_COLUMN_TEXT},
                                 {"Objects", NULL, BE_COLUMN_EXACT},
                                 {"Gained", NULL, BE_COLUMN_EXACT},
                                 {"Lost", NULL, BE_COLUMN_EXACT},
                                 CHANGE_COLUMNS(comparison->labels[0], comparison->labels[model])};
    const be_evaluation *first = comparison->evaluations[0];
    be_report_table classes = be_make_compared_class_table(comparison, model),
                    changes = be_make_change_table(comparison, model), table = BE_REPORT_TABLE(columns);
    BE_FOR_EACH_ROW (row, &classes) {
        BE_COPY_CELLS(&table, row, "name", "objects", "gained", "lost");
        add_change(&table, (be_table_row){&changes, first->metric_count + row.index * BE_CLASS_METRIC_COUNT +
                                                        BE_CLASS_MAP});
    }
    be_report_table_close(&classes, &document->text.failed);
    be_report_table_close(&changes, &document->text.failed);
    size_t tested_count = 0;
    for (size_t c = 0; c < first->eval_set->class_count; c++)
        tested_count += be_get_class_counts(first, c)->image_count >= BE_MIN_BOOTSTRAP_IMAGES &&
                        !be_class_lacks_groups(&comparison->bootstrap, c);
    be_write_table(document, &table);
    be_write_rare_classes(document, &comparison->bootstrap, first, "to be called better or worse");
    const double expected_significant_count = round((double)tested_count * (1 - BE_INTERVAL_LEVEL));
    if (expected_significant_count >= 1)
        be_write_paragraph(document, BE_STYLE_DIM,
                           "Of %zu classes, chance alone would make about %.0f better or worse.",
                           tested_count, expected_significant_count);
}

static void add_slice_summary(be_report_table *table, const be_slices *first, const be_slices *later) {
    const be_slice_summary summaries[] = {be_summarize_slices(first, NULL, BE_CLASS_MAP),
                                          be_summarize_slices(later, NULL, BE_CLASS_MAP),
                                          be_summarize_slices(later, first, BE_CLASS_MAP)};
    table->style = BE_STYLE_BOLD;
    for (int is_mean = 1; summaries[2].count > 1 && is_mean >= 0; is_mean--) {
        be_report_table_add_text(table, is_mean ? "Mean" : "Std. dev.");
        be_report_table_add_text(table, "");
        be_report_table_add_text(table, "");
        for (size_t i = 0; i < BE_COUNT(summaries); i++)
            if (is_mean)
                be_report_table_add_number(table, summaries[i].mean);
            else /* without the sign of a change */
                be_report_table_add_format(table, "%.4f", summaries[i].standard_deviation);
        while (table->next_column && !table->arena.failed)
            be_report_table_add_text(table, "");
    }
}

void be_write_slice_changes(be_document_writer *document, const be_comparison *comparison, size_t model) {
    if (!comparison->slices[0] && !comparison->slices[model])
        return;
    const be_column columns[] = {{"mAP of slice", NULL, BE_COLUMN_TEXT},
                                 {"Images", NULL, BE_COLUMN_EXACT},
                                 {"Objects", NULL, BE_COLUMN_EXACT},
                                 CHANGE_COLUMNS(comparison->labels[0], comparison->labels[model])};
    be_report_table changes = be_make_slice_change_table(comparison, model), table = BE_REPORT_TABLE(columns);
    for (be_table_row row = {&changes, BE_CLASS_MAP}; row.index < changes.row_count;
         row.index += BE_CLASS_METRIC_COUNT) {
        BE_COPY_CELLS(&table, row, "slice", "images", "objects");
        add_change(&table, row);
    }
    if (comparison->slices[0] && comparison->slices[model])
        add_slice_summary(&table, comparison->slices[0], comparison->slices[model]);
    be_report_table_close(&changes, &document->text.failed);
    be_write_table(document, &table);
}

static be_title format_map_name(const be_comparison *comparison) {
    const be_evaluation *evaluation = comparison->evaluations[0];
    be_title name = {"mAP"};
    if (evaluation->view || evaluation->further_type_count)
        be_format(name.text, sizeof name.text, "%s.mAP", evaluation->params.iou_type->name);
    return name;
}

void be_write_slice_conclusion(be_document_writer *document, const be_comparison *comparison, size_t model) {
    const be_slices *slices = comparison->slices[0];
    be_examples names = {};
    for (size_t i = 0; slices && i < slices->count; i++) {
        const be_change *change = &comparison->bootstrap.models[model].slices[i][BE_CLASS_MAP].change;
        if (change->status == BE_CHANGE_WORSE)
            be_examples_add(&names, be_get_slice_label(&slices->items[i]));
    }
    if (names.count)
        be_write_paragraph(document, BE_STYLE_BAD, "%s has a worse %s than %s on %zu of %zu slices: %s.",
                           comparison->labels[model], format_map_name(comparison).text, comparison->labels[0],
                           names.count, slices->count, names.text);
}

void be_write_conclusion(be_document_writer *document, const be_comparison *comparison, size_t model) {
    static const char *const relations[] = {
        [BE_CHANGE_NOISE] = "within noise of",
        [BE_CHANGE_BETTER] = "better than",
        [BE_CHANGE_WORSE] = "worse than",
        [BE_CHANGE_TOO_FEW_IMAGES] = "tested on too few images to be distinguished from",
        [BE_CHANGE_TOO_FEW_GROUPS] = "tested on too few groups to be distinguished from",
        [BE_CHANGE_ONE_SIDED_DROP] = "worse on some groups, and better on almost none, than",
        [BE_CHANGE_ONE_SIDED_GAIN] = "better on some groups, and worse on almost none, than"};
    const be_change *map = &comparison->bootstrap.models[model].metrics[0].change;
    const char *first = comparison->labels[0], *later = comparison->labels[model];
    const be_title metric = format_map_name(comparison);
    if (map->status == BE_CHANGE_UNDEFINED)
        be_write_paragraph(document, BE_STYLE_PLAIN,
                           "%s cannot be distinguished from %s: %s has no interval.", later, first,
                           metric.text);
    else if (isnan(map->low))
        be_write_paragraph(document, BE_STYLE_PLAIN, "%s is %s %s: %s %+.4f (no interval).", later,
                           relations[map->status], first, metric.text, map->delta);
    else
        be_write_paragraph(document, get_change_style(map->status),
                           "%s is %s %s: %s %+.4f (95%% interval %+.4f to %+.4f, p %s %.3f).", later,
                           relations[map->status], first, metric.text, map->delta, map->low, map->high,
                           map->p_value < 0.001 ? "<" : "=", fmax(map->p_value, 0.001));
}

static void add_type(be_document_writer *document, const be_comparison_report *report) {
    const be_comparison *comparison = report->comparison;
    be_write_type_heading(document, comparison->evaluations[0], report->types.count);
    be_write_models(document, comparison);
    for (size_t model = 1; model < comparison->model_count; model++) {
        be_write_heading(document, "%s against %s", comparison->labels[model], comparison->labels[0]);
        be_write_metric_changes(document, comparison, model);
        be_write_slice_changes(document, comparison, model);
        be_write_class_changes(document, comparison, model);
        be_write_differences(document, report, model);
    }
}

void be_write_comparison(be_document_writer *document, const be_comparison_report *reports) {
    const be_comparison *comparison = reports->comparison;
    const be_evaluation *first = comparison->evaluations[0];
    const size_t image_count = comparison->bootstrap.image_count,
                 object_count = be_count_distinct_objects(&first->eval_set->objects);
    be_write_heading(document, "%zu image%s, %zu object%s; %s protocol; %u resamples", image_count,
                     be_pluralize(image_count), object_count, be_pluralize(object_count), first->params.name,
                     comparison->bootstrap.resample_count);
    be_write_groups(document, &comparison->bootstrap);
    for (size_t i = 0; i < reports->types.count; i++)
        add_type(document, &reports[i]);
    be_write_heading(document, "Verdict"); /* last, so that it stays visible in a terminal */
    for (size_t model = 1; model < comparison->model_count; model++)
        for (size_t i = 0; i < reports->types.count; i++) {
            be_write_conclusion(document, reports[i].comparison, model);
            be_write_slice_conclusion(document, reports[i].comparison, model);
        }
    be_write_notes(document, reports->notes);
}
