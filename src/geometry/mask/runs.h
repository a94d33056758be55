/* A decoded mask. Pixels are numbered column by column, as in COCO's run-length encoding (RLE): the index of
 * a pixel is x * height + y. */
#ifndef BE_GEOMETRY_MASK_RUNS_H
#define BE_GEOMETRY_MASK_RUNS_H

#include <boxeval/common.h>

#include "base/limits.h"
#include "base/memory.h"
#include "base/runtime.h"
#include "model/box.h"

typedef struct be_mask_size {
    uint32_t height, width;
} be_mask_size;

/* Initialize with {}, or with {.isa = runtime.isa} for speed. Reusable: each function that fills it replaces
 * its content and keeps its memory. */
typedef struct be_runs {
    be_mask_size size;
    /* Strictly ascending pixel indices, of even `count`. Foreground run i is from transitions[2 * i] up to
     * but excluding transitions[2 * i + 1], and may span columns. */
    uint32_t *transitions;
    size_t count, capacity;
    be_isa isa;
    void *scratch; /* for the decoders */
    size_t scratch_size;
} be_runs;

/* The pixel count and the tight box, whose `right` and `bottom` are exclusive. All 0 for an empty mask. */
typedef struct be_mask_extent {
    uint32_t area, left, top, right, bottom;
} be_mask_extent;

typedef enum be_mask_operation : uint8_t {
    BE_MASK_UNION,
    BE_MASK_INTERSECTION,
} be_mask_operation;

/* Fails unless both sides are non-negative integers within the limits. */
[[nodiscard]] bool be_make_mask_size(double height, double width, be_mask_size *size, boxeval_error *error);

static inline uint32_t be_count_mask_pixels(be_mask_size size) {
    return size.height * size.width;
}

static inline bool be_is_same_mask_size(be_mask_size a, be_mask_size b) {
    return a.height == b.height && a.width == b.width;
}

static inline be_box be_get_tight_box(const be_mask_extent *extent) {
    return (be_box){extent->left, extent->top, extent->right - extent->left, extent->bottom - extent->top};
}

/* Appends a transition that is not below the last one; two equal ones cancel. Needs capacity for it. */
static inline void be_append_transition(be_runs *runs, uint32_t index) {
    if (runs->count && runs->transitions[runs->count - 1] == index)
        runs->count--;
    else
        runs->transitions[runs->count++] = index;
}

/* Returns `runs->scratch` with at least `size` bytes, which is not 0; NULL if memory runs out. */
static inline void *be_reserve_scratch(be_runs *runs, size_t size) {
    return size <= runs->scratch_size || be_reserve_more(&runs->scratch, &runs->scratch_size, size, 1)
               ? runs->scratch
               : NULL;
}

be_mask_extent be_compute_mask_extent(const be_runs *runs);
/* The number of pixels that are foreground in both masks, which have the same size. */
uint32_t be_count_intersection(const be_runs *a, const be_runs *b);

/* Writes the transitions of the result to `output`, which has capacity for those of both masks and overlaps
 * neither. Returns their count. */
size_t be_merge_transitions(const be_runs *a, const be_runs *b, be_mask_operation operation,
                            uint32_t *output);
/* `result` is neither `a` nor `b`, which have the same size. False if memory runs out. */
[[nodiscard]] bool be_merge_runs(be_runs *result, const be_runs *a, const be_runs *b,
                                 be_mask_operation operation);

void be_runs_free(be_runs *runs);

#endif
