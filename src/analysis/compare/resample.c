#include "analysis/compare/resample.h"

#include "analysis/class_order.h"

bool be_prepare_resampler(be_resampler *resampler, const be_evaluation *evaluation,
                          const uint32_t *common_image, be_arena *arena) {
    *resampler = (be_resampler){.evaluation = evaluation, .common_image = common_image};
    return be_order_objects_by_class(&resampler->object_rows, &resampler->class_start,
                                     &evaluation->passes[0].matches, arena);
}

static bool list_objects(be_class_matches *matches) {
    const be_resampler *resampler = matches->resampler;
    const be_match_params *params = &resampler->evaluation->params.match;
    const be_instances *objects = &resampler->evaluation->eval_set->objects;
    const uint32_t *start = &resampler->class_start[matches->class_index];
    for (size_t i = start[0]; i < start[1]; i++) {
        const uint32_t row = resampler->object_rows[i], image = resampler->common_image[objects->image[row]];
        BE_FOR_EACH_BIT (range, be_mask_low_bits(params->area_range_count) & ~resampler->skipped_ranges &
                                    ~be_mask_ignored_ranges(params, objects, row)) {
            if (!be_image_list_add(&matches->area_ranges[range].object_images, image))
                return false;
        }
        const be_image_list *listed = &matches->class_images;
        if (resampler->evaluation->params.weights_classes_by_images &&
            !(be_mask_ignored_ranges(params, objects, row) >> BE_AREA_ALL & 1) &&
            (!listed->count || listed->images[listed->count - 1] != image) &&
            !be_image_list_add(&matches->class_images, image))
            return false;
    }
    return true;
}

static bool list_operating_counts(be_class_matches *matches) {
    const be_evaluation *evaluation = matches->resampler->evaluation;
    be_sweep *sweep = &matches->operating_sweep;
    *sweep = be_start_operating_sweep(evaluation, matches->class_index);
    be_sweep_advance_to(sweep, be_get_operating_confidence(evaluation));
    for (const be_sort_item *item = sweep->first; item < sweep->next; item++) {
        const be_match_result *result = &sweep->results[item->payload];
        const bool is_tp = be_is_true_positive(result, sweep->lane);
        if ((is_tp || be_is_false_positive(result, sweep->lane)) &&
            !be_image_list_add(is_tp ? &matches->tp_images : &matches->fp_images,
                               be_get_common_image(matches->resampler, item)))
            return false;
    }
    return true;
}

static bool is_resampled(const be_summary_metric *metric, const be_class_matches *matches) {
    const be_evaluation *evaluation = matches->resampler->evaluation;
    const be_eval_params *params = &evaluation->params;
    return metric->is_defined && matches->area_ranges[metric->area_range].object_images.count &&
           be_metric_includes_class(metric, &evaluation->eval_set->classes[matches->class_index]) &&
           !(params->rematches_limits && metric->max_dets_index < params->extra_max_dets_count);
}

static void order_metrics(be_class_matches *matches) {
    static_assert(BE_MAX_METRICS <= UINT8_MAX);
    const be_evaluation *evaluation = matches->resampler->evaluation;
    for (size_t m = 0, end = evaluation->metric_count; m < evaluation->metric_count; m++)
        matches->metric_order[is_resampled(&evaluation->metrics[m], matches) ? matches->resampled_count++
                                                                             : --end] = (uint8_t)m;
}

bool be_build_class_matches(be_class_matches *matches, const be_resampler *resampler, size_t class_index) {
    *matches = (be_class_matches){.resampler = resampler, .class_index = class_index};
    bool ok = list_objects(matches) && list_operating_counts(matches);
    order_metrics(matches);
    const be_eval_params *params = &resampler->evaluation->params;
    for (size_t range = 0; ok && range < params->match.area_range_count; range++) {
        be_ranked_matches *ranked = &matches->area_ranges[range];
        ok = !ranked->object_images.count ||
             be_build_ranked_matches(ranked, resampler->evaluation, class_index, range,
                                     resampler->common_image);
        const bool is_equivalent =
            be_are_matches_equivalent(ranked, &matches->area_ranges[BE_AREA_ALL], params->ap_method);
        matches->source_ranges[range] = (uint8_t)(is_equivalent ? BE_AREA_ALL : range);
    }
    return ok;
}

void be_class_matches_free(be_class_matches *matches) {
    for (size_t range = 0; range < BE_COUNT(matches->area_ranges); range++)
        be_ranked_matches_free(&matches->area_ranges[range]);
    free(matches->class_images.images);
    free(matches->tp_images.images);
    free(matches->fp_images.images);
    *matches = (be_class_matches){};
}

void be_finish_means(double values[BE_RESAMPLE_BATCH_SIZE], const be_batch_means *means,
                     const be_eval_params *params, const be_summary_metric *metric) {
    for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++) {
        const double zero_count = means->counts[i] ? (double)be_count_zero_terms(params, metric) : 0;
        values[i] = be_get_average((be_average){means->sums[i], means->counts[i] + zero_count});
    }
}
