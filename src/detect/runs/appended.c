/* A different run after the first: a second pass over the images, scores that restart within a dump, or in
 * any order the best boxes again after one boundary. */
#include "base/error.h"
#include "detect/runs/runs.h"

/* A way to sort predictions. */
typedef struct score_order {
    bool is_ascending;
    bool is_by_class; /* each class's rows are adjacent, and sorted among themselves */
} score_order;

static const score_order score_orders[] = {{false, false}, {true, false}, {false, true}, {true, true}};

typedef struct order_scanner {
    const be_block_index *index;
    size_t *class_sequence; /* by class: the number of the last sorted sequence that had it */
    size_t sequence_number;
    be_examples images; /* those whose predictions restart */
    be_separation separation;
} order_scanner;

/* The caller frees `class_sequence`, which is NULL if memory runs out. */
static order_scanner make_scanner(const be_block_index *index) {
    return (order_scanner){.index = index,
                           .class_sequence = be_alloc_zero(index->dataset->class_count, sizeof(size_t))};
}

static void add_restart(order_scanner *scanner, const be_block *block, be_span earlier, be_span later) {
    be_add_block_image(scanner->index, block, &scanner->images);
    be_add_separation(&scanner->separation, &scanner->index->view, earlier, later);
}

/* Stops after `max_restarts`. */
static be_order_fit fit_order(order_scanner *scanner, be_span rows, score_order order, size_t max_restarts) {
    const uint32_t *classes = scanner->index->dataset->instances.class_index;
    be_order_fit fit = {.head_count = rows.count};
    double previous = be_get_row_score(&scanner->index->view, rows.first);
    scanner->class_sequence[classes[rows.first]] = ++scanner->sequence_number;
    for (size_t row = rows.first + 1; row < rows.first + rows.count && fit.restart_count < max_restarts;
         row++) {
        const double score = be_get_row_score(&scanner->index->view, row);
        const bool starts_class = order.is_by_class && classes[row] != classes[row - 1];
        const bool restarts = starts_class ? scanner->class_sequence[classes[row]] == scanner->sequence_number
                              : order.is_ascending ? score < previous
                                                   : score > previous;
        fit.step_count += starts_class ? restarts : score != previous;
        if (restarts && !fit.restart_count++)
            fit.head_count = row - rows.first;
        scanner->sequence_number += restarts;
        if (order.is_by_class)
            scanner->class_sequence[classes[row]] = scanner->sequence_number;
        previous = score;
    }
    return fit;
}

/* One file for all images */

static bool is_sorted_throughout(order_scanner *scanner) {
    const be_block_index *index = scanner->index;
    const be_span rows = {(uint32_t)index->first_row,
                          (uint32_t)(index->dataset->instances.count - index->first_row)};
    for (size_t i = 0; i < BE_COUNT(score_orders); i++) {
        const be_order_fit fit = fit_order(scanner, rows, score_orders[i], 1);
        if (fit.step_count && !fit.restart_count)
            return true;
    }
    return false;
}

bool be_detect_score_order(const be_block_index *index, bool *is_sorted, boxeval_error *error) {
    order_scanner scanner = make_scanner(index);
    if (!scanner.class_sequence)
        return be_fail_memory(error);
    *is_sorted = is_sorted_throughout(&scanner);
    free(scanner.class_sequence);
    return true;
}

be_pass_statistics be_measure_passes(const be_block_index *index) {
    be_pass_statistics passes = {.row_count = index->dataset->instances.count - index->first_row,
                                 .image_count = index->image_count,
                                 .block_count = index->block_count,
                                 .revisit_count = index->revisit_count,
                                 .pass_count = 1};
    for (size_t i = 0, pass_start = 0, last = BE_NONE; i < index->block_count; i++) {
        const uint32_t previous = index->blocks[i].previous;
        if (previous == BE_NONE)
            continue;
        passes.pass_count += previous >= pass_start;
        pass_start = previous >= pass_start ? i : pass_start;
        passes.ascending_count += previous > last;
        last = previous;
    }
    return passes;
}

/* Whether a revisit is a detector's whole output for the image, as the block before it was. */
static bool is_new_output(order_scanner *scanner, const be_block *block) {
    const be_block_index *index = scanner->index;
    const be_span earlier = index->blocks[block->previous].rows;
    for (size_t i = 0; i < BE_COUNT(score_orders); i++) {
        const be_order_fit first = fit_order(scanner, earlier, score_orders[i], 1),
                           second = fit_order(scanner, block->rows, score_orders[i], 1);
        if (first.step_count && second.step_count && !first.restart_count && !second.restart_count) {
            const double last = be_get_row_score(&index->view, earlier.first + earlier.count - 1),
                         next = be_get_row_score(&index->view, block->rows.first);
            if (score_orders[i].is_ascending ? next < last : next > last)
                return true;
        }
    }
    return be_is_near_copy(&index->view, earlier, block->rows, BE_COPY_TOLERANCE);
}

static bool has_mostly_new_outputs(order_scanner *scanner) {
    const be_block_index *index = scanner->index;
    size_t output_count = 0;
    for (size_t i = 0; i < index->block_count; i++)
        output_count += index->blocks[i].previous != BE_NONE && is_new_output(scanner, &index->blocks[i]);
    return be_is_majority(output_count, index->revisit_count);
}

/* A JSON array or a list in memory cannot be appended to by accident as a file of lines can, and is often
 * built from several lists, so there a second pass alone is no proof. */
static bool can_be_appended_to(const be_dataset *dataset) {
    return dataset->is_line_based || strcmp(dataset->format, "csv") == 0 ||
           strcmp(dataset->format, "voc-results") == 0 || strcmp(dataset->format, "dota-results") == 0;
}

static void find_second_pass(order_scanner *scanner) {
    const be_block_index *index = scanner->index;
    const be_pass_statistics passes = be_measure_passes(index);
    if (!be_detect_second_pass(&passes) || is_sorted_throughout(scanner) ||
        !(can_be_appended_to(index->dataset) || has_mostly_new_outputs(scanner)))
        return;
    for (size_t i = 0; i < index->block_count; i++) {
        const be_block *block = &index->blocks[i];
        if (block->previous != BE_NONE && index->blocks[block->previous].previous == BE_NONE)
            add_restart(scanner, block, index->blocks[block->previous].rows, block->rows);
    }
}

/* One file for each image */

static be_dump_statistics measure_dumps(order_scanner *scanner, score_order order) {
    const be_block_index *index = scanner->index;
    be_dump_statistics statistics = {};
    for (size_t i = 0; i < index->block_count && statistics.max_restarts < BE_MAX_SCORE_STEPS; i++) {
        const be_span rows = index->blocks[i].rows;
        const be_order_fit fit = fit_order(scanner, rows, order, BE_MAX_SCORE_STEPS);
        const double middle = be_get_row_score(&index->view, rows.first + fit.head_count / 2),
                     next = fit.restart_count ? be_get_row_score(&index->view, rows.first + fit.head_count)
                                              : middle;
        be_add_dump(&statistics, rows.count, fit,
                    !order.is_by_class && (order.is_ascending ? next < middle : next > middle));
    }
    return statistics;
}

static be_span get_first_sequence(order_scanner *scanner, be_span rows, score_order order) {
    return (be_span){rows.first, (uint32_t)fit_order(scanner, rows, order, 1).head_count};
}

static void find_restarted_dumps(order_scanner *scanner) {
    const be_block_index *index = scanner->index;
    be_dump_statistics statistics[BE_COUNT(score_orders)];
    for (size_t i = 0; i < BE_COUNT(score_orders); i++)
        if (!(statistics[i] = measure_dumps(scanner, score_orders[i])).max_restarts)
            return;
    for (size_t i = 0; i < BE_COUNT(score_orders); i++) {
        if (!be_has_restarted_dumps(&statistics[i]))
            continue;
        for (size_t block = 0; block < index->block_count; block++) {
            const be_span rows = index->blocks[block].rows;
            const be_span head = get_first_sequence(scanner, rows, score_orders[i]);
            const be_span tail = {rows.first + head.count, rows.count - head.count};
            if (tail.count)
                add_restart(scanner, &index->blocks[block], head,
                            get_first_sequence(scanner, tail, score_orders[i]));
        }
        return;
    }
}

/* Any order */

static double compute_position(const be_block_index *index, const be_block *first_block, size_t row) {
    const be_dataset *dataset = index->dataset;
    size_t first = index->first_row, end = dataset->instances.count;
    if (be_has_file_per_image(dataset)) {
        first = first_block->rows.first;
        end = first + first_block->rows.count;
    } else
        for (size_t i = dataset->source_file_count; i-- && dataset->source_files[i].first_row > first;)
            *(dataset->source_files[i].first_row > row ? &end : &first) = dataset->source_files[i].first_row;
    return ((double)(row - first) + 0.5) / (double)(end - first);
}

static bool find_redetection(const be_block_index *index, uint32_t image, be_redetection *result) {
    const be_row_view *view = &index->view;
    const be_block *blocks = index->blocks, *first_block = &blocks[index->first_block[image]];
    uint32_t best_row = first_block->rows.first, rows[2], count = 0;
    for (uint32_t i = index->first_block[image]; i != BE_NONE; i = blocks[i].next)
        best_row = be_find_best_row(view, blocks[i].rows, best_row);
    for (uint32_t i = index->first_block[image]; i != BE_NONE; i = blocks[i].next)
        for (uint32_t row = blocks[i].rows.first;
             count < 2 && row < blocks[i].rows.first + blocks[i].rows.count; row++)
            if (be_is_redetection(view, best_row, row))
                rows[count++] = row;
    if (count < 2)
        return false;
    *result = (be_redetection){
        image,
        {compute_position(index, first_block, rows[0]), compute_position(index, first_block, rows[1])},
        be_get_row_score(view, rows[1]) - be_get_row_score(view, rows[0])};
    return true;
}

/* For two runs that were stably sorted by image. The boundary is then the one restart of the image's scores.
 */
static bool find_redetection_after_restart(order_scanner *scanner, uint32_t image, be_redetection *result) {
    const be_block_index *index = scanner->index;
    const be_span rows = index->blocks[index->first_block[image]].rows;
    const be_order_fit fit = fit_order(scanner, rows, (score_order){}, 2);
    if (fit.restart_count != 1 ||
        !fit_order(scanner, rows, (score_order){.is_by_class = true}, 1).restart_count)
        return false;
    for (size_t row = rows.first + fit.head_count; row < rows.first + rows.count; row++)
        if (be_is_redetection(&index->view, rows.first, row)) {
            *result = (be_redetection){image,
                                       {0, 1},
                                       be_get_row_score(&index->view, row) -
                                           be_get_row_score(&index->view, rows.first)};
            return true;
        }
    return false;
}

static void find_redetected_images(order_scanner *scanner, bool is_sorted_by_image, be_examples *images) {
    const be_block_index *index = scanner->index;
    be_redetection items[BE_MAX_REDETECTION_IMAGES];
    const size_t stride = be_choose_redetection_stride(index->image_count);
    size_t count = 0, sampled_count = 0, visited_count = 0;
    for (uint32_t image = 0; image < index->dataset->image_count; image++)
        if (index->first_block[image] != BE_NONE && visited_count++ % stride == 0) {
            if (is_sorted_by_image && !count && sampled_count == BE_MIN_SAMPLE_SIZE)
                return; /* the usual order of one run, which must stay cheap */
            sampled_count++;
            count += is_sorted_by_image ? find_redetection_after_restart(scanner, image, &items[count])
                                        : find_redetection(index, image, &items[count]);
        }
    if (be_has_run_boundary(items, count, sampled_count))
        for (size_t i = 0; i < count; i++)
            be_examples_add(images, be_get_image_label(&index->dataset->images[items[i].image]));
}

bool be_find_appended_run(const be_block_index *index, be_examples *images, boxeval_error *error) {
    const bool is_per_image = be_has_file_per_image(index->dataset);
    order_scanner scanner = make_scanner(index);
    if (!scanner.class_sequence)
        return be_fail_memory(error);
    if (is_per_image)
        find_restarted_dumps(&scanner);
    else if (index->revisit_count)
        find_second_pass(&scanner);
    if (scanner.images.count && !be_is_partition(&scanner.separation))
        *images = scanner.images;
    else
        find_redetected_images(&scanner, !is_per_image && index->block_count == index->image_count, images);
    free(scanner.class_sequence);
    return true;
}
