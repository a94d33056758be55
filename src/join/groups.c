#include "join/groups.h"

/* Returns false at the first image whose rows are not contiguous. */
static bool assign_blocks(be_span *spans, const uint32_t *image, const be_row_blocks *blocks) {
    for (size_t i = 0; i < blocks->count; i++) {
        const be_span block = be_get_row_block(blocks, i);
        if (spans[image[block.first]].count)
            return false;
        spans[image[block.first]] = block;
    }
    return true;
}

static void sort_by_counting(be_groups *groups, const uint32_t *image, size_t count, size_t image_count) {
    be_span *spans = memset(groups->spans, 0, image_count * sizeof *spans);
    for (size_t row = 0; row < count; row++)
        spans[image[row]].count++;
    for (uint32_t i = 0, end = 0; i < image_count; i++)
        spans[i].first = end += spans[i].count;
    for (size_t row = count; row--;)
        groups->order[--spans[image[row]].first] = (uint32_t)row;
}

bool be_group_rows(be_groups *groups, const be_instances *instances, be_row_blocks *blocks,
                   size_t image_count) {
    be_groups_free(groups);
    groups->spans = be_alloc_zero(image_count, sizeof *groups->spans);
    if (!groups->spans || !be_extend_row_blocks(blocks, instances))
        return false;
    if (assign_blocks(groups->spans, instances->image, blocks))
        return true;
    groups->order = be_alloc(instances->count, sizeof *groups->order);
    if (groups->order)
        sort_by_counting(groups, instances->image, instances->count, image_count);
    return groups->order != NULL;
}

bool *be_find_used_classes(be_arena *arena, const be_dataset *dataset) {
    bool *is_used = be_arena_alloc_zero(arena, dataset->class_count, sizeof *is_used);
    const uint32_t *class_indices = dataset->instances.class_index;
    size_t unused_count = is_used ? dataset->class_count : 0;
    for (size_t row = 0; unused_count && row < dataset->instances.count; row++)
        if (!is_used[class_indices[row]] && !be_has_flag(&dataset->instances, row, BE_IGNORE_REGION)) {
            is_used[class_indices[row]] = true;
            unused_count--;
        }
    return is_used;
}

void be_groups_free(be_groups *groups) {
    free(groups->spans);
    free(groups->order);
    *groups = (be_groups){};
}
