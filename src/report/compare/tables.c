/* The result tables of `compare`. */
#include "report/compare/comparison.h"

#define FOR_EACH_SELECTED_MODEL(index, comparison, model)                                                    \
    for (size_t index = BE_MAX(model, 1);                                                                    \
         (index) < ((model) == BE_ALL_MODELS ? (comparison)->model_count : (model) + 1); (index)++)

// clang-format off
#define CHANGE_COLUMNS {NULL, "metric", BE_COLUMN_TEXT}, {.key = "baseline"}, {.key = "value"}, \
    {.key = "delta"}, {.key = "low"}, {.key = "high"}, {.key = "p"}, {NULL, "verdict", BE_COLUMN_TEXT}
// clang-format on

be_report_table be_make_model_table(const be_comparison *comparison) {
    static const be_column columns[] = {{NULL, "label", BE_COLUMN_TEXT},
                                        {NULL, "predictions", BE_COLUMN_INTEGER},
                                        {.key = "confidence"},
                                        {.key = "precision"},
                                        {.key = "recall"},
                                        {.key = "mAP"},
                                        {.key = "mAP_low"},
                                        {.key = "mAP_high"},
                                        {NULL, "gained", BE_COLUMN_INTEGER},
                                        {NULL, "lost", BE_COLUMN_INTEGER},
                                        {NULL, "better_images", BE_COLUMN_INTEGER},
                                        {NULL, "worse_images", BE_COLUMN_INTEGER}};
    be_report_table table = BE_REPORT_TABLE(columns);
    for (size_t model = 0; model < comparison->model_count; model++) {
        const be_evaluation *evaluation = comparison->evaluations[model];
        const be_estimate *map = &comparison->bootstrap.models[model].metrics[0];
        const be_differences *differences = &comparison->differences[model];
        be_report_table_add_text(&table, comparison->labels[model]);
        BE_ADD_NUMBERS(&table, (double)evaluation->eval_set->predictions.count, evaluation->confidence,
                       evaluation->rates.precision, evaluation->rates.recall, map->value, map->low,
                       map->high);
        if (model)
            BE_ADD_NUMBERS(&table, (double)differences->gained.count, (double)differences->lost.count,
                           (double)differences->better_image_count, (double)differences->worse_image_count);
        else
            BE_ADD_NUMBERS(&table, NAN, NAN, NAN, NAN);
    }
    return table;
}

/* `category` is NULL for an overall metric. */
static void add_change_row(be_report_table *table, const char *label, const be_class *category,
                           const char *metric, const be_estimate *first, const be_estimate *later) {
    const be_change *change = &later->change;
    be_report_table_add_text(table, label);
    be_report_table_add_class(table, category);
    be_report_table_add_text(table, metric);
    BE_ADD_NUMBERS(table, first->value, later->value, change->delta, change->low, change->high,
                   change->p_value);
    be_report_table_add_text(table, be_get_change_status_name(change->status));
}

be_report_table be_make_change_table(const be_comparison *comparison, size_t model) {
    static const be_column columns[] = {{NULL, "model", BE_COLUMN_TEXT},
                                        {NULL, "id", BE_COLUMN_ID},
                                        {NULL, "class", BE_COLUMN_TEXT},
                                        CHANGE_COLUMNS};
    const be_evaluation *evaluation = comparison->evaluations[0];
    const be_estimates *first = comparison->bootstrap.models;
    be_report_table table = BE_REPORT_TABLE(columns);
    FOR_EACH_SELECTED_MODEL (index, comparison, model) {
        const be_estimates *later = &first[index];
        const char *label = comparison->labels[index];
        for (size_t m = 0; m < evaluation->metric_count; m++)
            add_change_row(&table, label, NULL, evaluation->metrics[m].name, &first->metrics[m],
                           &later->metrics[m]);
        for (size_t c = 0; c < evaluation->eval_set->class_count; c++)
            for (size_t m = 0; be_get_object_count(evaluation, c) && m < BE_CLASS_METRIC_COUNT; m++)
                add_change_row(&table, label, &evaluation->eval_set->classes[c], be_get_class_metric_name(m),
                               &first->classes[c][m], &later->classes[c][m]);
    }
    return table;
}

/* Either slice may be NULL. */
static void add_slice_rows(be_report_table *table, const be_comparison *comparison, size_t model,
                           const be_slice *first, const be_slice *later) {
    const be_slice *slice = first ? first : later;
    const char *mismatch = !first                              ? "new slice"
                           : !later                            ? "missing slice"
                           : be_have_same_images(first, later) ? NULL
                                                               : "other images";
    for (size_t m = 0; m < BE_CLASS_METRIC_COUNT; m++) {
        const be_change change =
            mismatch
                ? BE_UNDEFINED_CHANGE
                : comparison->bootstrap.models[model].slices[first - comparison->slices[0]->items][m].change;
        be_report_table_add_text(table, comparison->labels[model]);
        be_report_table_add_text(table, be_get_slice_label(slice));
        BE_ADD_NUMBERS(table, (double)slice->image_count, (double)slice->object_count);
        be_report_table_add_text(table, be_get_class_metric_name(m));
        BE_ADD_NUMBERS(table, first ? first->metrics[m] : NAN, later ? later->metrics[m] : NAN, change.delta,
                       change.low, change.high, change.p_value);
        be_report_table_add_text(table, mismatch ? mismatch : be_get_change_status_name(change.status));
    }
}

be_report_table be_make_slice_change_table(const be_comparison *comparison, size_t model) {
    static const be_column columns[] = {{NULL, "model", BE_COLUMN_TEXT},
                                        {NULL, "slice", BE_COLUMN_TEXT},
                                        {NULL, "images", BE_COLUMN_INTEGER},
                                        {NULL, "objects", BE_COLUMN_INTEGER},
                                        CHANGE_COLUMNS};
    be_report_table table = BE_REPORT_TABLE(columns);
    FOR_EACH_SELECTED_MODEL (index, comparison, model) {
        const be_slices *first = comparison->slices[0], *later = comparison->slices[index];
        for (size_t i = 0; first && i < first->count; i++)
            add_slice_rows(&table, comparison, index, &first->items[i],
                           be_find_slice(later, &first->items[i]));
        for (size_t i = 0; later && i < later->count; i++)
            if (!be_find_slice(first, &later->items[i]))
                add_slice_rows(&table, comparison, index, NULL, &later->items[i]);
    }
    return table;
}

be_report_table be_make_compared_class_table(const be_comparison *comparison, size_t model) {
    static const be_column columns[] = {
        {NULL, "model", BE_COLUMN_TEXT},      {NULL, "id", BE_COLUMN_ID},
        {NULL, "name", BE_COLUMN_TEXT},       {NULL, "images", BE_COLUMN_INTEGER},
        {NULL, "objects", BE_COLUMN_INTEGER}, {NULL, "gained", BE_COLUMN_INTEGER},
        {NULL, "lost", BE_COLUMN_INTEGER}};
    const be_evaluation *first = comparison->evaluations[0];
    be_report_table table = BE_REPORT_TABLE(columns);
    FOR_EACH_SELECTED_MODEL (index, comparison, model) {
        const be_differences *differences = &comparison->differences[index];
        for (size_t c = 0; c < first->eval_set->class_count; c++) {
            if (!be_get_object_count(first, c))
                continue;
            be_report_table_add_text(&table, comparison->labels[index]);
            be_report_table_add_class(&table, &first->eval_set->classes[c]);
            BE_ADD_NUMBERS(&table, be_get_class_counts(first, c)->image_count, be_get_object_count(first, c),
                           differences->gained.class_counts[c], differences->lost.class_counts[c]);
        }
    }
    return table;
}

be_report_table be_make_changed_object_table(const be_comparison *comparison, size_t model, bool is_lost,
                                             size_t max_rows) {
    const be_column columns[] = {{NULL, model == BE_ALL_MODELS ? "model" : NULL, BE_COLUMN_TEXT},
                                 {NULL, "image_id", BE_COLUMN_ID},
                                 {NULL, "image", BE_COLUMN_TEXT},
                                 {NULL, "class", BE_COLUMN_TEXT},
                                 {.key = "x"},
                                 {.key = "y"},
                                 {.key = "w"},
                                 {.key = "h"},
                                 {.key = "score"}};
    const be_eval_set *eval_set = comparison->evaluations[0]->eval_set;
    be_report_table table = BE_REPORT_TABLE(columns);
    FOR_EACH_SELECTED_MODEL (index, comparison, model) {
        const be_differences *differences = &comparison->differences[index];
        const be_changed_objects *objects = is_lost ? &differences->lost : &differences->gained;
        for (size_t i = 0; i < BE_MIN(objects->count, max_rows); i++) {
            const uint32_t row = objects->items[i].object;
            const be_box box =
                eval_set->sizes_known ? eval_set->objects.box[row] : (be_box){NAN, NAN, NAN, NAN};
            be_report_table_add_text(&table, comparison->labels[index]);
            be_report_table_add_image(&table, &eval_set->images[eval_set->objects.image[row]]);
            be_report_table_add_text(
                &table, be_get_class_label(&eval_set->classes[eval_set->objects.class_index[row]]));
            BE_ADD_NUMBERS(&table, box.x, box.y, box.w, box.h, objects->items[i].score);
        }
    }
    return table;
}

be_report_table be_make_worse_image_table(const be_comparison *comparison, size_t model, size_t max_rows) {
    const be_column columns[] = {
        {NULL, model == BE_ALL_MODELS ? "model" : NULL, BE_COLUMN_TEXT},
        {NULL, "image_id", BE_COLUMN_ID},
        {"Image", "image", BE_COLUMN_TEXT},
        {"More errors", "more_errors", BE_COLUMN_INTEGER},
        {"Lost", "lost", BE_COLUMN_INTEGER},
        {"Gained", "gained", BE_COLUMN_INTEGER},
        {"FN before", "baseline_fn", BE_COLUMN_INTEGER},
        {"FN now", "fn", BE_COLUMN_INTEGER},
        {"FP before", "baseline_fp", BE_COLUMN_INTEGER},
        {"FP now", "fp", BE_COLUMN_INTEGER},
    };
    be_report_table table = BE_REPORT_TABLE(columns);
    FOR_EACH_SELECTED_MODEL (index, comparison, model) {
        const be_differences *differences = &comparison->differences[index];
        for (size_t i = 0; i < BE_MIN(differences->worse_image_count, max_rows); i++) {
            const be_image_change *change = &differences->worse_images[i];
            be_report_table_add_text(&table, comparison->labels[index]);
            be_report_table_add_image(&table, change->image);
            BE_ADD_NUMBERS(&table, be_get_error_delta(change), change->lost, change->gained, change->fn[0],
                           change->fn[1], change->fp[0], change->fp[1]);
        }
    }
    return table;
}
