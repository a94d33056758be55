/* The rows of each image, found without moving any. */
#ifndef BE_JOIN_GROUPS_H
#define BE_JOIN_GROUPS_H

#include "model/dataset.h"

/* Start from {}. */
typedef struct be_groups {
    be_span *spans;  /* for each image, its range in `order` */
    uint32_t *order; /* rows by image, then file order; NULL where each image's rows are contiguous */
} be_groups;

/* Replaces the content of `groups`, and extends `blocks` to all rows. False if memory runs out. */
bool be_group_rows(be_groups *groups, const be_instances *instances, be_row_blocks *blocks,
                   size_t image_count);
void be_groups_free(be_groups *groups);
/* Whether each of the dataset's classes has a row, in an array from the arena. NULL if memory runs out. */
bool *be_find_used_classes(be_arena *arena, const be_dataset *dataset);

static inline uint32_t be_get_grouped_row(const be_groups *groups, size_t index) {
    return groups->order ? groups->order[index] : (uint32_t)index;
}

#endif
