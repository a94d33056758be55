/* The order of one prediction argument's rows. A block is a maximal range of adjacent rows of one image, in
 * one file. */
#ifndef BE_DETECT_RUNS_BLOCKS_H
#define BE_DETECT_RUNS_BLOCKS_H

#include "detect/runs/content.h"

typedef struct be_block {
    be_span rows;
    uint32_t next;     /* the image's next block, or BE_NONE */
    uint32_t previous; /* the image's latest earlier block that shares a class with this one, or BE_NONE */
} be_block;

/* Set `dataset`, `first_row`, `view` and `threads`, and zero the rest. */
typedef struct be_block_index {
    be_dataset *dataset;
    size_t first_row; /* the argument's rows are the dataset's last, from this one */
    be_row_view view;
    unsigned threads;
    be_block *blocks; /* in file order */
    size_t block_count, block_capacity;
    uint32_t *first_block; /* by image; BE_NONE for an image without rows */
    size_t image_count;    /* images with rows */
    size_t revisit_count;  /* blocks that have a `previous` */
} be_block_index;

/* Builds the index, or rebuilds it after rows were removed. */
[[nodiscard]] bool be_index_blocks(be_block_index *index, boxeval_error *error);
void be_free_block_index(be_block_index *index);

void be_add_block_image(const be_block_index *index, const be_block *block, be_examples *images);

/* Whether the dataset has one text file for each image, so that a block is a file. */
bool be_has_file_per_image(const be_dataset *dataset);

#endif
