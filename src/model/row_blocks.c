#include "model/row_blocks.h"

#include "base/memory.h"

constexpr size_t ROWS_PER_COMPARISON = 8;

size_t be_find_block_end(const be_instances *instances, size_t first, size_t limit) {
    const uint32_t *image = instances->image;
    size_t end = first + 1;
    while (end + ROWS_PER_COMPARISON <= limit &&
           memcmp(image + end - 1, image + end, ROWS_PER_COMPARISON * sizeof *image) == 0)
        end += ROWS_PER_COMPARISON;
    while (end < limit && image[end] == image[first])
        end++;
    return end;
}

static bool has_increase(const double *scores, size_t first, size_t end) {
    double increase = 0; /* as wide as a score, so that the loop is vectorized */
    for (size_t row = first + 1; row < end; row++)
        increase = scores[row] > scores[row - 1] ? 1 : increase;
    return increase != 0;
}

bool be_extend_row_blocks(be_row_blocks *blocks, const be_instances *predictions) {
    const double *scores = predictions->score;
    double min_score = blocks->count ? blocks->min_score : INFINITY;
    /* The last block may continue, so its last row is scanned again. */
    for (size_t first = blocks->count ? blocks->ends[--blocks->count] - 1 : 0, end;
         first < predictions->count; first = end) {
        end = be_find_block_end(predictions, first, predictions->count);
        if (!BE_RESERVE(blocks->ends, blocks->capacity, blocks->count + 1))
            return false;
        blocks->ends[blocks->count++] = (uint32_t)end;
        blocks->has_score_increase = blocks->has_score_increase || has_increase(scores, first, end);
        for (size_t row = blocks->has_score_increase ? first : end - 1; row < end; row++)
            min_score = BE_MIN(scores[row], min_score);
        blocks->min_score = min_score;
    }
    return true;
}

void be_truncate_row_blocks(be_row_blocks *blocks, size_t row_count) {
    while (blocks->count && blocks->ends[blocks->count - 1] > row_count)
        blocks->count--;
}

void be_row_blocks_free(be_row_blocks *blocks) {
    free(blocks->ends);
    *blocks = (be_row_blocks){};
}
