/* The steps of matching one image, for the matching kernels. Their loops work on local copies, because the
 * compiler must assume that stores alias the originals. */
#ifndef BE_MATCH_IMAGE_MATCHER_H
#define BE_MATCH_IMAGE_MATCHER_H

#include "match/matcher.h"

typedef struct be_image_matcher {
    be_matcher *matcher;
    be_match_worker *worker; /* holds the image's state */
    const be_match_params *params;
    const be_eval_set *eval_set;
    be_span objects, predictions; /* without the excluded predictions at the end, once they are ranked */
    bool has_special_objects;     /* a crowd or a dropped object */
} be_image_matcher;

/* Sets the worker's state for the image at `index`, counts its instances and excludes predictions. The
 * functions here that return a bool return false if allocation fails. */
[[nodiscard]] bool BE_KERNEL(be_prepare_image)(be_image_matcher *image, size_t index);

/* Starts a batch, and gives each of its predictions the shared unmatched result of its area. */
void BE_KERNEL(be_select_predictions)(const be_image_matcher *image, be_pair_batch *restrict batch,
                                      be_span rows);

/* Appends to `list` the candidates of one or more of the remaining predictions of `batch`. Every prediction
 * before `pending_row` must have been assigned. */
[[nodiscard]] bool BE_KERNEL(be_find_candidates)(const be_image_matcher *image, be_pair_batch *batch,
                                                 be_candidate_list *list, uint32_t pending_row);

/* Adds to `*pair_count` the number of objects near the prediction at `row`. */
[[nodiscard]] bool BE_KERNEL(be_count_near_objects)(const be_image_matcher *image, uint32_t row,
                                                    size_t *pair_count);

/* be_mask_ranges_outside for BE_VECTOR_FLOATS `areas`. */
BE_INLINE void be_mask_areas_outside(const be_match_params *params, const double *areas, uint32_t *masks) {
    const be_doubles low_areas = (be_doubles)be_load_ints(areas),
                     high_areas = (be_doubles)be_load_ints(areas + BE_VECTOR_DOUBLES);
    be_longs low_masks = {}, high_masks = {};
    for (size_t range = 0; range < params->area_range_count; range++) {
        const be_area_range limits = params->area_ranges[range];
        low_masks |= (INT64_C(1) << range) & (be_longs)((low_areas < limits.low) | (low_areas > limits.high));
        high_masks |=
            (INT64_C(1) << range) & (be_longs)((high_areas < limits.low) | (high_areas > limits.high));
    }
    const be_half_ints halves[2] = {__builtin_convertvector(low_masks, be_half_ints),
                                    __builtin_convertvector(high_masks, be_half_ints)};
    memcpy(masks, &halves[0], sizeof halves[0]);
    memcpy(masks + BE_VECTOR_DOUBLES, &halves[1], sizeof halves[1]);
}

#endif
