/* The steps of pycocotools' COCOeval, for a binding that has to expose its per-image state. Rows are scored
 * as given: nothing is detected, and no value is rejected. Use boxeval_evaluate for anything else. */
#ifndef BOXEVAL_COCO_BATCH_H
#define BOXEVAL_COCO_BATCH_H

#include <boxeval/curves.h>

/* COCOeval's `params`. `thresholds`, `recalls` and `max_dets` ascend. */
typedef struct boxeval_coco_params {
    size_t threshold_count, range_count, recall_count, max_dets_count;
    const double *thresholds;
    const double *ranges; /* the lowest and the highest area of each */
    const double *recalls;
    const uint32_t *max_dets;
} boxeval_coco_params;

/* Objects or predictions. Equal scores are ordered by image index, then by row; a NaN score is the lowest. */
typedef struct boxeval_coco_rows {
    size_t count;
    const int64_t *images, *classes; /* indices; a negative one excludes the row */
    const double *boxes; /* x, y, width and height; a non-finite or negative-size box overlaps nothing */
    const double *areas;
    const double *scores;          /* of predictions */
    const uint8_t *crowd, *ignore; /* of objects; non-zero is true */
} boxeval_coco_rows;

typedef struct boxeval_coco_batch {
    size_t image_count, class_count;
    boxeval_coco_rows objects, predictions;
    /* If `overlaps` is set, it replaces `boxes`: the overlap of each pair of rows, grouped by prediction. An
     * unlisted pair has 0. */
    size_t pair_count;
    const int64_t *pair_predictions, *pair_objects;
    const double *overlaps;
} boxeval_coco_batch;

/* Buffers of the caller, for the contents of `evalImgs`. */
typedef struct boxeval_coco_matches {
    int64_t *ranks; /* [prediction]: its index by score in its image and class; -1 if it is not matched */
    int64_t *matched_objects;     /* [range][threshold][prediction]: a row, or -1 */
    int64_t *matched_predictions; /* [range][threshold][object]: a row, or -1 */
    uint8_t *ignored_predictions; /* [range][threshold][prediction] */
    uint8_t *ignored_objects;     /* [range][object] */
} boxeval_coco_matches;

/* Matches up to the last of `max_dets` predictions in each image and class, and fills `matches`. */
BOXEVAL_API bool boxeval_match_coco_batch(const boxeval_coco_batch *batch, const boxeval_coco_params *params,
                                          const boxeval_coco_matches *matches, boxeval_error *error);

/* Matches and accumulates. Of `options`, which may be NULL, only the running options apply. */
BOXEVAL_API boxeval_coco_arrays *boxeval_evaluate_coco_batch(const boxeval_coco_batch *batch,
                                                             const boxeval_coco_params *params,
                                                             const boxeval_options *options,
                                                             boxeval_error *error);

/* Accumulates existing matches of one area range. `is_matched` and `is_ignored` are [threshold][prediction].
 * Neither `ranges` nor any box, area or overlap is read. */
BOXEVAL_API boxeval_coco_arrays *
boxeval_accumulate_coco_matches(const boxeval_coco_batch *batch, const boxeval_coco_params *params,
                                const uint8_t *is_matched, const uint8_t *is_ignored, boxeval_error *error);

/* Writes the OKS of each pair of `batch`, in any order, to `similarities`. Also reads the counts, and the
 * boxes and areas of the objects. Each row has x, y and a visibility for each of the `keypoint_count`
 * `sigmas`. */
BOXEVAL_API bool boxeval_compute_coco_oks(const boxeval_coco_batch *batch, const double *object_keypoints,
                                          const double *predicted_keypoints, const double *sigmas,
                                          size_t keypoint_count, double *similarities, boxeval_error *error);

/* boxeval_get_summary_metric for the protocol "coco" and `iou_type`, without an evaluation. */
BOXEVAL_API bool boxeval_get_coco_metric(const char *iou_type, size_t index, boxeval_summary_metric *metric);
/* The mean of the `values` above -1, in NumPy's order of summation, or NaN. Overwrites `values`. */
BOXEVAL_API double boxeval_compute_coco_mean(double *values, size_t count);

#endif
