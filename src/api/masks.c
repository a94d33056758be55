#include <boxeval/masks.h>

#include <math.h>
#include <string.h>

#include "api/options.h"
#include "base/error.h"
#include "base/parallel.h"
#include "geometry/mask/memory_mask.h"
#include "geometry/mask/rle.h"
#include "geometry/mask/row_major.h"

constexpr size_t PIXELS_PER_THREAD = 2 << 20; /* take longer than starting a thread */
constexpr size_t GROUPS_PER_TASK = 256;

/* `name` is the caller's word for an element of `masks`. */
static bool read_mask(be_mask_reader *reader, const boxeval_mask *masks, size_t index, const char *name,
                      boxeval_error *error) {
    return (be_check_mask_fields(&masks[index], error) && be_read_mask_runs(reader, &masks[index], error)) ||
           be_fail_at(error, "%s %zu", name, index);
}

static bool check_sizes(const boxeval_mask *masks, size_t count, const char *name, const boxeval_mask *first,
                        boxeval_error *error) {
    for (size_t i = 0; i < count; i++)
        if (masks[i].height != first->height || masks[i].width != first->width)
            return be_fail(error,
                           "%s %zu has size [%zu, %zu], but the first mask has [%zu, %zu]; encode every mask "
                           "at the size of the original image",
                           name, i, masks[i].height, masks[i].width, first->height, first->width);
    return true;
}

static bool append_rle(be_string_buffer *text, be_runs *runs, const char *suffix, boxeval_error *error) {
    char *string = be_reserve_scratch(runs, BE_RLE_MAX_GROUPS * (runs->count + 1));
    if (string) {
        be_string_append_bytes(text, string, be_encode_rle_string(runs, string));
        be_string_append(text, suffix);
    }
    return (string && !text->failed) || be_fail_memory(error);
}

/* Appends `mask`, which `runs` has been read from. Like pycocotools, this keeps an RLE's runs of length 0. */
static bool append_mask(be_string_buffer *text, be_runs *runs, const boxeval_mask *mask, const char *suffix,
                        boxeval_error *error) {
    if (mask->format == BOXEVAL_MASK_COMPRESSED_RLE && mask->length) {
        be_string_append_bytes(text, mask->data, mask->length);
        be_string_append(text, suffix);
        return !text->failed || be_fail_memory(error);
    }
    if (mask->format == BOXEVAL_MASK_RUNS) {
        if (!BE_RESERVE(runs->transitions, runs->capacity, mask->length))
            return be_fail_memory(error);
        const uint32_t *lengths = mask->data;
        for (runs->count = 0; runs->count < mask->length; runs->count++)
            runs->transitions[runs->count] =
                lengths[runs->count] + (runs->count ? runs->transitions[runs->count - 1] : 0);
    }
    return append_rle(text, runs, suffix, error);
}

typedef struct batch_chunk {
    be_string_buffer text;
    boxeval_error error;
} batch_chunk;

/* Masks to convert to `pixels`, or to text if that is NULL. Each thread converts one chunk. */
typedef struct mask_batch {
    const boxeval_mask *masks;
    size_t count;
    uint8_t *pixels;
    be_isa isa;
    unsigned chunk_count;
    batch_chunk *chunks;
} mask_batch;

static bool convert_chunk(void *context, size_t index, unsigned) {
    const mask_batch *batch = context;
    batch_chunk *chunk = &batch->chunks[index];
    be_mask_reader reader = {.runs.isa = batch->isa};
    const size_t end = be_get_chunk_start(batch->count, batch->chunk_count, index + 1);
    bool ok = true;
    for (size_t i = be_get_chunk_start(batch->count, batch->chunk_count, index); ok && i < end; i++) {
        ok =
            read_mask(&reader, batch->masks, i, "mask", &chunk->error) &&
            (batch->pixels || append_mask(&chunk->text, &reader.runs, &batch->masks[i], "\n", &chunk->error));
        if (ok && batch->pixels)
            be_decode_bitmap(&reader.runs, batch->pixels + i * be_count_mask_pixels(reader.runs.size));
    }
    be_mask_reader_free(&reader);
    return ok;
}

static unsigned count_chunks(const mask_batch *batch, const boxeval_options *options) {
    size_t pixel_count = 0;
    for (const boxeval_mask *mask = batch->masks; mask < batch->masks + batch->count; mask++)
        pixel_count += batch->pixels || mask->format == BOXEVAL_MASK_BITMAP ? mask->height * mask->width : 0;
    const size_t max_count = BE_MIN(pixel_count / PIXELS_PER_THREAD, batch->count);
    if (max_count < 2) /* counting the cores takes system calls */
        return 1;
    const unsigned threads = options ? options->core.runtime.threads : be_get_default_runtime().threads;
    return (unsigned)BE_MIN(max_count, threads);
}

/* Appends the text of every chunk to `text`. */
static bool convert_batch(mask_batch *batch, const boxeval_options *options, be_string_buffer *text,
                          boxeval_error *error) {
    batch->isa = options ? options->core.runtime.isa : be_detect_isa();
    batch->chunk_count = count_chunks(batch, options);
    if (!(batch->chunks = be_alloc_zero(batch->chunk_count, sizeof *batch->chunks)))
        return be_fail_memory(error);
    (void)be_parallel_for(batch->chunk_count, batch->chunk_count, convert_chunk, batch);
    bool ok = true;
    for (batch_chunk *chunk = batch->chunks; chunk < batch->chunks + batch->chunk_count; chunk++) {
        if (ok && chunk->error.status != BOXEVAL_OK) {
            *error = chunk->error;
            ok = false;
        }
        if (ok && chunk->text.length)
            be_string_append_bytes(text, chunk->text.bytes, chunk->text.length);
        be_string_free(&chunk->text);
    }
    free(batch->chunks);
    return ok;
}

char *boxeval_encode_masks(const boxeval_mask *masks, size_t count, const boxeval_options *options,
                           boxeval_error *error) {
    be_string_buffer text = {};
    if (!count || convert_batch(&(mask_batch){.masks = masks, .count = count}, options, &text, error))
        return be_string_release(&text, error);
    be_string_free(&text);
    return NULL;
}

bool boxeval_decode_masks(const boxeval_mask *masks, size_t count, uint8_t *pixels,
                          const boxeval_options *options, boxeval_error *error) {
    if (!pixels && count)
        return be_fail_usage(error, "`pixels` is NULL; pass a buffer of count * height * width bytes");
    return !count || (check_sizes(masks, count, "mask", masks, error) &&
                      convert_batch(&(mask_batch){.masks = masks, .count = count, .pixels = pixels}, options,
                                    NULL, error));
}

bool boxeval_measure_masks(const boxeval_mask *masks, size_t count, uint32_t *areas, double *boxes,
                           boxeval_error *error) {
    be_mask_reader reader = {.runs.isa = be_detect_isa()};
    size_t i = 0;
    for (; i < count && read_mask(&reader, masks, i, "mask", error); i++) {
        const be_mask_extent extent = be_compute_mask_extent(&reader.runs);
        const be_box box = be_get_tight_box(&extent);
        if (areas)
            areas[i] = extent.area;
        if (boxes)
            memcpy(boxes + 4 * i, &box, sizeof box);
    }
    be_mask_reader_free(&reader);
    return i == count;
}

static void swap_runs(be_runs *a, be_runs *b) {
    const be_runs previous_a = *a;
    *a = *b;
    *b = previous_a;
}

/* Merges by halves, so that n masks take log n passes. */
static bool merge_range(be_runs *result, be_mask_reader *reader, const boxeval_mask *masks, size_t first,
                        size_t end, be_mask_operation operation, boxeval_error *error) {
    if (end - first == 1) {
        const bool ok = read_mask(reader, masks, first, "mask", error);
        swap_runs(result, &reader->runs);
        return ok;
    }
    const size_t middle = first + (end - first) / 2;
    be_runs left = {.isa = result->isa}, right = left;
    const bool ok = merge_range(&left, reader, masks, first, middle, operation, error) &&
                    merge_range(&right, reader, masks, middle, end, operation, error) &&
                    (be_merge_runs(result, &left, &right, operation) || be_fail_memory(error));
    be_runs_free(&left);
    be_runs_free(&right);
    return ok;
}

char *boxeval_merge_masks(const boxeval_mask *masks, size_t count, bool intersect, boxeval_error *error) {
    be_runs result = {.isa = be_detect_isa()};
    be_mask_reader reader = {.runs = result};
    be_string_buffer text = {};
    const bool ok =
        (count || be_fail_usage(error, "the list of masks is empty; merging needs 1 or more")) &&
        check_sizes(masks, count, "mask", masks, error) &&
        merge_range(&result, &reader, masks, 0, count, intersect ? BE_MASK_INTERSECTION : BE_MASK_UNION,
                    error) &&
        (count == 1 ? append_mask(&text, &result, masks, "", error) : append_rle(&text, &result, "", error));
    be_mask_reader_free(&reader);
    be_runs_free(&result);
    if (ok)
        return be_string_release(&text, error);
    be_string_free(&text);
    return NULL;
}

typedef struct measured_mask {
    be_runs runs;
    be_mask_extent extent;
} measured_mask;

static double divide_intersection(double intersection, double prediction_area, double object_area,
                                  bool is_crowd) {
    return intersection / (is_crowd ? prediction_area : prediction_area + object_area - intersection);
}

static double compute_mask_iou(const be_runs *prediction, const be_mask_extent *extent,
                               const measured_mask *object, bool is_crowd) {
    const be_mask_extent *other = &object->extent;
    if ((extent->left >= other->right) | (other->left >= extent->right) | (extent->top >= other->bottom) |
        (other->top >= extent->bottom))
        return 0;
    return divide_intersection(be_count_intersection(prediction, &object->runs), extent->area, other->area,
                               is_crowd);
}

bool boxeval_compute_mask_ious(const boxeval_mask *predictions, size_t prediction_count,
                               const boxeval_mask *objects, size_t object_count, const uint8_t *crowd,
                               double *ious, boxeval_error *error) {
    if (!prediction_count || !object_count)
        return true;
    if (!check_sizes(predictions, prediction_count, "prediction", predictions, error) ||
        !check_sizes(objects, object_count, "object", predictions, error))
        return false;
    measured_mask *decoded = be_alloc_zero(object_count, sizeof *decoded);
    if (!decoded)
        return be_fail_memory(error);
    be_mask_reader reader = {.runs.isa = be_detect_isa()};
    bool ok = true;
    for (size_t o = 0; o < object_count; o++) {
        if (!(ok = read_mask(&reader, objects, o, "object", error)))
            break;
        decoded[o] = (measured_mask){{.isa = reader.runs.isa}, be_compute_mask_extent(&reader.runs)};
        swap_runs(&decoded[o].runs, &reader.runs);
    }
    for (size_t p = 0; ok && p < prediction_count; p++) {
        if (!(ok = read_mask(&reader, predictions, p, "prediction", error)))
            break;
        const be_mask_extent extent = be_compute_mask_extent(&reader.runs);
        for (size_t o = 0; o < object_count; o++)
            ious[o * prediction_count + p] =
                compute_mask_iou(&reader.runs, &extent, &decoded[o], crowd && crowd[o]);
    }
    for (size_t o = 0; o < object_count; o++)
        be_runs_free(&decoded[o].runs);
    free(decoded);
    be_mask_reader_free(&reader);
    return ok;
}

/* Consecutive groups, for one task. */
typedef struct group_chunk {
    const boxeval_mask *predictions, *objects;
    const boxeval_mask_group *groups;
    size_t first_group, end_group;
    const uint8_t *crowd;
    double *ious;
    const be_runtime *runtime;
    boxeval_error error;
} group_chunk;

static void advance_group(group_chunk *chunk) {
    const boxeval_mask_group group = chunk->groups[chunk->first_group++];
    chunk->predictions += group.prediction_count;
    chunk->objects += group.object_count;
    chunk->crowd = chunk->crowd ? chunk->crowd + group.object_count : NULL;
    chunk->ious += group.prediction_count * group.object_count;
}

static bool compute_chunk_ious(void *context, size_t index, unsigned) {
    group_chunk *chunk = (group_chunk *)context + index;
    for (; chunk->first_group < chunk->end_group; advance_group(chunk)) {
        const boxeval_mask_group group = chunk->groups[chunk->first_group];
        if (!be_check_not_canceled(chunk->runtime, &chunk->error))
            return false;
        if (!boxeval_compute_mask_ious(chunk->predictions, group.prediction_count, chunk->objects,
                                       group.object_count, chunk->crowd, chunk->ious, &chunk->error))
            return be_fail_at(&chunk->error, "group %zu", chunk->first_group);
    }
    return true;
}

bool boxeval_compute_grouped_mask_ious(const boxeval_mask *predictions, const boxeval_mask *objects,
                                       const boxeval_mask_group *groups, size_t group_count,
                                       const uint8_t *crowd, double *ious, const boxeval_options *options,
                                       boxeval_error *error) {
    const be_runtime runtime = options ? options->core.runtime : be_get_default_runtime();
    const size_t chunk_count = group_count / GROUPS_PER_TASK + 1;
    group_chunk *chunks = be_alloc(chunk_count, sizeof *chunks);
    if (!chunks)
        return be_fail_memory(error);
    group_chunk next = {predictions, objects, groups, .crowd = crowd, .ious = ious, .runtime = &runtime};
    for (size_t i = 0; i < chunk_count; i++) {
        next.end_group = be_get_chunk_start(group_count, chunk_count, i + 1);
        for (chunks[i] = next; next.first_group < next.end_group;)
            advance_group(&next);
    }
    const bool ok = be_parallel_for((unsigned)BE_MIN(runtime.threads, chunk_count), chunk_count,
                                    compute_chunk_ious, chunks);
    for (size_t i = chunk_count; i-- > 0;)
        if (chunks[i].error.status != BOXEVAL_OK)
            *error = chunks[i].error;
    free(chunks);
    return ok;
}

static be_box load_box(const double *numbers) {
    return (be_box){numbers[0], numbers[1], numbers[2], numbers[3]};
}

void boxeval_compute_box_ious(const double *predictions, size_t prediction_count, const double *objects,
                              size_t object_count, const uint8_t *crowd, double *ious) {
    for (size_t o = 0; o < object_count; o++) {
        const be_box b = load_box(objects + 4 * o);
        for (size_t p = 0; p < prediction_count; p++) {
            const be_box a = load_box(predictions + 4 * p);
            const double intersection = be_compute_intersection(&a, &b);
            const bool overlaps = intersection > 0 && !isnan(a.x + a.y + a.w + a.h + b.x + b.y + b.w + b.h);
            *ious++ =
                overlaps ? divide_intersection(intersection, a.w * a.h, b.w * b.h, crowd && crowd[o]) : 0;
        }
    }
}
