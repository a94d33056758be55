#include "geometry/mask/runs.h"

#include "base/error.h"
#include "geometry/mask/runs_kernel.h"

bool be_make_mask_size(double height, double width, be_mask_size *size, boxeval_error *error) {
    if (height > BE_MAX_MASK_SIDE || width > BE_MAX_MASK_SIDE || height * width > BE_MAX_MASK_PIXELS)
        return be_fail(error,
                       "the mask size is [%.15g, %.15g] (height, width), and the limits are %d pixels on a "
                       "side and %u in total; evaluate the image in tiles",
                       height, width, BE_MAX_MASK_SIDE, BE_MAX_MASK_PIXELS);
    if (!(height >= 0 && width >= 0) || height != (uint32_t)height || width != (uint32_t)width)
        return be_fail(error, "the mask size is [%.15g, %.15g] (height, width); write two positive integers",
                       height, width);
    *size = (be_mask_size){(uint32_t)height, (uint32_t)width};
    return true;
}

be_mask_extent be_compute_mask_extent(const be_runs *runs) {
    return BE_CHOOSE_KERNEL(be_measure_runs, runs->isa)(runs);
}

uint32_t be_count_intersection(const be_runs *a, const be_runs *b) {
    return BE_CHOOSE_KERNEL(be_intersect_runs, a->isa)(a, b);
}

size_t be_merge_transitions(const be_runs *a, const be_runs *b, be_mask_operation operation,
                            uint32_t *output) {
    size_t count = 0;
    /* The parity of each offset is the value of its mask's current pixel. */
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        const uint64_t a_next = i < a->count ? a->transitions[i] : UINT64_MAX,
                       b_next = j < b->count ? b->transitions[j] : UINT64_MAX;
        i += a_next <= b_next;
        j += b_next <= a_next;
        if (((operation == BE_MASK_UNION ? i | j : i & j) ^ count) & 1)
            output[count++] = (uint32_t)BE_MIN(a_next, b_next);
    }
    return count;
}

bool be_merge_runs(be_runs *result, const be_runs *a, const be_runs *b, be_mask_operation operation) {
    if (!BE_RESERVE(result->transitions, result->capacity, a->count + b->count))
        return false;
    result->size = a->size;
    result->count = be_merge_transitions(a, b, operation, result->transitions);
    return true;
}

void be_runs_free(be_runs *runs) {
    free(runs->transitions);
    free(runs->scratch);
    *runs = (be_runs){.isa = runs->isa};
}
