#include "match/match_store.h"

#include "base/error.h"

void be_match_store_free(be_match_store *store) {
    be_arena_free(&store->arena);
    *store = (be_match_store){};
}

void be_add_match_counts(be_match_store *store, const be_class_counts *classes, size_t truncated_count) {
    store->truncated_count += truncated_count;
    for (size_t c = 0; c < store->class_count; c++) {
        be_class_counts *total = &store->classes[c];
        for (size_t range = 0; range < BE_MAX_AREA_RANGES; range++)
            total->object_counts[range] += classes[c].object_counts[range];
        total->image_count += classes[c].image_count;
        total->prediction_count += classes[c].prediction_count;
        store->prediction_count += classes[c].prediction_count;
    }
}

/* Counts one image's `rows` and applies max_dets. `next_ranks` has a 0 for each class, before and after. */
static void filter_predictions(be_match_store *filtered, const be_match_store *store, be_span rows,
                               uint32_t *next_ranks) {
    const uint32_t end = rows.first + rows.count;
    const bool owns_result_index = filtered->result_index != store->result_index;
    for (uint32_t row = rows.first; row < end; row++) {
        const uint32_t class_index = store->class_index[row];
        const uint32_t rank = store->params.limits_per_image ? row - rows.first : next_ranks[class_index]++;
        const bool is_truncated =
            store->ranks ? store->ranks[row] != BE_NONE && store->ranks[row] >= filtered->params.max_dets
                         : rank >= filtered->params.max_dets;
        filtered->classes[class_index].prediction_count++;
        filtered->truncated_count += is_truncated;
        if (owns_result_index)
            filtered->result_index[row] = is_truncated ? BE_NO_RESULT : store->result_index[row];
    }
    for (uint32_t row = rows.first; row < end; row++)
        next_ranks[store->class_index[row]] = 0;
    filtered->prediction_count += rows.count;
}

static void count_objects(be_match_store *store, be_span rows) {
    uint32_t last_counted_class = BE_NONE;
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
        be_count_object(store->classes, store->objects.class_index[row],
                        be_mask_ignored_ranges(&store->params, &store->objects, row),
                        store->params.area_range_count, &last_counted_class);
}

bool be_filter_matches(be_match_store *filtered, const be_match_store *store, const be_match_filter *filter,
                       boxeval_error *error) {
    *filtered = *store;
    filtered->arena = (be_arena){};
    if (filter->max_dets > store->params.max_dets)
        return be_fail_usage(error, "max_dets is %u, but the predictions were matched with max_dets %u",
                             filter->max_dets, store->params.max_dets);
    be_arena *arena = &filtered->arena;
    filtered->params.max_dets = filter->max_dets;
    filtered->params.log_pairs = false;
    filtered->log = NULL;
    filtered->params.image_order = filter->images ? NULL : store->params.image_order;
    filtered->log_count = filtered->prediction_count = filtered->truncated_count = 0;
    filtered->image_count = filter->images ? filter->image_count : store->image_count;
    filtered->classes = be_arena_alloc_zero(arena, store->class_count, sizeof(be_class_counts));
    if (filter->max_dets < store->params.max_dets)
        filtered->result_index = be_arena_alloc(arena, store->prediction_row_count, sizeof(uint32_t));
    be_span *prediction_rows = be_arena_alloc(arena, filtered->image_count, sizeof(be_span));
    be_span *object_rows = be_arena_alloc(arena, filtered->image_count, sizeof(be_span));
    uint32_t *next_ranks = be_arena_alloc_zero(arena, store->class_count, sizeof(uint32_t));
    if (arena->failed)
        return be_fail_memory(error);
    for (size_t i = 0; i < filtered->image_count; i++) {
        const size_t image = filter->images ? filter->images[i] : i;
        prediction_rows[i] = store->prediction_rows[image];
        object_rows[i] = store->object_rows[image];
        filter_predictions(filtered, store, prediction_rows[i], next_ranks);
        count_objects(filtered, object_rows[i]);
    }
    filtered->prediction_rows = prediction_rows;
    filtered->object_rows = object_rows;
    return true;
}
