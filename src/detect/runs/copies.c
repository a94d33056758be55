/* Rows that are in one argument twice: a rerun, a doubled list, or an image that a sampler repeated. */
#include <stdatomic.h>

#include "base/error.h"
#include "base/parallel.h"
#include "detect/runs/runs.h"

typedef struct copy_finder {
    const be_block_index *index;
    be_instances *instances;
    be_row_set rows; /* of the current image */
    be_image_copies *images;
    size_t image_count, image_capacity;
    be_copy_statistics statistics;
} copy_finder;

typedef struct candidate_search {
    const be_block_index *index;
    atomic_bool *is_candidate; /* by image */
} candidate_search;

/* Flags the images whose first row is repeated. This is the only check that runs on a file without copies. */
static bool flag_candidates(void *context, size_t chunk, unsigned) {
    const candidate_search *search = context;
    const be_block_index *index = search->index;
    const be_instances *instances = &index->dataset->instances;
    const double *scores = instances->score;
    const bool is_unsorted = index->dataset->blocks.has_score_increase;
    const size_t end = be_get_chunk_start(index->block_count, index->threads, chunk + 1);
    for (size_t i = be_get_chunk_start(index->block_count, index->threads, chunk); i < end; i++) {
        const be_span rows = index->blocks[i].rows;
        const uint32_t image = instances->image[rows.first];
        const size_t first_row = index->blocks[index->first_block[image]].rows.first;
        const double score = scores[first_row];
        for (size_t row = rows.first + (rows.first == first_row);
             row < rows.first + rows.count && (is_unsorted || scores[row] >= score); row++)
            if (BE_UNLIKELY(scores[row] == score) && be_is_same_row(instances, row, first_row))
                search->is_candidate[image] = true;
    }
    return true;
}

static bool load_image_rows(copy_finder *finder, uint32_t image) {
    const be_block_index *index = finder->index;
    finder->rows.count = 0;
    for (uint32_t i = index->first_block[image]; i != BE_NONE; i = index->blocks[i].next)
        if (!be_add_to_row_set(&finder->rows, finder->instances, index->blocks[i].rows))
            return false;
    return true;
}

static uint32_t count_equal_rows(const copy_finder *finder, size_t first) {
    const be_sort_item *items = finder->rows.items;
    size_t end = first + 1;
    while (end < finder->rows.count &&
           be_is_same_row(finder->instances, items[first].index, items[end].index))
        end++;
    return (uint32_t)(end - first);
}

static uint32_t compute_gcd(uint32_t a, uint32_t b) {
    while (b) {
        const uint32_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}

/* For rows in file order that start over and replay their beginning, as after a crash or with another
 * confidence threshold: tags the replayed rows, and returns the length of the longest replay. 0 if a replay
 * diverges. */
static size_t tag_replayed_rows(copy_finder *finder) {
    be_sort_item *items = finder->rows.items,
                 *originals = items + finder->rows.count; /* the sort's scratch */
    size_t original_count = 0, length = 0, max_length = 0;
    for (size_t i = 0; i < finder->rows.count; i++) {
        const bool is_replaying = length && length < original_count;
        if (is_replaying && be_is_same_row(finder->instances, items[i].index, originals[length].index))
            length++;
        else if (i && be_is_same_row(finder->instances, items[i].index, items[0].index))
            length = 1;
        else if (is_replaying)
            return 0;
        else {
            originals[original_count++] = items[i];
            length = 0;
        }
        items[i].payload = length != 0;
        max_length = BE_MAX(max_length, length);
    }
    return max_length;
}

static bool measure_copies(copy_finder *finder, uint32_t image) {
    const be_block_index *index = finder->index;
    if (!load_image_rows(finder, image))
        return false;
    be_image_copies copies = {.image = image,
                              .replay_length = (uint32_t)tag_replayed_rows(finder),
                              .is_interleaved = true,
                              .is_split = index->blocks[index->first_block[image]].next != BE_NONE};
    be_sort_row_set(&finder->rows);
    const be_sort_item *items = finder->rows.items;
    for (size_t first = 0, count; first < finder->rows.count; first += count, copies.distinct_count++) {
        count = count_equal_rows(finder, first);
        copies.factor = compute_gcd(copies.factor, (uint32_t)count);
        copies.is_interleaved &= items[first + count - 1].index - items[first].index == count - 1;
    }
    if (copies.factor == 1 && !copies.replay_length)
        return true;
    if (!BE_RESERVE(finder->images, finder->image_capacity, finder->image_count + 1))
        return false;
    finder->images[finder->image_count++] = copies;
    be_add_image_copies(&finder->statistics, &copies);
    return true;
}

/* A detector's own duplicates stay: each row keeps its multiplicity divided by `factor`. */
static bool mark_copies(copy_finder *finder, const be_image_copies *copies) {
    if (!load_image_rows(finder, copies->image))
        return false;
    be_sort_item *items = finder->rows.items;
    if (copies->factor == 1)
        (void)tag_replayed_rows(finder);
    be_sort_row_set(&finder->rows);
    for (size_t first = 0, count; first < finder->rows.count; first += count) {
        count = count_equal_rows(finder, first);
        for (size_t i = 0; i < count; i++)
            if (items[first + i].payload || i >= count / copies->factor)
                be_mark_rows(finder->instances, (be_span){items[first + i].index, 1});
    }
    return true;
}

bool be_mark_exact_copies(const be_block_index *index, be_examples *images, boxeval_error *error) {
    be_dataset *dataset = index->dataset;
    copy_finder finder = {
        .index = index, .instances = &dataset->instances, .statistics.image_count = index->image_count};
    atomic_bool *is_candidate = be_alloc_zero(dataset->image_count, sizeof *is_candidate);
    if (!is_candidate)
        return be_fail_memory(error);
    bool ok = be_parallel_for(dataset->blocks.has_score_increase ? index->threads : 1, index->threads,
                              flag_candidates, &(candidate_search){index, is_candidate});
    for (uint32_t image = 0; ok && image < dataset->image_count; image++)
        ok = !is_candidate[image] || measure_copies(&finder, image);
    free(is_candidate);
    for (size_t i = 0; ok && i < finder.image_count; i++)
        if (be_is_copy(&finder.statistics, &finder.images[i])) {
            ok = mark_copies(&finder, &finder.images[i]);
            be_examples_add(images, be_get_image_label(&dataset->images[finder.images[i].image]));
        }
    free(finder.rows.items);
    free(finder.images);
    return ok || be_fail_memory(error);
}

static bool is_repeated_block(const be_block_index *index, const be_block *block) {
    return block->previous != BE_NONE &&
           be_is_near_copy(&index->view, index->blocks[block->previous].rows, block->rows, BE_COPY_TOLERANCE);
}

/* In a file that is grouped by image, only copies revisit an image. In any other, the revisits are further
 * detections, of which a few can resemble the one before. */
static bool are_most_revisits_copies(const be_block_index *index, size_t min_row_count) {
    size_t copy_count = 0;
    for (size_t i = 0; i < index->block_count; i++)
        copy_count +=
            index->blocks[i].rows.count >= min_row_count && is_repeated_block(index, &index->blocks[i]);
    return be_is_majority(copy_count, index->revisit_count);
}

/* A sampler repeats a minority of the images, unless it has nearly as many processes as images. That takes
 * longer copies to show, and must not be a second pass, which is another run. */
static bool has_sampler_padding(const be_block_index *index) {
    if (be_may_be_padded_blocks(index->revisit_count, index->block_count))
        return are_most_revisits_copies(index, 1);
    if (!index->revisit_count || !are_most_revisits_copies(index, BE_MIN_DECISIVE_COPY_ROWS))
        return false;
    const be_pass_statistics passes = be_measure_passes(index);
    return !be_detect_second_pass(&passes);
}

/* Whether the image's revisits are all near copies, and of all its other blocks. */
static bool is_repeated_image(const be_block_index *index, uint32_t image) {
    size_t original_count = 0, copy_count = 0;
    for (uint32_t i = index->first_block[image]; i != BE_NONE; i = index->blocks[i].next) {
        const be_block *block = &index->blocks[i];
        if (block->previous != BE_NONE && !is_repeated_block(index, block))
            return false;
        ++*(block->previous == BE_NONE ? &original_count : &copy_count);
    }
    return copy_count && copy_count >= original_count;
}

static void mark_repeated_blocks(const be_block_index *index, be_examples *images) {
    be_dataset *dataset = index->dataset;
    for (uint32_t image = 0; image < dataset->image_count; image++) {
        if (!is_repeated_image(index, image))
            continue;
        for (uint32_t i = index->first_block[image]; i != BE_NONE; i = index->blocks[i].next)
            if (index->blocks[i].previous != BE_NONE)
                be_mark_rows(&dataset->instances, index->blocks[i].rows);
        be_examples_add(images, be_get_image_label(&dataset->images[image]));
    }
}

/* The rows of a dump from its first increase in score on, if they repeat those before. Otherwise no rows. */
static be_span find_repeated_tail(const be_block_index *index, be_span rows) {
    uint32_t head_count = 1;
    while (head_count < rows.count && be_get_row_score(&index->view, rows.first + head_count) <=
                                          be_get_row_score(&index->view, rows.first + head_count - 1))
        head_count++;
    const be_span head = {rows.first, head_count}, tail = {rows.first + head_count, rows.count - head_count};
    return head.count > 1 && be_is_near_copy(&index->view, head, tail, BE_COPY_TOLERANCE) ? tail
                                                                                          : (be_span){};
}

/* Processes that share an output directory append a repeated image to its dump. */
static void mark_repeated_tails(const be_block_index *index, be_examples *images) {
    size_t repeated_count = 0;
    for (size_t i = 0; i < index->block_count; i++)
        repeated_count += find_repeated_tail(index, index->blocks[i].rows).count != 0;
    for (size_t i = 0;
         repeated_count && !be_is_majority(repeated_count, index->block_count) && i < index->block_count;
         i++) {
        const be_span tail = find_repeated_tail(index, index->blocks[i].rows);
        be_mark_rows(&index->dataset->instances, tail);
        if (tail.count)
            be_add_block_image(index, &index->blocks[i], images);
    }
}

bool be_mark_repeated_images(const be_block_index *index, be_examples *images, boxeval_error *error) {
    if (be_has_file_per_image(index->dataset))
        mark_repeated_tails(index, images);
    else if (has_sampler_padding(index)) {
        bool is_sorted;
        if (!be_detect_score_order(index, &is_sorted, error))
            return false;
        if (!is_sorted)
            mark_repeated_blocks(index, images);
    }
    return true;
}
