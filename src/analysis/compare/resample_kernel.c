/* Computes one class's metrics for a batch of resamples. With thousands of classes, these loops take as long
 * as the curves do. */
#include "analysis/compare/resample.h"
#include "base/parallel.h"
#include "metrics/operating_point.h"

typedef double batch_values[BE_RESAMPLE_BATCH_SIZE];

static bool is_counted(const be_class_matches *matches, const be_sort_item *item,
                       const be_sample_weights *weights, size_t resample) {
    return weights[be_get_common_image(matches->resampler, item)].counts[resample] &&
           !be_is_item_ignored(&matches->operating_sweep, item);
}

/* Interpolated rates also depend on the nearest prediction on each side of the confidence. Returns a sweep
 * over those two in `resample`, positioned between them. */
static be_sweep make_neighbor_sweep(be_sort_item nearest[2], const be_class_matches *matches,
                                    const be_sample_weights *weights, size_t resample) {
    const be_sweep *sweep = &matches->operating_sweep;
    const be_sort_item *above = sweep->next, *below = sweep->next;
    while (above > sweep->first && !is_counted(matches, above - 1, weights, resample))
        above--;
    while (below < sweep->end && !is_counted(matches, below, weights, resample))
        below++;
    size_t count = 0;
    if (above > sweep->first)
        nearest[count++] = above[-1];
    const size_t above_count = count;
    if (below < sweep->end)
        nearest[count++] = *below;
    return (be_sweep){nearest, nearest + above_count, nearest + count, sweep->results, sweep->lane, 0, 0,
                      NULL};
}

static void resample_rates(be_rates *restrict rates, const be_class_matches *matches,
                           const int32_t *restrict object_counts, const be_sample_weights *weights) {
    const be_evaluation *evaluation = matches->resampler->evaluation;
    int32_t tp_counts[BE_RESAMPLE_BATCH_SIZE], fp_counts[BE_RESAMPLE_BATCH_SIZE];
    BE_KERNEL(be_sum_weights)(tp_counts, &matches->tp_images, weights);
    BE_KERNEL(be_sum_weights)(fp_counts, &matches->fp_images, weights);
    if (!evaluation->params.interpolate_operating_point) {
        BE_FOR_EACH_RESAMPLE(i) {
            rates[i] = be_compute_rates(tp_counts[i], fp_counts[i], object_counts[i] - tp_counts[i]);
        }
        return;
    }
    for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++) {
        be_sort_item nearest[2];
        be_sweep sweep = make_neighbor_sweep(nearest, matches, weights, i);
        sweep.tp_count = (uint32_t)tp_counts[i];
        sweep.fp_count = (uint32_t)fp_counts[i];
        rates[i] = be_advance_and_compute_rates(&sweep, be_get_operating_confidence(evaluation),
                                                (uint32_t)object_counts[i], &evaluation->params);
    }
}

/* be_compute_weighted_ap sums recall over the IoU thresholds, so AR at one threshold is counted here. */
static void resample_threshold_recall(double values[BE_RESAMPLE_BATCH_SIZE], const be_summary_metric *metric,
                                      const be_ranked_matches *matches, const int32_t *object_counts,
                                      const be_sample_weights *weights) {
    int32_t tp_counts[BE_RESAMPLE_BATCH_SIZE] = {};
    for (size_t index = 0; index < matches->count; index++) {
        const be_ranked_match *match = &matches->items[index];
        if ((match->tp >> metric->threshold & 1) &&
            (!metric->spec.max_dets || match->rank < metric->spec.max_dets))
            for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++)
                tp_counts[i] += weights[match->image].counts[i];
    }
    for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++)
        values[i] = be_divide_or_nan(tp_counts[i], object_counts[i]);
}

static void average_thresholds(double *restrict values, const double *const *rows, size_t count) {
    alignas(BE_CACHE_LINE) batch_values sums = {};
    for (size_t t = 0; t < count; t++)
        for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++)
            sums[i] += rows[t][i];
    BE_FOR_EACH_RESAMPLE(i) {
        values[i] = sums[i] / (double)count;
    }
}

/* Returns the metric's values, which may be in `buffer`. They are meaningless where the object count is 0. */
static const double *select_values(double *restrict buffer, const be_summary_metric *metric,
                                   const be_resampled_metrics *resampled, const be_rates *restrict rates,
                                   const be_ranked_matches *matches, const be_eval_params *params) {
    const be_metric_id id = metric->spec.id;
    const size_t threshold_count = params->match.threshold_count;
    if (id == BE_METRIC_AR)
        return resampled->recall[be_get_recall_row(matches, params, metric->max_dets_index)];
    if (id != BE_METRIC_AP && id != BE_METRIC_MR2) {
        BE_FOR_EACH_RESAMPLE(i) {
            buffer[i] = be_get_rate(&rates[i], id);
        }
        return buffer;
    }
    const double *miss_rates[BE_MAX_THRESHOLDS];
    for (size_t t = 0; id == BE_METRIC_MR2 && t < threshold_count; t++)
        miss_rates[t] = resampled->miss_rate[t];
    const double *const *rows = id == BE_METRIC_AP ? resampled->ap : miss_rates;
    if (metric->threshold != BE_ALL_THRESHOLDS)
        return rows[metric->threshold];
    average_thresholds(buffer, rows, threshold_count);
    return buffer;
}

static void resample_raw_curve(be_resampled_metrics *resampled, const be_class_matches *matches, size_t range,
                               const be_sample_weights *weights) {
    const be_evaluation *evaluation = matches->resampler->evaluation;
    int32_t image_counts[BE_RESAMPLE_BATCH_SIZE];
    /* A slice maps only its own images, and reports no MR-2, which alone needs their count. */
    const size_t image_count = evaluation->eval_set->image_count;
    const be_image_list images = {(uint32_t *)matches->resampler->common_image,
                                  evaluation->passes[0].matches.image_count == image_count ? image_count : 0,
                                  0};
    BE_KERNEL(be_sum_weights)(image_counts, &images, weights);
    BE_KERNEL(be_compute_raw_curve)(resampled, &matches->area_ranges[range], &evaluation->params,
                                    image_counts, weights);
}

BE_INLINE void add_term(be_batch_means *means, size_t resample, double value, double weight) {
    means->sums[resample] += isnan(value) ? 0 : weight * value;
    means->counts[resample] += isnan(value) ? 0 : weight;
}

void BE_KERNEL(be_add_class_batch)(be_batch_means *restrict means, const double *restrict values,
                                   const be_summary_metric *metric, const be_class_matches *matches,
                                   const be_sample_weights *weights) {
    if (!matches->area_ranges[metric->area_range].object_images.count)
        return;
    if (!be_is_weighted_metric(&matches->resampler->evaluation->params, metric->spec.id)) {
        BE_FOR_EACH_RESAMPLE(i) {
            add_term(means, i, values[i], 1);
        }
        return;
    }
    int32_t image_counts[BE_RESAMPLE_BATCH_SIZE];
    BE_KERNEL(be_sum_weights)(image_counts, &matches->class_images, weights);
    BE_FOR_EACH_RESAMPLE(i) {
        add_term(means, i, values[i], image_counts[i]);
    }
}

static void resample_range(batch_values *restrict values, const be_class_matches *matches, size_t range,
                           const be_sample_weights *weights) {
    const be_evaluation *evaluation = matches->resampler->evaluation;
    const be_eval_params *params = &evaluation->params;
    be_resampled_metrics resampled;
    be_rates rates[BE_RESAMPLE_BATCH_SIZE];
    BE_KERNEL(be_compute_weighted_ap)(&resampled, &matches->area_ranges[range], params, weights);
    if (params->ap_method == BE_AP_RAW_TRAPEZOID)
        resample_raw_curve(&resampled, matches, range, weights);
    if (range == BE_AREA_ALL) /* the range of every rate */
        resample_rates(rates, matches, resampled.object_counts, weights);
    alignas(BE_CACHE_LINE) batch_values offsets;
    BE_FOR_EACH_RESAMPLE(i) {
        offsets[i] = resampled.object_counts[i] ? 0 : NAN;
    }
    for (size_t index = 0; index < matches->resampled_count; index++) {
        const size_t m = matches->metric_order[index];
        const be_summary_metric *metric = &evaluation->metrics[m];
        if (matches->source_ranges[metric->area_range] != range)
            continue;
        if (metric->spec.id == BE_METRIC_AR && metric->threshold != BE_ALL_THRESHOLDS) {
            resample_threshold_recall(values[m], metric, &matches->area_ranges[range],
                                      resampled.object_counts, weights);
            continue;
        }
        alignas(BE_CACHE_LINE) batch_values buffer;
        const bool is_zero = !matches->area_ranges[range].tp_thresholds &&
                             (metric->spec.id == BE_METRIC_AP || metric->spec.id == BE_METRIC_AR);
        const double *selected =
            is_zero ? offsets
                    : select_values(buffer, metric, &resampled, rates, &matches->area_ranges[range], params);
        BE_FOR_EACH_RESAMPLE(i) {
            values[m][i] = selected[i] + offsets[i];
        }
    }
}

void BE_KERNEL(be_resample_class_batch)(batch_values *values, const be_class_matches *matches,
                                        const be_sample_weights *weights) {
    const be_evaluation *evaluation = matches->resampler->evaluation;
    for (size_t index = matches->resampled_count; index < evaluation->metric_count; index++)
        for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++)
            values[matches->metric_order[index]][i] = NAN;
    for (size_t range = 0; range < evaluation->params.match.area_range_count; range++)
        if (matches->area_ranges[range].object_images.count && matches->source_ranges[range] == range)
            resample_range(values, matches, range, weights);
}
