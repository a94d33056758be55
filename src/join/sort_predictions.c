/* Sorting predictions. Rows move in column groups of 16 bytes, so the buffer is a fraction of their size; if
 * each image's rows are contiguous, it is the size of one image's. */
#include "base/parallel.h"
#include "base/sort.h"
#include "join/context.h"

#define IMAGES_PER_TASK 64
#define ROWS_PER_TASK 32768

typedef enum column_group {
    LABELS,
    BOX_STARTS, /* or whole packed boxes */
    BOX_ENDS,
} column_group;

typedef union row_fragment {
    be_sort_item sort_item;
    char box_bytes[sizeof(be_packed_box)];
    struct {
        double score;
        uint32_t image, class_index;
    } label;
} row_fragment;

typedef struct row_sorter {
    const be_join_context *join;
    be_instances *rows;
    uint32_t *order; /* the row that belongs at each index */
    bool is_scattered;
    struct sort_worker {
        be_sort_item *keys;
        size_t capacity;
    } *workers;
    row_fragment *buffer; /* for scattered rows */
    column_group current_group;
} row_sorter;

static column_group get_last_group(const be_instances *rows) {
    return rows->packed_box ? BOX_STARTS : rows->packing ? LABELS : BOX_ENDS;
}

static char *get_box_fragment(const be_instances *rows, column_group group, size_t row) {
    return rows->packing ? (char *)&rows->packed_box[row]
                         : (char *)&rows->box[row] + (group == BOX_ENDS ? sizeof(row_fragment) : 0);
}

static void gather_rows(const be_instances *rows, column_group group, const uint32_t *order, size_t count,
                        row_fragment *fragments) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = order[i];
        if (group == LABELS)
            fragments[i] =
                (row_fragment){.label = {rows->score[row], rows->image[row], rows->class_index[row]}};
        else
            memcpy(&fragments[i], get_box_fragment(rows, group, row), sizeof *fragments);
    }
}

static void write_rows(const be_instances *rows, column_group group, size_t first, size_t count,
                       const row_fragment *fragments) {
    for (size_t i = 0, row = first; i < count; i++, row++) {
        if (group == LABELS) {
            rows->score[row] = fragments[i].label.score;
            rows->image[row] = fragments[i].label.image;
            rows->class_index[row] = fragments[i].label.class_index;
        } else {
            memcpy(get_box_fragment(rows, group, row), &fragments[i], sizeof *fragments);
        }
    }
}

static void sort_image(const row_sorter *sorter, be_span span, be_sort_item *keys) {
    uint32_t *order = sorter->order + span.first;
    for (uint32_t i = 0; i < span.count; i++)
        keys[i].index = sorter->is_scattered ? order[i] : span.first + i;
    /* With --class-agnostic, pycocotools gathers an image's rows class by class before it sorts them. */
    if (sorter->join->options->class_agnostic) {
        for (size_t i = 0; i < span.count; i++)
            keys[i].key = sorter->rows->class_index[keys[i].index];
        be_sort(keys, keys + span.count, span.count);
    }
    for (size_t i = 0; i < span.count; i++)
        keys[i].key = be_make_descending_key(sorter->rows->score[keys[i].index]);
    be_sort(keys, keys + span.count, span.count);
    for (size_t i = 0; i < span.count; i++)
        order[i] = keys[i].index;
}

static bool sort_images_task(void *context, size_t task, unsigned worker_index) {
    const row_sorter *sorter = context;
    const be_eval_set *eval_set = sorter->join->eval_set;
    struct sort_worker *worker = &sorter->workers[worker_index];
    const size_t end = BE_MIN((task + 1) * IMAGES_PER_TASK, eval_set->image_count);
    for (size_t image = task * IMAGES_PER_TASK; image < end; image++) {
        const be_span span = eval_set->prediction_rows[image];
        if (!span.count)
            continue;
        if (!BE_RESERVE(worker->keys, worker->capacity, 2 * (size_t)span.count))
            return false;
        sort_image(sorter, span, worker->keys);
        for (column_group group = LABELS; !sorter->is_scattered && group <= get_last_group(sorter->rows);
             group++) {
            gather_rows(sorter->rows, group, sorter->order + span.first, span.count,
                        (row_fragment *)worker->keys);
            write_rows(sorter->rows, group, span.first, span.count, (row_fragment *)worker->keys);
        }
    }
    return true;
}

static size_t get_task_row_count(const row_sorter *sorter, size_t task) {
    return BE_MIN(ROWS_PER_TASK, sorter->rows->count - task * ROWS_PER_TASK);
}

static bool gather_rows_task(void *context, size_t task, unsigned) {
    const row_sorter *sorter = context;
    const size_t first = task * ROWS_PER_TASK;
    gather_rows(sorter->rows, sorter->current_group, sorter->order + first, get_task_row_count(sorter, task),
                sorter->buffer + first);
    return true;
}

static bool write_rows_task(void *context, size_t task, unsigned) {
    const row_sorter *sorter = context;
    const size_t first = task * ROWS_PER_TASK;
    write_rows(sorter->rows, sorter->current_group, first, get_task_row_count(sorter, task),
               sorter->buffer + first);
    return true;
}

static bool move_scattered(row_sorter *sorter, unsigned threads) {
    const size_t task_count = (sorter->rows->count + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    sorter->buffer = be_alloc(sorter->rows->count, sizeof *sorter->buffer);
    bool ok = sorter->buffer != NULL;
    for (sorter->current_group = LABELS; ok && sorter->current_group <= get_last_group(sorter->rows);
         sorter->current_group++)
        ok = be_parallel_for(threads, task_count, gather_rows_task, sorter) &&
             be_parallel_for(threads, task_count, write_rows_task, sorter);
    free(sorter->buffer);
    return ok;
}

bool be_sort_predictions(be_join_context *join) {
    const unsigned threads = join->options->runtime.threads;
    be_groups *groups = &join->groups;
    be_instances *rows = &join->eval_set->predictions;
    row_sorter sorter = {.join = join, .rows = rows, .is_scattered = groups->order != NULL};
    if (!sorter.is_scattered)
        groups->order = be_alloc(rows->count, sizeof *groups->order);
    sorter.order = groups->order;
    sorter.workers = be_arena_alloc_zero(&join->scratch, threads, sizeof *sorter.workers);
    if (!sorter.order || !sorter.workers)
        return false;
    const size_t task_count = (join->eval_set->image_count + IMAGES_PER_TASK - 1) / IMAGES_PER_TASK;
    const bool is_sorted = be_parallel_for(threads, task_count, sort_images_task, &sorter);
    for (unsigned i = 0; i < threads; i++)
        free(sorter.workers[i].keys);
    if (!is_sorted || (sorter.is_scattered && !move_scattered(&sorter, threads)))
        return false;
    for (size_t row = 0; rows->source_index && row < rows->count; row++)
        sorter.order[row] = rows->source_index[sorter.order[row]];
    free(rows->source_index);
    rows->source_index = groups->order;
    groups->order = NULL;
    return true;
}
