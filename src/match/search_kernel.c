/* The search for candidates. Whether a prediction is near an object, and whether their overlap meets a
 * threshold, are unpredictable, so each test has a separate branchless loop. */
#include "match/image_matcher.h"

void BE_KERNEL(be_select_predictions)(const be_image_matcher *image, be_pair_batch *restrict batch,
                                      be_span rows) {
    const be_match_params *params = image->params;
    be_select_queries(batch, &image->worker->finder, rows, image->eval_set->predictions.class_index,
                      image->matcher->thresholds[0]);
    uint32_t outside_ranges[BE_QUERY_BATCH_SIZE];
    for (size_t first = 0; first < rows.count; first += BE_VECTOR_FLOATS)
        be_mask_areas_outside(params, batch->areas + first, outside_ranges + first);
    uint32_t *restrict result_index = image->matcher->store->result_index + rows.first;
    for (size_t i = 0; params->federated && i < rows.count; i++)
        result_index[i] |= batch->areas[i] == 0 ? BE_NO_RESULT : 0;
    for (size_t i = 0; i < rows.count; i++) {
        result_index[i] |= outside_ranges[i];
        batch->is_excluded[i] = -(result_index[i] == BE_NO_RESULT);
    }
}

BE_INLINE bool list_pairs(const be_image_matcher *image, be_pair_batch *batch, be_pair_source source) {
    return be_list_pairs(batch, &image->worker->finder, image->objects.count,
                         image->params->any_class || image->eval_set->class_count == 1, source);
}

/* Lists pairs and sets their overlaps. Afterwards `pairs` contains the rows of their objects. */
BE_INLINE bool measure_pairs(const be_image_matcher *image, be_pair_batch *batch, be_pair_source source) {
    if (!list_pairs(image, batch, source))
        return false;
    const be_pair_finder *finder = &image->worker->finder;
    be_compute_batch_ious(batch, finder, source);
    const size_t pair_count = batch->pair_count;
    uint32_t *pairs = batch->pairs;
    const be_object_state *objects = image->worker->objects;
    const uint32_t first_object = image->objects.first;
    for (size_t i = 0, end = image->has_special_objects ? pair_count : 0; i < end; i++) {
        const be_object_state *state = &objects[be_get_pair_object(finder, pairs[i], source) - first_object];
        if (state->is_crowd | state->is_dropped)
            batch->overlaps[i] =
                state->is_dropped ? NAN : be_get_batch_overlap(batch, finder, i, true, source);
    }
    for (size_t i = 0; source == BE_PAIRS_FROM_TABLE && i < pair_count; i++)
        pairs[i] = be_get_pair_object(finder, pairs[i], source);
    return true;
}

/* Appends to `list` those of the first `pair_count` pairs whose overlap meets a threshold. */
static void add_candidates(const be_image_matcher *image, const be_pair_batch *batch, size_t pair_count,
                           be_candidate_list *list) {
    const uint32_t *queries = batch->queries, *object_rows = batch->pairs,
                   first_object = image->objects.first, first_row = batch->rows.first;
    const double *overlaps = batch->overlaps, *thresholds = image->matcher->thresholds,
                 min_overlap = thresholds[0];
    be_candidate *candidates = list->items + list->count;
    uint32_t count = 0;
    for (uint32_t i = 0; i < pair_count; i++) {
        candidates[count].object = i;
        count += overlaps[i] >= min_overlap;
    }
    const size_t threshold_count = image->params->threshold_count;
    const uint64_t first_lanes = image->matcher->first_lanes;
    for (be_candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        const uint32_t i = candidate->object;
        *candidate = (be_candidate){
            overlaps[i], be_mask_thresholds_met(overlaps[i], thresholds, threshold_count) * first_lanes,
            object_rows[i] - first_object, first_row + queries[i]};
    }
    list->count += count;
}

/* Appends to `list` the candidates that assignment may select among the pairs of the last query. */
static void add_pruned_candidates(const be_image_matcher *image, be_pair_batch *batch, uint32_t pending_row,
                                  be_candidate_list *list) {
    const size_t count = batch->last_pair_count, first = batch->pair_count - count;
    const uint32_t row = batch->rows.first + batch->queries[first];
    be_pruning pruning = {.prediction = row,
                          .pending_count = row - pending_row,
                          .object_rows = batch->pairs + first,
                          .overlaps = batch->overlaps + first,
                          .links = batch->queries + first,
                          .count = count,
                          .min_overlap = INFINITY,
                          .max_overlap = -INFINITY,
                          .objects = image->worker->objects,
                          .first_object = image->objects.first,
                          .object_count = image->objects.count,
                          .thresholds = image->matcher->thresholds,
                          .first_lanes = image->matcher->first_lanes};
    be_doubles minimums = (be_doubles){} + pruning.min_overlap, maximums = -minimums;
    for (size_t i = 0; i < count; i += BE_VECTOR_DOUBLES) {
        const be_doubles overlaps =
            (be_doubles)be_load_ints(pruning.overlaps + BE_MIN(i, count - BE_VECTOR_DOUBLES));
        minimums = be_select_minimums(overlaps, minimums);
        maximums = be_select_maximums(overlaps, maximums);
    }
    for (size_t lane = 0; lane < BE_VECTOR_DOUBLES; lane++) {
        pruning.min_overlap = BE_MIN(minimums[lane], pruning.min_overlap);
        pruning.max_overlap = BE_MAX(maximums[lane], pruning.max_overlap);
    }
    list->count += be_prune_pairs(list->items + list->count, &pruning, image->params);
}

bool BE_KERNEL(be_find_candidates)(const be_image_matcher *image, be_pair_batch *batch,
                                   be_candidate_list *list, uint32_t pending_row) {
    if (!BE_CALL_WITH_PAIR_SOURCE(image->eval_set, measure_pairs, image, batch) ||
        !BE_RESERVE(list->items, list->capacity, list->count + batch->pair_count + 1))
        return false;
    add_candidates(image, batch, batch->pair_count - batch->last_pair_count, list);
    if (batch->last_pair_count)
        add_pruned_candidates(image, batch, pending_row, list);
    return true;
}

bool BE_KERNEL(be_count_near_objects)(const be_image_matcher *image, uint32_t row, size_t *pair_count) {
    be_pair_batch *batch = &image->worker->batch;
    BE_KERNEL(be_select_predictions)(image, batch, (be_span){row, 1});
    const bool ok = BE_CALL_WITH_PAIR_SOURCE(image->eval_set, list_pairs, image, batch);
    *pair_count += batch->pair_count;
    return ok;
}
