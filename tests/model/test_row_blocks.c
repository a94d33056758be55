#include <criterion/criterion.h>

#include "model/row_blocks.h"
#include "support/test_utils.h"

#define ROW_COUNT 300

static void check_blocks(const be_row_blocks *blocks, const be_instances *rows) {
    size_t count = 0;
    bool has_increase = false;
    double min_score = INFINITY;
    for (size_t row = 0; row < rows->count; row++) {
        min_score = fmin(min_score, rows->score[row]);
        if (row + 1 == rows->count || rows->image[row + 1] != rows->image[row])
            cr_assert(count < blocks->count && blocks->ends[count++] == row + 1);
        else
            has_increase |= rows->score[row + 1] > rows->score[row];
    }
    cr_assert(blocks->count == count && blocks->has_score_increase == has_increase);
    cr_assert(!count || blocks->min_score == min_score);
}

Test(row_blocks, the_summary_is_the_same_in_any_steps) {
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        uint32_t images[ROW_COUNT];
        double scores[ROW_COUNT];
        for (size_t row = 0; row < ROW_COUNT; row++) {
            const bool continues = row && generate_random_index(&seed, 12);
            images[row] = continues ? images[row - 1] : (uint32_t)row;
            scores[row] = continues && generate_random_index(&seed, 300)
                              ? scores[row - 1] - (double)generate_random_index(&seed, 2)
                              : (double)generate_random_index(&seed, 100);
        }
        be_instances rows = {.score = scores, .image = images};
        be_row_blocks blocks = {};
        for (; rows.count <= ROW_COUNT; rows.count += generate_random_index(&seed, 40)) {
            cr_assert(be_extend_row_blocks(&blocks, &rows));
            check_blocks(&blocks, &rows);
        }
        rows.count = ROW_COUNT;
        be_truncate_row_blocks(&blocks, generate_random_index(&seed, ROW_COUNT));
        cr_assert(be_extend_row_blocks(&blocks, &rows));
        check_blocks(&blocks, &rows);
        be_row_blocks_free(&blocks);
    }
}
