/* A summary of the order of predictions. A reader may extend it while its rows are in cache, which saves the
 * later checks several passes over memory. */
#ifndef BE_MODEL_ROW_BLOCKS_H
#define BE_MODEL_ROW_BLOCKS_H

#include "model/instances.h"

typedef struct be_span {
    uint32_t first, count;
} be_span;

/* Initialize with {}. */
typedef struct be_row_blocks {
    uint32_t *ends; /* of each maximal range of adjacent rows of one image */
    size_t count, capacity;
    /* Both may still reflect rows that were truncated. */
    bool has_score_increase; /* within a block */
    double min_score;        /* unless `count` is 0 */
} be_row_blocks;

/* Adds the rows of `predictions` after the last block. False if memory runs out. */
[[nodiscard]] bool be_extend_row_blocks(be_row_blocks *blocks, const be_instances *predictions);
/* Before the rows from `row_count` change. */
void be_truncate_row_blocks(be_row_blocks *blocks, size_t row_count);
void be_row_blocks_free(be_row_blocks *blocks);

/* The row after the block that starts at `first`, and at most `limit`. */
size_t be_find_block_end(const be_instances *instances, size_t first, size_t limit);

static inline be_span be_get_row_block(const be_row_blocks *blocks, size_t index) {
    const uint32_t first = index ? blocks->ends[index - 1] : 0;
    return (be_span){first, blocks->ends[index] - first};
}

#endif
