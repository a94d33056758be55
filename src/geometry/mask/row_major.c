#include "geometry/mask/row_major.h"

#include <string.h>

#include "base/error.h"
#include "geometry/mask/bitmap_kernel.h"

static bool fail_run_limit(boxeval_error *error) {
    return be_fail(error, "the mask has more than %d runs, which is the limit; evaluate the image in tiles",
                   BE_MAX_MASK_RUNS);
}

/* A column has a transition wherever a pixel differs from the one above. Those pixels are the exclusive or of
 * the row-major runs and a copy that is shifted by one row, whose transitions this merges. */
typedef struct difference_cursor {
    const be_runs *transposed;
    size_t index, shifted_index;
} difference_cursor;

static uint64_t read_transition(difference_cursor *cursor) {
    const be_runs *runs = cursor->transposed;
    const uint64_t shifted = (uint64_t)runs->transitions[cursor->shifted_index] + runs->size.height;
    if (cursor->index < runs->count && runs->transitions[cursor->index] <= shifted)
        return runs->transitions[cursor->index++];
    cursor->shifted_index++;
    return shifted;
}

/* Increments a column's offset for each of its transitions, and stores them there unless `runs` is NULL.
 * Returns their count, or stops once that exceeds BE_MAX_MASK_RUNS. */
static uint64_t scatter_transitions(be_runs *runs, const be_runs *transposed, uint32_t origin,
                                    uint32_t *column_offsets) {
    const uint32_t width = transposed->size.height;
    uint64_t count = 0;
    for (difference_cursor cursor = {.transposed = transposed}; cursor.shifted_index < transposed->count;) {
        const uint64_t start = read_transition(&cursor), end = read_transition(&cursor);
        if ((count += end - start) > BE_MAX_MASK_RUNS)
            break;
        uint32_t x = (uint32_t)(start % width), y = (uint32_t)(start / width);
        for (uint64_t pixel = start; pixel < end; pixel++) {
            const uint32_t offset = column_offsets[x]++;
            if (runs)
                runs->transitions[offset] = origin + x * runs->size.height + y;
            if (++x == width) {
                x = 0;
                y++;
            }
        }
    }
    return count;
}

bool be_transpose_runs(be_runs *runs, be_mask_size size, const be_runs *transposed, uint32_t left,
                       uint32_t top, boxeval_error *error) {
    runs->size = size;
    runs->count = 0;
    if (!transposed->count)
        return true;
    const uint32_t width = transposed->size.height;
    uint32_t *column_offsets = be_alloc_zero(width + 1, sizeof *column_offsets);
    if (!column_offsets)
        return be_fail_memory(error);
    const uint64_t count = scatter_transitions(NULL, transposed, 0, column_offsets + 1);
    const bool ok = (count <= BE_MAX_MASK_RUNS || fail_run_limit(error)) &&
                    (BE_RESERVE(runs->transitions, runs->capacity, count) || be_fail_memory(error));
    if (ok) {
        for (uint32_t x = 0; x < width; x++)
            column_offsets[x + 1] += column_offsets[x];
        scatter_transitions(runs, transposed, left * size.height + top, column_offsets);
        for (size_t i = 0; i < count; i++) /* joins the runs that span columns */
            be_append_transition(runs, runs->transitions[i]);
    }
    free(column_offsets);
    return ok;
}

/* Pixels per call of the kernel, which bounds the capacity that the runs need in advance. */
constexpr uint32_t SCAN_LENGTH = 8 << 10;

static bool encode_columns(be_runs *runs, const be_mask_bitmap *bitmap, boxeval_error *error) {
    const uint32_t pixel_count = be_count_mask_pixels(bitmap->size);
    const ptrdiff_t stride = bitmap->row_stride;
    /* Columns that are adjacent in memory are scanned as one. */
    const uint32_t height =
        bitmap->column_stride == stride * bitmap->size.height ? pixel_count : bitmap->size.height;
    runs->size = bitmap->size;
    runs->count = 0;
    for (uint32_t index = 0, length; index < pixel_count; index += length) {
        length = BE_MIN(height - index % height, SCAN_LENGTH);
        /* Most masks have fewer than `length` transitions, and then the block never moves. */
        if (!BE_RESERVE(runs->transitions, runs->capacity, BE_MAX(runs->count, length) + length + 1))
            return be_fail_memory(error);
        BE_CHOOSE_KERNEL(be_scan_pixels, runs->isa)(
            runs, bitmap->pixels + index / height * bitmap->column_stride + index % height * stride, stride,
            index, length);
        if (runs->count > BE_MAX_MASK_RUNS)
            return fail_run_limit(error);
    }
    if (runs->count % 2)
        be_append_transition(runs, pixel_count);
    return true;
}

bool be_encode_bitmap(be_runs *runs, const be_mask_bitmap *bitmap, be_runs *scratch, boxeval_error *error) {
    if (bitmap->column_stride != 1)
        return encode_columns(runs, bitmap, error);
    const be_mask_bitmap transposed = {
        bitmap->pixels, {bitmap->size.width, bitmap->size.height}, bitmap->column_stride, bitmap->row_stride};
    scratch->isa = runs->isa;
    return encode_columns(scratch, &transposed, error) &&
           be_transpose_runs(runs, bitmap->size, scratch, 0, 0, error);
}

void be_decode_bitmap(const be_runs *runs, uint8_t *pixels) {
    memset(pixels, 0, be_count_mask_pixels(runs->size));
    for (size_t i = 0; i < runs->count; i += 2)
        memset(pixels + runs->transitions[i], 1, runs->transitions[i + 1] - runs->transitions[i]);
}
