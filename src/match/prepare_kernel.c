/* The part of matching an image that needs no prediction's geometry. */
#include "match/image_matcher.h"

static bool prepare_objects(be_image_matcher *image) {
    be_match_worker *worker = image->worker;
    if (!BE_RESERVE(worker->objects, worker->object_capacity, image->objects.count))
        return false;
    const be_match_params *params = image->params;
    const be_instances objects = image->eval_set->objects;
    const be_match_result *unmatched_results = image->matcher->store->results;
    const uint8_t unmatchable_flags = params->matches_crowds ? 0 : params->counted_flags;
    const uint8_t special_flags = params->crowd_flags | params->ignore_flags | params->drop_flags;
    const size_t range_count = params->area_range_count;
    const unsigned all_ranges = (unsigned)be_mask_low_bits(range_count);
    be_class_counts *class_counts = worker->class_counts;
    be_object_state *states = worker->objects;
    uint32_t last_counted_class = BE_NONE, outside_ranges[BE_VECTOR_FLOATS];
    for (uint32_t i = 0, row = image->objects.first, count = image->objects.count; i < count; i++, row++) {
        if (i % BE_VECTOR_FLOATS == 0) {
            double areas[BE_VECTOR_FLOATS] = {};
            const bool is_at_end = row + BE_VECTOR_FLOATS > objects.count;
            if (is_at_end)
                memcpy(areas, objects.area + row, (objects.count - row) * sizeof *areas);
            be_mask_areas_outside(params, is_at_end ? areas : objects.area + row, outside_ranges);
        }
        unsigned ignored_ranges = outside_ranges[i % BE_VECTOR_FLOATS];
        states[i] = (be_object_state){.ignored = unmatched_results[ignored_ranges].ignored};
        if (BE_UNLIKELY((objects.flags[row] & special_flags) || params->skip_objects)) {
            ignored_ranges = be_mask_ignored_ranges(params, &objects, row);
            states[i].ignored =
                unmatched_results[objects.flags[row] & unmatchable_flags ? all_ranges : ignored_ranges]
                    .ignored;
            states[i].is_crowd = objects.flags[row] & params->crowd_flags;
            states[i].is_dropped = be_is_object_dropped(params, &objects, row);
            image->has_special_objects |= states[i].is_crowd | states[i].is_dropped;
        }
        be_count_object(class_counts, objects.class_index[row], ignored_ranges, range_count,
                        &last_counted_class);
    }
    return true;
}

/* Sets the federated flags of the image's classes to `value`. */
static void set_federated_flags(const be_image_matcher *image, const be_image *record, bool value) {
    const be_instances *objects = &image->eval_set->objects;
    be_class_state *class_states = image->worker->class_states;
    for (uint32_t i = 0, row = image->objects.first; i < image->objects.count; i++, row++)
        if (!be_is_object_dropped(image->params, objects, row))
            class_states[objects->class_index[row]].is_evaluated = value;
    for (uint32_t i = 0; i < record->negative_classes.count; i++)
        class_states[image->eval_set->class_lists[record->negative_classes.first + i]].is_evaluated = value;
    for (uint32_t i = 0; i < record->not_exhaustive_classes.count; i++)
        class_states[image->eval_set->class_lists[record->not_exhaustive_classes.first + i]]
            .is_not_exhaustive = value;
}

/* Sets the worker's `ranks`, and adds the predictions to its class counts. */
static void rank_predictions(const be_image_matcher *image) {
    const uint32_t *classes = image->eval_set->predictions.class_index + image->predictions.first;
    uint32_t *ranks = image->worker->ranks, *class_sizes = image->worker->class_sizes;
    be_class_counts *class_counts = image->worker->class_counts;
    const size_t count = image->predictions.count, class_count = image->eval_set->class_count;
    if (class_count == 1) {
        for (size_t i = 0; i < count; i++)
            ranks[i] = (uint32_t)i;
        class_sizes[0] = (uint32_t)count;
    } else {
        for (size_t i = 0; i < count; i++)
            ranks[i] = class_sizes[classes[i]]++;
    }
    for (size_t i = 0; i < BE_MIN(class_count, count); i++) {
        const size_t class_index = class_count <= count ? i : classes[i];
        class_counts[class_index].prediction_count += class_sizes[class_index];
        class_sizes[class_index] = 0;
    }
    if (image->matcher->store->ranks)
        memcpy(ranks, image->matcher->store->ranks + image->predictions.first, count * sizeof *ranks);
}

/* Initializes each result index to BE_NO_RESULT, or to the ranges that ignore the prediction whatever its
 * area. */
static void exclude_predictions(be_image_matcher *image, const be_image *record) {
    const be_match_params *params = image->params;
    const uint32_t first = image->predictions.first, count = image->predictions.count,
                   max_dets = params->max_dets, *ranks = image->worker->ranks;
    uint32_t *restrict result_index = image->matcher->store->result_index + first;
    const bool limits_per_image = params->limits_per_image && !image->matcher->store->ranks;
    uint32_t truncated_count = 0, included_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t class_rank = ranks[i], rank = limits_per_image ? i : class_rank,
                       truncation_mask = -(uint32_t)(rank >= max_dets), end = (i + 1) & ~truncation_mask;
        result_index[i] = BE_NO_RESULT & truncation_mask;
        truncated_count += (rank >= max_dets) & (rank != BE_NONE);
        included_count = BE_MAX(included_count, end);
    }
    image->worker->truncated_count += truncated_count;
    image->predictions.count = included_count;
    for (uint32_t i = 0; params->skip_predictions && i < included_count; i++)
        result_index[i] |= params->skip_predictions[first + i] ? BE_NO_RESULT : 0;
    if (!params->federated)
        return;
    set_federated_flags(image, record, true);
    const uint32_t *classes = image->eval_set->predictions.class_index + first,
                   all_ranges = (uint32_t)be_mask_low_bits(params->area_range_count);
    for (uint32_t i = 0; i < included_count; i++) {
        const be_class_state state = image->worker->class_states[classes[i]];
        result_index[i] |=
            (state.is_evaluated ? 0 : BE_NO_RESULT) | (state.is_not_exhaustive ? all_ranges : 0);
    }
    set_federated_flags(image, record, false);
}

bool BE_KERNEL(be_prepare_image)(be_image_matcher *image, size_t index) {
    be_match_worker *worker = image->worker;
    if (!prepare_objects(image))
        return false;
    if (!image->predictions.count)
        return true;
    if (!BE_RESERVE(worker->ranks, worker->rank_capacity, image->predictions.count))
        return false;
    rank_predictions(image);
    exclude_predictions(image, image->params->federated ? &image->eval_set->images[index] : NULL);
    return be_select_image(&worker->finder, image->objects, be_get_pair_source(image->eval_set));
}
