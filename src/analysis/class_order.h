/* The objects of a match store, grouped by class. */
#ifndef BE_ANALYSIS_CLASS_ORDER_H
#define BE_ANALYSIS_CLASS_ORDER_H

#include "match/match_store.h"

/* Class c has the rows from `(*class_start)[c]` up to `(*class_start)[c + 1]` of `*object_rows`, by image.
 * `arena` owns both arrays. False if allocation fails. */
static inline bool be_order_objects_by_class(uint32_t **object_rows, uint32_t **class_start,
                                             const be_match_store *store, be_arena *arena) {
    const be_instances *objects = &store->objects;
    size_t row_count = 0;
    for (size_t image = 0; image < store->image_count; image++)
        row_count += store->object_rows[image].count;
    uint32_t *rows = *object_rows = be_arena_alloc(arena, row_count, sizeof *rows);
    uint32_t *start = *class_start = be_arena_alloc_zero(arena, store->class_count + 1, sizeof *start);
    if (!rows || !start)
        return false;
    for (const be_span *span = store->object_rows; span < store->object_rows + store->image_count; span++)
        for (uint32_t row = span->first; row < span->first + span->count; row++)
            start[objects->class_index[row]]++;
    for (size_t c = 1; c <= store->class_count; c++)
        start[c] += start[c - 1];
    for (size_t image = store->image_count; image--;) {
        const be_span span = store->object_rows[image];
        for (uint32_t row = span.first + span.count; row-- > span.first;)
            rows[--start[objects->class_index[row]]] = row;
    }
    return true;
}

#endif
