#include "detect/runs/blocks.h"

#include <stdatomic.h>

#include "base/error.h"
#include "base/parallel.h"

constexpr size_t PREFETCH_BLOCKS = 16;

static uint32_t get_block_image(const be_block_index *index, const be_block *block) {
    return index->dataset->instances.image[block->rows.first];
}

/* Lists the blocks by image, then in file order. `starts` has a 0 for each image. */
static void sort_blocks(const be_block_index *index, uint32_t *order, uint32_t *starts) {
    for (size_t i = 0; i < index->block_count; i++)
        starts[get_block_image(index, &index->blocks[i])]++;
    for (size_t image = 1; image < index->dataset->image_count; image++)
        starts[image] += starts[image - 1];
    for (uint32_t i = (uint32_t)index->block_count; i--;)
        order[--starts[get_block_image(index, &index->blocks[i])]] = i;
}

typedef struct revisit_linker {
    be_block_index *index;
    const uint32_t *order, *starts;
    uint32_t *class_ends; /* for each thread and class: its latest block's position in `order`, plus one */
    atomic_size_t revisit_count;
} revisit_linker;

static size_t get_image_start(const revisit_linker *linker, size_t image) {
    return image < linker->index->dataset->image_count ? linker->starts[image] : linker->index->block_count;
}

/* Whether the block at `position` of `order` has a `previous`, which it sets. Its image starts at `start`. */
static bool link_block(const revisit_linker *linker, size_t start, size_t position, uint32_t *class_ends) {
    const uint32_t *classes = linker->index->dataset->instances.class_index;
    be_block *block = &linker->index->blocks[linker->order[position]];
    size_t previous_end = 0;
    for (size_t row = block->rows.first; row < block->rows.first + block->rows.count; row++) {
        const size_t end = class_ends[classes[row]];
        previous_end = BE_MAX(previous_end, end <= position ? end : 0);
        class_ends[classes[row]] = (uint32_t)position + 1;
    }
    block->previous = previous_end > start ? linker->order[previous_end - 1] : BE_NONE;
    return previous_end > start;
}

/* Shuffled rows have a block each, so following `next` would wait for one cache miss after another. */
static bool link_revisits_task(void *context, size_t chunk, unsigned) {
    revisit_linker *linker = context;
    const be_block_index *index = linker->index;
    const be_dataset *dataset = index->dataset;
    const size_t end_image = be_get_chunk_start(dataset->image_count, index->threads, chunk + 1),
                 end = get_image_start(linker, end_image);
    size_t revisit_count = 0;
    for (size_t image = be_get_chunk_start(dataset->image_count, index->threads, chunk); image < end_image;
         image++)
        for (size_t start = linker->starts[image], i = start; i < get_image_start(linker, image + 1); i++) {
            if (i + 2 * PREFETCH_BLOCKS < end) {
                __builtin_prefetch(&index->blocks[linker->order[i + 2 * PREFETCH_BLOCKS]]);
                __builtin_prefetch(
                    &dataset->instances
                         .class_index[index->blocks[linker->order[i + PREFETCH_BLOCKS]].rows.first]);
            }
            revisit_count += link_block(linker, start, i, linker->class_ends + chunk * dataset->class_count);
        }
    linker->revisit_count += revisit_count;
    return true;
}

static bool link_revisits(be_block_index *index, boxeval_error *error) {
    be_arena arena = {};
    uint32_t *order = be_arena_alloc(&arena, index->block_count, sizeof *order),
             *starts = be_arena_alloc_zero(&arena, index->dataset->image_count, sizeof *starts);
    revisit_linker linker = {index, order, starts,
                             .class_ends = be_arena_alloc_zero(
                                 &arena, index->threads * index->dataset->class_count, sizeof(uint32_t))};
    const bool ok = !arena.failed;
    if (ok) {
        sort_blocks(index, order, starts);
        be_parallel_for(index->threads, index->threads, link_revisits_task, &linker);
    }
    index->revisit_count = linker.revisit_count;
    be_arena_free(&arena);
    return ok || be_fail_memory(error);
}

bool be_index_blocks(be_block_index *index, boxeval_error *error) {
    be_dataset *dataset = index->dataset;
    if (!be_extend_row_blocks(&dataset->blocks, &dataset->instances) ||
        !be_resize(&index->first_block, dataset->image_count, sizeof *index->first_block))
        return be_fail_memory(error);
    memset(index->first_block, 0xff, dataset->image_count * sizeof *index->first_block);
    index->block_count = index->image_count = index->revisit_count = 0;
    const uint32_t *ends = dataset->blocks.ends;
    size_t block_index = dataset->blocks.count;
    while (block_index && ends[block_index - 1] > index->first_row)
        block_index--;
    if (!BE_RESERVE(index->blocks, index->block_capacity, dataset->blocks.count - block_index))
        return be_fail_memory(error);
    for (size_t first = index->first_row, end, file_index = 0; first < dataset->instances.count;
         first = end) {
        while (file_index < dataset->source_file_count &&
               dataset->source_files[file_index].first_row <= first)
            file_index++;
        block_index += ends[block_index] == first;
        end = file_index < dataset->source_file_count
                  ? BE_MIN(ends[block_index], dataset->source_files[file_index].first_row)
                  : ends[block_index];
        if (!BE_RESERVE(index->blocks, index->block_capacity, index->block_count + 1))
            return be_fail_memory(error);
        index->blocks[index->block_count++] =
            (be_block){{(uint32_t)first, (uint32_t)(end - first)}, BE_NONE, BE_NONE};
    }
    for (size_t i = index->block_count; i--;) {
        uint32_t *first_block = &index->first_block[get_block_image(index, &index->blocks[i])];
        index->image_count += *first_block == BE_NONE;
        index->blocks[i].next = *first_block;
        *first_block = (uint32_t)i;
    }
    return index->block_count == index->image_count || link_revisits(index, error);
}

void be_free_block_index(be_block_index *index) {
    free(index->blocks);
    free(index->first_block);
}

bool be_has_file_per_image(const be_dataset *dataset) {
    return strcmp(dataset->format, "yolo") == 0 || strcmp(dataset->format, "text") == 0;
}

void be_add_block_image(const be_block_index *index, const be_block *block, be_examples *images) {
    be_examples_add(images, be_get_image_label(&index->dataset->images[get_block_image(index, block)]));
}
