#include "analysis/compare/sample_size.h"

#include "analysis/compare/groups.h"
#include "base/exponential.h"
#include "metrics/summary.h"

static bool is_object_in_metric(const be_evaluation *evaluation, const be_summary_metric *metric,
                                size_t row) {
    const be_eval_set *eval_set = evaluation->eval_set;
    return be_metric_includes_class(metric, &eval_set->classes[eval_set->objects.class_index[row]]) &&
           !(be_mask_ignored_ranges(&evaluation->params.match, &eval_set->objects, row) >>
                 metric->area_range &
             1);
}

bool be_has_min_image_count(const be_evaluation *evaluation, const be_summary_metric *metric) {
    const be_match_store *store = &evaluation->passes[0].matches;
    size_t image_count = 0;
    for (size_t image = 0; image < store->image_count && image_count < BE_MIN_BOOTSTRAP_IMAGES; image++) {
        const be_span rows = store->object_rows[image];
        bool has_object = false;
        for (uint32_t row = rows.first; !has_object && row < rows.first + rows.count; row++)
            has_object = is_object_in_metric(evaluation, metric, row);
        image_count += has_object;
    }
    return image_count == BE_MIN_BOOTSTRAP_IMAGES;
}

size_t be_count_metric_groups(be_group_counter counter, const be_summary_metric *metric, size_t first_class,
                              size_t end_class) {
    if (!counter.group_indices)
        return 0;
    const be_resampler *resampler = counter.resampler;
    const uint32_t *image_indices = resampler->evaluation->eval_set->objects.image;
    const uint32_t *first = resampler->object_rows + resampler->class_start[first_class];
    const uint32_t *end = resampler->object_rows + resampler->class_start[end_class];
    be_group_sizes sizes = {.object_counts = counter.object_counts};
    for (const uint32_t *row = first; row < end; row++)
        if (is_object_in_metric(resampler->evaluation, metric, *row))
            be_add_group_object(&sizes, counter.group_indices[resampler->common_image[image_indices[*row]]]);
    for (const uint32_t *row = first; row < end; row++)
        sizes.object_counts[counter.group_indices[resampler->common_image[image_indices[*row]]]] = 0;
    return be_count_effective_groups(&sizes);
}

be_group_correction be_compute_metric_correction(be_group_counter counter, const be_summary_metric *metric) {
    const size_t class_count = counter.resampler->evaluation->eval_set->class_count;
    be_average single_group_fraction = {};
    for (size_t c = 0; c < class_count; c++) {
        const size_t group_count = be_count_metric_groups(counter, metric, c, c + 1);
        if (group_count)
            be_average_add(&single_group_fraction, group_count == 1);
    }
    be_group_correction correction = be_compute_group_correction(
        be_count_metric_groups(counter, metric, 0, class_count), be_get_average(single_group_fraction));
    const be_resampler *resampler = counter.resampler;
    for (size_t i = 0; correction.group_count && i < resampler->class_start[class_count]; i++)
        correction.object_count +=
            is_object_in_metric(resampler->evaluation, metric, resampler->object_rows[i]);
    return correction;
}

static size_t count_class_units(be_group_counter counter, const be_summary_metric *metric,
                                size_t class_index) {
    if (counter.group_indices)
        return be_count_metric_groups(counter, metric, class_index, class_index + 1);
    const be_resampler *resampler = counter.resampler;
    const uint32_t *images = resampler->evaluation->eval_set->objects.image;
    size_t count = 0;
    uint32_t previous_image = BE_NONE;
    for (size_t i = resampler->class_start[class_index]; i < resampler->class_start[class_index + 1]; i++) {
        const uint32_t row = resampler->object_rows[i];
        if (images[row] != previous_image && is_object_in_metric(resampler->evaluation, metric, row)) {
            previous_image = images[row];
            count++;
        }
    }
    return count;
}

void be_list_class_terms(be_class_terms *terms, be_group_counter counter, const be_summary_metric *metric,
                         const uint32_t *class_indices, size_t class_count) {
    const be_evaluation *evaluation = counter.resampler->evaluation;
    /* A class that is weighted by its images has its observed weight on average. */
    const bool is_weighted = be_is_weighted_metric(&evaluation->params, metric->spec.id);
    terms->count = 0;
    for (uint32_t i = 0; metric->spec.id != BE_METRIC_CONFIDENCE && i < class_count; i++) {
        const uint32_t class_index = class_indices ? class_indices[i] : i;
        const double value = class_index == BE_NONE ? NAN : be_get_mean_term(evaluation, metric, class_index);
        if (isnan(value))
            continue;
        const size_t unit_count = count_class_units(counter, metric, class_index);
        terms->items[terms->count++] =
            is_weighted ? (be_class_term){value, 1, false}
                        : (be_class_term){value, 1 - be_compute_exp(-(double)unit_count), unit_count == 1};
    }
}

void be_add_few_groups_note(be_notes *notes, size_t group_count, size_t effective_count) {
    be_add_note(
        notes, BE_CODE_FEW_GROUPS, effective_count < BE_MIN_GROUPS,
        "the images form %zu group%s, which count%s as %zu given their objects; intervals need %d, so "
        "there are none",
        group_count, be_pluralize(group_count), group_count == 1 ? "s" : "", effective_count, BE_MIN_GROUPS);
}
