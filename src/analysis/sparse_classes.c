#include "analysis/sparse_classes.h"

typedef struct class_column {
    const be_span *rows; /* of each image */
    const uint32_t *source;
    uint32_t *destination;
} class_column;

static bool allocate_view(be_sparse_classes *sparse, const be_evaluation *full) {
    const be_match_store *store = &full->passes[0].matches;
    be_arena *arena = &sparse->arena;
    sparse->prediction_classes = be_arena_alloc(arena, store->prediction_row_count, sizeof(uint32_t));
    sparse->object_classes = be_arena_alloc(arena, store->objects.count, sizeof(uint32_t));
    sparse->view_classes = be_arena_alloc(arena, store->class_count, sizeof(uint32_t));
    sparse->present_classes = be_arena_alloc(arena, 2 * store->class_count, sizeof(be_sort_item));
    sparse->classes = be_arena_alloc(arena, store->class_count, sizeof(be_class));
    if (arena->failed)
        return false;
    memset(sparse->view_classes, UINT8_MAX, store->class_count * sizeof(uint32_t));
    sparse->eval_set = *full->eval_set;
    sparse->eval_set.classes = sparse->classes;
    sparse->eval_set.objects.class_index = sparse->object_classes;
    sparse->view = *full;
    sparse->view.eval_set = &sparse->eval_set;
    sparse->view.passes[0].matches.class_index = sparse->prediction_classes;
    sparse->view.passes[0].matches.objects.class_index = sparse->object_classes;
    return true;
}

/* Appends the new classes of `image` to the `count` present classes, and returns the new count. */
static size_t list_classes(be_sparse_classes *sparse, size_t count, const class_column *column,
                           uint32_t image) {
    const be_span rows = column->rows[image];
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        if (sparse->view_classes[column->source[row]] == BE_NONE) {
            sparse->view_classes[column->source[row]] = 0;
            sparse->present_classes[count++] = (be_sort_item){.key = column->source[row]};
        }
    return count;
}

static void renumber_classes(const be_sparse_classes *sparse, const class_column *column, uint32_t image) {
    const be_span rows = column->rows[image];
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        column->destination[row] = sparse->view_classes[column->source[row]];
}

const be_evaluation *be_select_present_classes(be_sparse_classes *sparse, const be_evaluation *full,
                                               const uint32_t *images, size_t image_count) {
    const be_match_store *store = &full->passes[0].matches;
    size_t instance_count = 0;
    for (size_t i = 0; i < image_count; i++)
        instance_count +=
            (size_t)store->prediction_rows[images[i]].count + store->object_rows[images[i]].count;
    if (instance_count >= store->class_count)
        return full;
    if (!sparse->view.eval_set && !allocate_view(sparse, full))
        return NULL;
    const class_column columns[] = {{store->prediction_rows, store->class_index, sparse->prediction_classes},
                                    {store->object_rows, store->objects.class_index, sparse->object_classes}};
    size_t count = 0;
    for (size_t i = 0; i < image_count; i++)
        for (size_t column = 0; column < BE_COUNT(columns); column++)
            count = list_classes(sparse, count, &columns[column], images[i]);
    /* Means add the classes in their original order. */
    be_sort(sparse->present_classes, sparse->present_classes + count, count);
    for (uint32_t c = 0; c < count; c++) {
        sparse->view_classes[sparse->present_classes[c].key] = c;
        sparse->classes[c] = full->eval_set->classes[sparse->present_classes[c].key];
    }
    for (size_t i = 0; i < image_count; i++)
        for (size_t column = 0; column < BE_COUNT(columns); column++)
            renumber_classes(sparse, &columns[column], images[i]);
    for (size_t c = 0; c < count; c++)
        sparse->view_classes[sparse->present_classes[c].key] = BE_NONE;
    sparse->eval_set.class_count = sparse->view.passes[0].matches.class_count = count;
    return count ? &sparse->view : full;
}
