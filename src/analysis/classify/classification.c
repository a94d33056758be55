#include "analysis/classify/classification.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/number.h"

/* One-vs-rest counts. */
static void count_classes(be_classification *result, be_counts *counts) {
    for (const be_label_pair_count *pair = result->pairs; pair < result->pairs + result->pair_count; pair++) {
        const double count = (double)pair->count;
        result->sample_count += count;
        if (pair->true_class == pair->predicted_class) {
            counts[pair->true_class].tp += count;
        } else {
            counts[pair->true_class].fn += count;
            counts[pair->predicted_class].fp += count;
        }
    }
    for (be_counts *class_counts = counts; class_counts < counts + result->class_count; class_counts++)
        class_counts->tn = result->sample_count - class_counts->tp - class_counts->fp - class_counts->fn;
}

/* `curve` may be NULL. */
static be_binary_metrics compute_class_metrics(const be_threshold_curve *curve, be_counts counts,
                                               const be_cost_params *cost_params) {
    return curve ? be_compute_curve_metrics(curve, counts, cost_params)
                 : be_compute_binary_metrics(counts, 0, cost_params);
}

bool be_compute_classification(be_classification *result, boxeval_error *error) {
    be_counts *counts = be_arena_alloc_zero(&result->arena, result->class_count, sizeof *counts), total = {};
    result->classes = be_arena_alloc(&result->arena, result->class_count, sizeof *result->classes);
    if (result->arena.failed)
        return be_fail_memory(error);
    count_classes(result, counts);
    const bool by_class = result->curve_count > 1;
    const be_cost_params *cost_params = &result->objective.cost_params;
    be_metric_means macro = {}, weighted = {};
    for (size_t c = 0; c < result->class_count; c++) {
        result->classes[c] =
            compute_class_metrics(by_class ? &result->curves[c] : NULL, counts[c], cost_params);
        be_add_to_means(&macro, &result->classes[c], 1);
        be_add_to_means(&weighted, &result->classes[c], counts[c].tp + counts[c].fn);
        total = be_add_counts(total, counts[c]);
    }
    result->macro = be_compute_means(&macro);
    result->weighted = be_compute_means(&weighted);
    result->micro = compute_class_metrics(by_class ? &result->pooled : NULL, total, cost_params);
    result->macro.values[BE_METRIC_ACCURACY] = result->weighted.values[BE_METRIC_ACCURACY] =
        result->micro.values[BE_METRIC_ACCURACY] = be_divide_or_nan(total.tp, result->sample_count);
    result->metrics = result->is_binary
                          ? compute_class_metrics(result->curves, counts[BE_POSITIVE_CLASS], cost_params)
                          : result->macro;
    return true;
}

bool be_compute_binary_classification(be_classification *result, const char *positive, const char *negative,
                                      be_counts counts, boxeval_error *error) {
    const double cells[] = {counts.tp, counts.fn, counts.fp, counts.tn};
    const char **names = be_arena_alloc(&result->arena, 2, sizeof *names);
    result->pairs = be_arena_alloc(&result->arena, BE_COUNT(cells), sizeof *result->pairs);
    if (result->arena.failed)
        return be_fail_memory(error);
    names[BE_POSITIVE_CLASS] = positive;
    names[BE_NEGATIVE_CLASS] = negative;
    result->is_binary = true;
    result->names = names;
    result->class_count = 2;
    for (uint32_t i = 0; i < BE_COUNT(cells); i++)
        if (cells[i] > 0)
            result->pairs[result->pair_count++] = (be_label_pair_count){i / 2, i % 2, (size_t)cells[i]};
    return be_compute_classification(result, error);
}

void be_classification_free(be_classification *result) {
    for (size_t i = 0; i < result->curve_count; i++)
        be_threshold_curve_free(&result->curves[i]);
    be_threshold_curve_free(&result->pooled);
    be_notes_free(&result->notes);
    be_arena_free(&result->arena);
}

be_binary_samples be_partition_scores(double *scores, const uint32_t *labels, size_t count, uint32_t label) {
    size_t positive_count = 0;
    for (size_t row = 0; row < count; row++) {
        const double score = scores[row];
        scores[row] = scores[positive_count];
        scores[positive_count] = score;
        positive_count += labels[row] == label;
    }
    const size_t negative_count = count - positive_count;
    return (be_binary_samples){{scores, positive_count},
                               {scores + positive_count, negative_count},
                               (double)positive_count,
                               (double)negative_count};
}

bool be_parse_counts(be_counts *counts, const char *text, boxeval_error *error) {
    double *const fields[] = {&counts->tp, &counts->fn, &counts->fp, &counts->tn};
    const char *item = text;
    for (size_t i = 0; i < BE_COUNT(fields); i++) {
        const size_t length = strcspn(item, ",");
        if (!be_parse_double(item, length, fields[i]) || signbit(*fields[i]) || *fields[i] > BE_MAX_WEIGHT ||
            *fields[i] != floor(*fields[i]) || !item[length] != (i + 1 == BE_COUNT(fields)))
            return be_fail_usage(
                error, "--counts %.80s: expected four integers from 0 to %g, in the order TP,FN,FP,TN", text,
                BE_MAX_WEIGHT);
        item += length + 1;
    }
    return true;
}
