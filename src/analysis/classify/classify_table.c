#include "analysis/classify/classify_table.h"

#include "analysis/classify/score_type.h"
#include "base/error.h"
#include "base/sort.h"

#define DEFAULT_THRESHOLD 0.5

/* A tie goes to the earlier column. */
static bool predict_argmax(be_classification_data *table) {
    double *best = be_alloc(table->count, sizeof *best);
    table->predicted = be_alloc(table->count, sizeof *table->predicted);
    const bool ok = best && table->predicted;
    for (const be_score_list *list = table->scores; ok && list < table->scores + table->score_count; list++)
        for (size_t row = 0; row < table->count; row++)
            if (list == table->scores || list->values[row] > best[row]) {
                best[row] = list->values[row];
                table->predicted[row] = list->label;
            }
    free(best);
    return ok;
}

static bool count_pairs(be_classification *result, const be_classification_data *table) {
    be_intern seen = {};
    be_sort_item *cells = NULL; /* the key is the pair, and the index its count */
    size_t capacity = 0;
    bool ok = true;
    for (size_t row = 0; ok && row < table->count; row++) {
        const uint64_t pair = (uint64_t)table->truth[row] << 32 | table->predicted[row];
        const size_t previous_count = seen.count;
        const uint32_t cell = be_intern_add_padded(&seen, (const char *)&pair, sizeof pair);
        ok = cell != BE_NONE && BE_RESERVE(cells, capacity, 2 * seen.count) && cells;
        if (ok)
            cells[cell] = (be_sort_item){.key = pair,
                                         .index = (cell < previous_count ? cells[cell].index : 0) +
                                                  be_get_case_count(table, row)};
    }
    result->pairs = be_arena_alloc(&result->arena, seen.count, sizeof *result->pairs);
    ok = ok && cells && result->pairs;
    if (ok)
        be_sort(cells, cells + seen.count, seen.count);
    for (size_t i = 0; ok && i < seen.count; i++)
        result->pairs[result->pair_count++] =
            (be_label_pair_count){(uint32_t)(cells[i].key >> 32), (uint32_t)cells[i].key, cells[i].index};
    be_intern_free(&seen);
    free(cells);
    return ok;
}

static bool compute_class_curves(be_classification *result, const be_table_task *task) {
    const be_classification_data *table = task->table;
    be_binary_samples *samples = be_arena_alloc_zero(&result->arena, result->class_count, sizeof *samples);
    result->curves = be_arena_alloc_zero(&result->arena, result->class_count, sizeof *result->curves);
    if (result->arena.failed)
        return false;
    for (const be_score_list *list = table->scores; list < table->scores + table->score_count; list++)
        samples[list->label] = be_partition_scores(list->values, table->truth, table->count, list->label);
    result->curve_count = result->class_count;
    for (size_t c = 0; c < result->class_count; c++) {
        result->curves[c] = (be_threshold_curve){.parts = &samples[c], .part_count = 1};
        if (!be_compute_threshold_curve(&result->curves[c], task->threads))
            return false;
    }
    result->pooled = (be_threshold_curve){.parts = samples, .part_count = result->class_count};
    return be_compute_threshold_curve(&result->pooled, task->threads);
}

static bool classify_multiclass(be_classification *result, const be_table_task *task, boxeval_error *error) {
    const be_classification_data *table = task->table;
    if (!table->predicted || !isnan(result->threshold) || be_has_target(&result->objective) ||
        (table->score_count && result->objective.kind != BE_OBJECTIVE_F1))
        return be_fail_usage(
            error,
            "a threshold separates one label from the rest; specify it with --positive (the labels are %s)",
            be_get_label_examples(&table->labels).text);
    be_add_note(
        &result->notes, BE_CODE_SCORES_UNUSED, table->score_count == 1,
        "one column of scores gives no curves for several classes; name its class with --positive, or "
        "give each "
        "class a column score_LABEL");
    result->names = table->labels.names;
    result->class_count = table->labels.count;
    return ((count_pairs(result, table) && (table->score_count < 2 || compute_class_curves(result, task))) ||
            be_fail_memory(error)) &&
           be_compute_classification(result, error);
}

static be_counts count_predicted(const be_classification_data *table, uint32_t positive) {
    size_t tp_count = 0, positive_count = 0, predicted_count = 0;
    for (size_t row = 0; row < table->count; row++) {
        const size_t case_count = be_get_case_count(table, row);
        positive_count += case_count * (table->truth[row] == positive);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): callers have predicted labels
        predicted_count += case_count * (table->predicted[row] == positive);
        tp_count += case_count * ((table->truth[row] == positive) & (table->predicted[row] == positive));
    }
    return (be_counts){(double)tp_count, (double)(predicted_count - tp_count),
                       (double)(positive_count - tp_count),
                       (double)(table->case_count + tp_count - positive_count - predicted_count)};
}

/* `*scores` stays NULL if the positive class has none. */
static bool find_scores(be_classification *result, const be_table_task *task, uint32_t positive,
                        double **scores, boxeval_error *error) {
    const be_classification_data *table = task->table;
    for (const be_score_list *list = table->scores; list < table->scores + table->score_count; list++)
        if (list->label == positive || list->label == BE_NONE)
            *scores = list->values;
    if (table->score_count != 1)
        return true;
    if (task->score_type == BE_SCORE_TYPE_INVERTED)
        *scores = table->scores->values;
    if (!*scores)
        return be_fail_usage(
            error,
            "by their column's name, the scores are those of \"%.60s\"; make that the --positive "
            "label",
            table->labels.names[table->scores->label]);
    return be_convert_single_score(task, positive, scores, &result->notes, error);
}

static bool compute_positive_curve(be_classification *result, const be_table_task *task, double *scores,
                                   uint32_t positive) {
    be_binary_samples *samples = be_arena_alloc(&result->arena, 1, sizeof *samples);
    result->curves = be_arena_alloc(&result->arena, 1, sizeof *result->curves);
    if (result->arena.failed)
        return false;
    *samples = be_partition_scores(scores, task->table->truth, task->table->count, positive);
    result->curves[result->curve_count++] = (be_threshold_curve){.parts = samples, .part_count = 1};
    return be_compute_threshold_curve(result->curves, task->threads);
}

/* Leaves result->threshold NaN if the predicted labels are used instead. */
static bool set_threshold(be_classification *result, bool has_labels, boxeval_error *error) {
    const be_threshold_curve *curve = result->curves;
    const be_objective *objective = &result->objective;
    if (!isnan(result->threshold) || (objective->kind == BE_OBJECTIVE_F1 && has_labels))
        return true;
    if (objective->kind == BE_OBJECTIVE_F1 && curve->last.score >= 0 && curve->max_score <= 1) {
        result->threshold = DEFAULT_THRESHOLD;
        return true;
    }
    be_add_note(&result->notes, BE_CODE_THRESHOLD_CHOSEN, objective->kind == BE_OBJECTIVE_F1,
                "the scores are not all from 0 to 1, so the threshold is that of the best F1 on this data; "
                "--threshold "
                "overrides it");
    result->was_optimized = true;
    result->threshold = be_choose_threshold(curve, objective);
    return !isnan(result->threshold) ||
           be_fail(
               error,
               "there are no %s samples to optimize a threshold on; check --positive, or specify --threshold",
               objective->kind == BE_OBJECTIVE_FPR ? "negative" : "positive");
}

/* `positive` is BE_NONE if no sample has that label. */
static bool classify_binary(be_classification *result, const be_table_task *task, uint32_t positive,
                            boxeval_error *error) {
    const be_classification_data *table = task->table;
    double *scores = NULL;
    if (!find_scores(result, task, positive, &scores, error))
        return false;
    if (!scores && (be_has_target(&result->objective) || !isnan(result->threshold)))
        return be_fail_usage(
            error,
            "--target and --threshold need the positive class's scores; name their column with --score");
    if (scores && !((compute_positive_curve(result, task, scores, positive) || be_fail_memory(error)) &&
                    set_threshold(result, table->predicted, error)))
        return false;
    const be_counts counts = isnan(result->threshold)
                                 ? count_predicted(table, positive)
                                 : be_count_at_threshold(result->curves, result->threshold);
    const be_labels *labels = &table->labels;
    const size_t other_count = labels->count - (positive != BE_NONE);
    return be_compute_binary_classification(result, positive == BE_NONE ? "1" : labels->names[positive],
                                            other_count == 1 ? labels->names[positive == 0] : "all others",
                                            counts, error);
}

static bool classify_rows(be_classification *result, const be_table_task *task, boxeval_error *error) {
    const be_classification_data *table = task->table;
    const be_labels *labels = &table->labels;
    if (task->positive) {
        uint32_t label_index;
        if (!be_find_label(labels, task->positive, &label_index))
            return be_fail_memory(error);
        if (label_index == BE_NONE && !(labels->are_boolean && be_parse_boolean_label(task->positive)))
            return be_fail_usage(error, "--positive %.80s: no sample has that label; the labels are %s",
                                 task->positive, be_get_label_examples(labels).text);
        return classify_binary(result, task, label_index, error);
    }
    uint32_t positive = BE_NONE;
    for (uint32_t label = 0; labels->count <= 2 && label < labels->count; label++)
        positive = be_parse_boolean_label(labels->names[label]) == BE_LABEL_TRUE ? label : positive;
    if (positive == BE_NONE && labels->count == 2 && table->score_count == 1)
        positive = table->scores->label;
    return positive != BE_NONE || labels->are_boolean ? classify_binary(result, task, positive, error)
                                                      : classify_multiclass(result, task, error);
}

bool be_classify_table(be_classification *result, const be_table_task *task, boxeval_error *error) {
    be_classification_data *table = task->table;
    be_notes_append(&result->notes, &table->notes);
    if (!be_convert_class_scores(task, &result->notes, error))
        return false;
    if (!table->predicted && table->score_count > 1 && !predict_argmax(table))
        return be_fail_memory(error);
    if (!classify_rows(result, task, error))
        return false;
    be_add_note(&result->notes, BE_CODE_TARGET_MISSED,
                be_check_target(&result->objective, &result->metrics) == BE_TARGET_MISSED,
                "%s cannot be reached; the closest achievable threshold is used",
                be_describe_objective(&result->objective).text);
    return !result->notes.arena.failed || be_fail_memory(error);
}
