/* The ground truth, prepared once and then immutable. Every model's join reads it, and their evaluation sets
 * borrow its arrays. It holds what does not depend on the predictions. */
#ifndef BE_JOIN_GROUND_TRUTH_H
#define BE_JOIN_GROUND_TRUTH_H

#include <math.h>

#include "join/fingerprint.h"
#include "model/options.h"

typedef struct be_object_counts {
    size_t ignored, zero_size, negative_size;
    size_t invalid_area; /* stated, but not usable */
} be_object_counts;

/* Start from {}. */
typedef struct be_ground_truth {
    const be_dataset *dataset;
    uint64_t fingerprint;

    /* The declared images and classes, in the order of be_eval_set. */
    be_image *images;
    be_class *classes;
    size_t image_count, class_count;
    uint32_t *class_lists;
    /* For each of the dataset's classes: its index in `classes` or BE_NONE, and whether it has objects. */
    uint32_t *class_map;
    bool *is_class_used;

    /* The objects on `images` by image, class and file order, with the file's coordinates. An undeclared
     * class is BE_NONE. Where the file states no area, `area` is that of xywh and BE_COMPUTED_AREA is set.
     */
    be_instances rows;
    be_span *spans;          /* of each image */
    be_object_counts counts; /* for the layout xywh */
    bool has_undeclared_classes;
    be_instances sampled_rows; /* for be_compute_box_statistics, evenly spread over the file */

    be_notes notes; /* about undeclared images and classes */
    be_arena arena;
} be_ground_truth;

/* Frees the dataset's columns, but keeps their count and shapes; with options->error_list, lint's image and
 * class columns too. The dataset must outlive the result, which the caller frees even after an error. */
[[nodiscard]] bool be_prepare_ground_truth(be_ground_truth *gt, be_dataset *dataset,
                                           const be_options *options, boxeval_error *error);
void be_ground_truth_free(be_ground_truth *gt);

/* Copies the LVIS class lists of `images` from `lists` into the arena, through `class_map`, and updates the
 * images' spans. NULL if memory runs out. */
uint32_t *be_map_class_lists(be_arena *arena, be_image *images, size_t image_count, const uint32_t *lists,
                             size_t list_length, const uint32_t *class_map);

static inline bool be_are_classes_ignored(const be_options *options) {
    return options->class_agnostic && !options->classes;
}

/* `area` is NaN if the file states none. */
static inline void be_update_object_counts(be_object_counts *counts, be_box box, double area, uint8_t flags) {
    if (flags & BE_REGION_COPY)
        return;
    counts->ignored += (flags & (BE_IGNORE | BE_CROWD)) == BE_IGNORE;
    if (BE_UNLIKELY(!(box.w > 0 && box.h > 0))) {
        counts->zero_size += box.w == 0 || box.h == 0;
        counts->negative_size += box.w < 0 || box.h < 0;
    }
    if (BE_UNLIKELY(!be_is_usable_area(area)))
        counts->invalid_area += !isnan(area) && area != box.w * box.h;
}

static inline void be_add_object_counts(be_object_counts *total, be_object_counts counts) {
    total->ignored += counts.ignored;
    total->zero_size += counts.zero_size;
    total->negative_size += counts.negative_size;
    total->invalid_area += counts.invalid_area;
}

#endif
