/* A bounded sample of both inputs, and its statistics under any box format. join/sample.c fills it. */
#ifndef BE_DETECT_SAMPLE_H
#define BE_DETECT_SAMPLE_H

#include "detect/statistics.h"
#include "detect/thresholds.h"
#include "model/eval_set.h"

typedef enum be_input_id : uint8_t {
    BE_INPUT_GT,
    BE_INPUT_PRED,
    BE_INPUT_COUNT,
} be_input_id;

typedef struct be_box_format {
    be_layout layout;
    bool score_first;
} be_box_format;

/* Covers all predictions, or one shard of them. */
typedef struct be_overlap_sample {
    const char *path;
    const be_image *images;
    size_t image_count;
    be_instances rows[BE_INPUT_COUNT]; /* borrowed; for be_compute_box_statistics */
    const uint32_t *image_map;         /* from the predictions' image indices to `images` */

    struct be_sampled_image {
        uint32_t image, object_count, prediction_count;
    } sampled_images[BE_OVERLAP_SAMPLE_SIZE];
    size_t sampled_image_count, object_count, prediction_count, pair_count;
    size_t findable_count; /* the sampled objects for which there are enough predictions */
    const be_instances *objects;
    uint32_t object_rows[BE_OVERLAP_SAMPLE_SIZE]; /* in `objects`, by sampled image */
    uint32_t *prediction_rows[2]; /* indexed by score_first; by sampled image, then descending score */
} be_overlap_sample;

/* `step * stride % count` visits each index once, and any first steps are spread evenly over 0..count. */
uint64_t be_get_sampling_stride(size_t count);
/* Appends an image that has objects and predictions, and chooses how many of each to sample. False if the
 * sample is full. */
bool be_add_sampled_image(be_overlap_sample *sample, uint32_t image, size_t object_count,
                          size_t prediction_count);

static inline size_t be_count_checked_shards(size_t shard_count) {
    return shard_count < 2 ? 0 : BE_MIN(shard_count, BE_MAX_CHECKED_SHARDS);
}

typedef struct be_box_statistics {
    size_t row_count;
    size_t large_count;      /* a value is too large for normalized coordinates */
    size_t fractional_count; /* a value is not an integer */
    size_t negative_count, zero_size_count;
    size_t out_of_bounds_count; /* includes negative_count */
    size_t offset_count;        /* x > width or y > height */
    double max_x, min_width;
    bool has_invalid_score; /* outside 0..1 */
} be_box_statistics;

be_box_statistics be_compute_box_statistics(const be_overlap_sample *sample, be_input_id input,
                                            be_box_format format);

/* The same for joined predictions, as fractions of their images. */
be_box_statistics be_compute_prediction_statistics(const be_eval_set *eval_set);

typedef struct be_overlap_statistics {
    struct be_sampled_match {
        uint32_t object;
        uint32_t prediction; /* the top-scoring one at BE_MATCH_IOU or above, or BE_NONE */
        double iou;          /* the maximum over the sampled predictions */
    } matches[BE_OVERLAP_SAMPLE_SIZE];
    size_t count, findable_count, close_count;
} be_overlap_statistics;

/* `formats` has one entry for each input. */
be_overlap_statistics be_compute_overlap_statistics(const be_overlap_sample *sample,
                                                    const be_box_format *formats);
/* The same, without matches in the sampled images for which `is_skipped` is set. */
be_overlap_statistics be_compute_partial_overlap(const be_overlap_sample *sample,
                                                 const be_box_format *formats, const bool *is_skipped);
/* False if the overlap can be measured and is at chance level. */
bool be_may_overlap(const be_overlap_sample *sample, const be_box_format *formats);

typedef struct be_overlap_comparison {
    size_t wins, losses, close_wins, exact_wins, findable_count;
} be_overlap_comparison;

be_overlap_comparison be_compare_overlap(const be_overlap_statistics *overlap,
                                         const be_overlap_statistics *alternative);

static inline bool be_exceeds_chance(const be_overlap_statistics *overlap) {
    return be_reaches_fraction(overlap->close_count, overlap->findable_count, BE_CHANCE_CLOSE_FRACTION);
}

static inline be_box be_convert_to_pixels(be_box values, be_layout layout, const be_image *image) {
    return be_has_image_size(image)
               ? be_convert_box(values, layout, image->width, image->height)
               : be_convert_box(values, layout, BE_NOMINAL_IMAGE_SIZE, BE_NOMINAL_IMAGE_SIZE);
}

static inline be_box be_get_row_values(const be_instances *instances, size_t row, bool score_first) {
    const be_box box = be_get_box(instances, row);
    return score_first ? (be_box){box.y, box.w, box.h, instances->score[row]} : box;
}

static inline double be_get_row_score(const be_instances *instances, size_t row, bool score_first) {
    return score_first ? instances->box[row].x : instances->score[row];
}

#endif
