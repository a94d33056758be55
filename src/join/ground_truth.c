#include "join/ground_truth.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/prefault.h"
#include "base/sort.h"
#include "detect/thresholds.h"
#include "join/groups.h"
#include "join/order.h"

constexpr size_t CHUNKS_PER_THREAD = 16;
constexpr size_t ROWS_PER_TASK = 8192;
constexpr size_t PREFETCH_ROWS = 24;

typedef struct builder {
    be_ground_truth *gt;
    const be_options *options;
    uint32_t *image_map;  /* for each of the dataset's images, its index in gt->images or BE_NONE */
    uint32_t *row_counts; /* of each of the dataset's images */
    size_t chunk_count;
    be_fingerprint_state fingerprint;
    struct worker {
        be_sort_item *keys;
        size_t capacity;
        be_object_counts counts;
    } *workers;
    be_arena scratch;
} builder;

static be_span map_class_list(be_span list, const uint32_t *lists, const uint32_t *class_map,
                              uint32_t *output, uint32_t *length) {
    const uint32_t first = *length;
    for (size_t i = list.first; i < list.first + list.count; i++)
        if (class_map[lists[i]] != BE_NONE)
            output[(*length)++] = class_map[lists[i]];
    return (be_span){first, *length - first};
}

uint32_t *be_map_class_lists(be_arena *arena, be_image *images, size_t image_count, const uint32_t *lists,
                             size_t list_length, const uint32_t *class_map) {
    uint32_t *output = be_arena_alloc(arena, list_length, sizeof *output), length = 0;
    for (be_image *image = images; output && list_length && image < images + image_count; image++) {
        image->negative_classes = map_class_list(image->negative_classes, lists, class_map, output, &length);
        image->not_exhaustive_classes =
            map_class_list(image->not_exhaustive_classes, lists, class_map, output, &length);
    }
    return output;
}

static bool list_declared(builder *build) {
    be_ground_truth *gt = build->gt;
    const be_dataset *dataset = gt->dataset;
    build->image_map =
        be_order_images(&build->scratch, dataset->images, dataset->image_count, BE_ORDER_DECLARED);
    gt->class_map = be_order_classes(&gt->arena, dataset->classes, dataset->class_count, BE_ORDER_DECLARED);
    gt->images = be_arena_alloc(&gt->arena, dataset->image_count, sizeof *gt->images);
    gt->classes = be_arena_alloc(&gt->arena, dataset->class_count, sizeof *gt->classes);
    if (!build->image_map || !gt->class_map || gt->arena.failed)
        return false;
    for (size_t i = 0; i < dataset->image_count; i++)
        if (build->image_map[i] != BE_NONE) {
            gt->images[build->image_map[i]] = dataset->images[i];
            gt->image_count++;
        }
    for (size_t i = 0; i < dataset->class_count; i++)
        if (gt->class_map[i] != BE_NONE) {
            gt->classes[gt->class_map[i]] = dataset->classes[i];
            gt->class_count++;
        }
    for (size_t i = 0; be_are_classes_ignored(build->options) && gt->class_count && i < dataset->class_count;
         i++)
        if (gt->class_map[i] == BE_NONE)
            gt->class_map[i] = 0;
    gt->class_lists = be_map_class_lists(&gt->arena, gt->images, gt->image_count, dataset->class_lists,
                                         dataset->class_list_count, gt->class_map);
    gt->is_class_used = be_find_used_classes(&gt->arena, dataset);
    return !gt->arena.failed;
}

/* Sets `spans`, and `source_index` by image and file order. The rows of undeclared images follow the last. */
static bool group_rows(builder *build) {
    be_ground_truth *gt = build->gt;
    const size_t row_count = gt->dataset->instances.count, image_count = gt->dataset->image_count;
    const uint32_t *images = gt->dataset->instances.image, *image_map = build->image_map;
    uint32_t *counts = build->row_counts =
        be_arena_alloc_zero(&build->scratch, 2 * image_count, sizeof *counts);
    uint32_t *order = gt->rows.source_index = be_arena_alloc(&gt->arena, row_count, sizeof *order);
    gt->spans = be_arena_alloc(&gt->arena, gt->image_count, sizeof *gt->spans);
    if (!counts || gt->arena.failed)
        return false;
    for (size_t row = 0; row < row_count; row++)
        counts[images[row]]++;
    for (size_t i = 0; i < image_count; i++)
        if (image_map[i] != BE_NONE)
            gt->spans[image_map[i]].count = counts[i];
    for (size_t i = 0; i < gt->image_count; gt->rows.count += gt->spans[i++].count)
        gt->spans[i].first = (uint32_t)gt->rows.count;
    uint32_t *next_rows = counts + image_count;
    for (size_t i = 0; i < image_count; i++)
        next_rows[i] = image_map[i] == BE_NONE ? (uint32_t)gt->rows.count : gt->spans[image_map[i]].first;
    for (uint32_t row = 0; row < row_count; row++)
        order[next_rows[images[row]]++] = row;
    return true;
}

static bool scan_dataset_task(void *context, size_t task, unsigned) {
    builder *build = context;
    const be_dataset *dataset = build->gt->dataset;
    if (!task)
        return list_declared(build) && group_rows(build);
    be_add_objects_to_fingerprint(&build->fingerprint, dataset, (task - 1) * ROWS_PER_TASK,
                                  BE_MIN(task * ROWS_PER_TASK, dataset->instances.count));
    return true;
}

static void add_undeclared_notes(const builder *build) {
    be_ground_truth *gt = build->gt;
    const be_dataset *dataset = gt->dataset;
    be_examples images = {}, classes = {};
    size_t image_row_count = 0, class_row_count = 0;
    for (size_t i = 0; i < dataset->image_count; i++)
        if (!dataset->images[i].is_declared && build->row_counts[i]) {
            image_row_count += build->row_counts[i];
            be_examples_add(&images, be_get_image_label(&dataset->images[i]));
        }
    for (size_t i = 0; i < dataset->class_count; i++) {
        gt->has_undeclared_classes |= gt->is_class_used[i] && gt->class_map[i] == BE_NONE;
        if (!dataset->classes[i].is_declared && gt->is_class_used[i])
            be_examples_add(&classes, be_get_class_label(&dataset->classes[i]));
    }
    for (size_t row = 0; classes.count && row < dataset->instances.count; row++)
        class_row_count += !dataset->classes[dataset->instances.class_index[row]].is_declared;
    be_add_note(&gt->notes, BE_CODE_OBJECTS_ON_UNLISTED_IMAGES, image_row_count,
                "excluded %zu object%s on images that the ground truth does not list (%s)", image_row_count,
                be_pluralize(image_row_count), images.text);
    /* Predicted ids are ignored too, so excluding these objects would make their detections false positives.
     */
    const bool are_counted = !gt->has_undeclared_classes;
    be_add_note(&gt->notes, BE_CODE_OBJECTS_OF_UNLISTED_CLASSES, class_row_count,
                "%s %zu object%s of classes that the ground truth does not list (%s)%s",
                are_counted ? "--class-agnostic counts" : "excluded", class_row_count,
                be_pluralize(class_row_count), classes.text,
                are_counted ? "; pycocotools excludes them until \"categories\" lists these classes" : "");
}

static bool sample_rows(const builder *build) {
    const be_instances *source = &build->gt->dataset->instances;
    const size_t row_count = source->count - build->gt->dataset->copy_count,
                 count = BE_MIN(row_count, BE_BOX_SAMPLE_SIZE);
    be_instances *sample = &build->gt->sampled_rows;
    sample->box = be_arena_alloc(&build->gt->arena, count, sizeof *sample->box);
    sample->image = be_arena_alloc(&build->gt->arena, count, sizeof *sample->image);
    for (; sample->box && sample->image && sample->count < count; sample->count++) {
        const size_t row = sample->count * row_count / count;
        sample->box[sample->count] = be_get_box(source, row);
        sample->image[sample->count] = build->image_map[source->image[row]];
    }
    return sample->box && sample->image;
}

static bool sort_by_class(const be_instances *rows, be_span span, struct worker *worker) {
    uint32_t *classes = rows->class_index + span.first, *source_indices = rows->source_index + span.first;
    if (!BE_RESERVE(worker->keys, worker->capacity, 2 * (size_t)span.count))
        return false;
    be_sort_item *keys = worker->keys;
    for (size_t i = 0; i < span.count; i++)
        keys[i] = (be_sort_item){classes[i], source_indices[i], 0};
    be_sort(keys, keys + span.count, span.count);
    for (size_t i = 0; i < span.count; i++) {
        classes[i] = (uint32_t)keys[i].key;
        source_indices[i] = keys[i].index;
    }
    return true;
}

static be_object_counts gather_geometry(be_instances rows, be_instances source, size_t first, size_t end) {
    be_object_counts counts = {};
    for (size_t row = first; row < end; row++) {
        const uint32_t index = rows.source_index[row],
                       later = rows.source_index[BE_MIN(row + PREFETCH_ROWS, end - 1)];
        __builtin_prefetch(rows.packing ? (void *)&source.packed_box[later] : &source.box[later]);
        __builtin_prefetch(&source.area[later]);
        __builtin_prefetch(&source.flags[later]);
        if (rows.packing)
            rows.packed_box[row] = source.packed_box[index];
        else
            rows.box[row] = source.box[index];
        const double area = source.area[index];
        const uint8_t flags = source.flags[index];
        const be_box box = be_get_box(&source, index);
        be_update_object_counts(&counts, box, area, flags);
        rows.area[row] = isnan(area) ? box.w * box.h : area;
        rows.flags[row] = flags | (isnan(area) ? BE_COMPUTED_AREA : area <= 0 ? BE_NO_AREA : 0);
    }
    return counts;
}

static bool gather_rows_task(void *context, size_t chunk, unsigned worker_index) {
    const builder *build = context;
    const be_ground_truth *gt = build->gt;
    const be_instances source = gt->dataset->instances, rows = gt->rows;
    const size_t first_image = be_get_chunk_start(gt->image_count, build->chunk_count, chunk),
                 end_image = be_get_chunk_start(gt->image_count, build->chunk_count, chunk + 1),
                 first = gt->spans[first_image].first,
                 end = end_image < gt->image_count ? gt->spans[end_image].first : rows.count;
    const uint32_t *class_map = gt->class_map;
    const bool has_one_class = gt->dataset->class_count == 1;
    for (size_t row = first; row < end; row++)
        rows.class_index[row] = class_map[has_one_class ? 0 : source.class_index[rows.source_index[row]]];
    for (size_t image = first_image; image < end_image; image++) {
        const be_span span = gt->spans[image];
        for (size_t i = 0; i < span.count; i++)
            rows.image[span.first + i] = (uint32_t)image;
        if (!has_one_class && span.count > 1 && !sort_by_class(&rows, span, &build->workers[worker_index]))
            return false;
    }
    be_add_object_counts(&build->workers[worker_index].counts, gather_geometry(rows, source, first, end));
    return true;
}

static bool gather_rows(builder *build) {
    be_ground_truth *gt = build->gt;
    const size_t count = gt->rows.count;
    const unsigned threads = be_choose_thread_count(&build->options->runtime, count);
    const size_t box_size = gt->rows.packing ? sizeof(be_packed_box) : sizeof(be_box);
    void *boxes = be_arena_alloc(&gt->arena, count, box_size);
    gt->rows.packed_box = gt->rows.packing ? boxes : NULL;
    gt->rows.box = gt->rows.packing ? NULL : boxes;
    gt->rows.area = be_arena_alloc(&gt->arena, count, sizeof *gt->rows.area);
    gt->rows.flags = be_arena_alloc(&gt->arena, count, sizeof *gt->rows.flags);
    gt->rows.image = be_arena_alloc(&gt->arena, count, sizeof *gt->rows.image);
    gt->rows.class_index = be_arena_alloc(&gt->arena, count, sizeof *gt->rows.class_index);
    build->workers = be_arena_alloc_zero(&build->scratch, threads, sizeof *build->workers);
    if (gt->arena.failed || !build->workers)
        return false;
    be_prefault_block(boxes, count * box_size, threads);
    be_prefault_block(gt->rows.area, count * sizeof *gt->rows.area, threads);
    build->chunk_count = BE_MIN(gt->image_count, threads * CHUNKS_PER_THREAD);
    const bool ok = be_parallel_for(threads, build->chunk_count, gather_rows_task, build);
    for (unsigned i = 0; i < threads; i++) {
        be_add_object_counts(&gt->counts, build->workers[i].counts);
        free(build->workers[i].keys);
    }
    return ok;
}

bool be_prepare_ground_truth(be_ground_truth *gt, be_dataset *dataset, const be_options *options,
                             boxeval_error *error) {
    *gt = (be_ground_truth){.dataset = dataset,
                            .rows = {.is_ground_truth = true,
                                     .packing = dataset->instances.packing,
                                     .shapes = dataset->instances.shapes}};
    builder build = {.gt = gt, .options = options};
    const size_t row_count = dataset->instances.count;
    bool ok =
        be_start_fingerprint(&build.fingerprint, dataset, &build.scratch) &&
        be_parallel_for(be_choose_thread_count(&options->runtime, row_count),
                        1 + (row_count + ROWS_PER_TASK - 1) / ROWS_PER_TASK, scan_dataset_task, &build) &&
        sample_rows(&build);
    gt->fingerprint = be_finish_fingerprint(&build.fingerprint);
    if (ok)
        add_undeclared_notes(&build);
    /* Freeing each column after its last use bounds the peak memory. */
    be_instances *source = &dataset->instances;
    if (!options->error_list) {
        free(source->image);
        source->image = NULL;
    }
    ok = ok && gather_rows(&build);
    if (!options->error_list) {
        free(source->class_index);
        source->class_index = NULL;
    }
    free(source->box);
    free(source->packed_box);
    free(source->area);
    free(source->flags);
    *source = (be_instances){.is_ground_truth = true,
                             .count = source->count,
                             .image = source->image,
                             .class_index = source->class_index,
                             .shapes = source->shapes};
    be_arena_free(&build.scratch);
    return (ok && !gt->notes.arena.failed) || be_fail_memory(error);
}

void be_ground_truth_free(be_ground_truth *gt) {
    be_notes_free(&gt->notes);
    be_arena_free(&gt->arena);
    *gt = (be_ground_truth){};
}
