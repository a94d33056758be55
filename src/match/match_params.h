/* The parameters of the matcher.
 *
 * A lane is one IoU threshold in one area range, and one bit of a word: all lanes are matched in parallel. */
#ifndef BE_MATCH_MATCH_PARAMS_H
#define BE_MATCH_MATCH_PARAMS_H

#include "geometry/box_overlap.h"
#include "model/eval_set.h"
#include "model/options.h"

#define BE_MAX_LANES 64

typedef struct be_match_params {
    be_overlap_rule overlap_rule;
    /* A prediction considers only its highest-overlap object, even if that is already matched, and an ignored
     * object matches any number of predictions. Otherwise it matches the best unmatched object, with ignored
     * objects last. */
    bool best_only;
    bool ties_to_earlier;   /* between objects of equal overlap */
    bool strict_thresholds; /* an overlap equal to a threshold does not meet it */
    bool any_class;

    /* Objects with any of these be_object_flag bits... */
    uint8_t crowd_flags;  /* are ignored regions that match every prediction inside them */
    uint8_t ignore_flags; /* are ignored, as is a prediction that matches one */
    uint8_t drop_flags;   /* are excluded */
    /* Those of `crowd_flags` whose crowds count as objects all the same. */
    uint8_t counted_flags;
    /* With best_only. A prediction that is no true positive goes to its highest-overlap crowd, whose first
     * prediction is a true positive if its score is above 0. Otherwise a counted crowd is always missed. */
    bool matches_crowds;

    /* LVIS: a class is evaluated only on images where it is annotated or negative, unmatched predictions are
     * ignored where it is not exhaustively annotated, and zero-area predictions are dropped. */
    bool federated;
    uint32_t max_dets;     /* per class and image, or BE_UNLIMITED_DETS */
    bool limits_per_image; /* max_dets applies to all classes together */

    const uint32_t *image_order; /* if set, replaces the order that breaks score ties between images */

    /* For analyses; either may be NULL. Rows marked true are excluded. */
    const bool *skip_objects, *skip_predictions;
    /* Optional output, one word for each object: the lanes in which a prediction matched it. */
    uint64_t *matched_lanes;
    bool log_pairs; /* fills be_match_store.log */

    double thresholds[BE_MAX_THRESHOLDS]; /* ascending, above 0 */
    be_area_range area_ranges[BE_MAX_AREA_RANGES];
    size_t threshold_count, area_range_count; /* their product is at most BE_MAX_LANES */
    unsigned operating_lane;
} be_match_params;

static inline unsigned be_get_lane(const be_match_params *params, size_t threshold, size_t range) {
    return (unsigned)(range * params->threshold_count + threshold);
}

/* Returns a bit for each area range that does not contain `area`. */
static inline unsigned be_mask_ranges_outside(const be_match_params *params, double area) {
    unsigned outside_mask = 0;
    for (size_t range = 0; range < params->area_range_count; range++)
        outside_mask |=
            (unsigned)((area < params->area_ranges[range].low) | (area > params->area_ranges[range].high))
            << range;
    return outside_mask;
}

static inline bool be_is_object_dropped(const be_match_params *params, const be_instances *objects,
                                        size_t row) {
    return (objects->flags[row] & params->drop_flags) || (params->skip_objects && params->skip_objects[row]);
}

/* Returns a bit for each area range in which the object at `row` is ignored. */
static inline unsigned be_mask_ignored_ranges(const be_match_params *params, const be_instances *objects,
                                              size_t row) {
    const uint8_t ignored_flags = (params->crowd_flags | params->ignore_flags) & ~params->counted_flags;
    const bool is_always_ignored =
        (objects->flags[row] & ignored_flags) || be_is_object_dropped(params, objects, row);
    return is_always_ignored ? (unsigned)be_mask_low_bits(params->area_range_count)
                             : be_mask_ranges_outside(params, objects->area[row]);
}

#endif
