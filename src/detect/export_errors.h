/* Errors of the tool that exported the predictions, which show in a finished evaluation set. */
#ifndef BE_DETECT_EXPORT_ERRORS_H
#define BE_DETECT_EXPORT_ERRORS_H

#include "detect/sample.h"

typedef struct be_prediction_sample {
    struct be_sampled_prediction {
        uint32_t row;
        double iou; /* the maximum over the objects of its image */
    } items[BE_PREDICTION_SAMPLE_SIZE];
    size_t count;
} be_prediction_sample;

/* Samples the top-scoring predictions of images with objects; with `by_class`, of those objects' classes. */
void be_sample_top_predictions(const be_eval_set *eval_set, bool by_class, be_prediction_sample *sample);

/* The object whose box has the highest IoU. `row` is undefined if `iou` is 0. */
typedef struct be_best_object {
    double iou;
    uint32_t row;
} be_best_object;

be_best_object be_find_best_object(const be_eval_set *eval_set, size_t image, const be_box *box);

/* `count` of `sample_count` checked rows have an error. */
typedef struct be_sample_finding {
    size_t count, sample_count;
} be_sample_finding;

/* Whether one of `types` reads shapes of this `kind`. */
bool be_evaluates_shapes(const be_iou_types *types, be_shape_kind kind);

typedef struct be_missing_overlap {
    enum : uint8_t {
        BE_OVERLAP_NORMAL,
        BE_OVERLAP_RESIZED, /* the boxes are in the coordinates of a network's input */
        BE_OVERLAP_MISSING,
    } kind;
    size_t match_count, sample_count; /* for BE_OVERLAP_RESIZED, the matches that undoing the resize gains */
} be_missing_overlap;

static inline bool be_are_resize_wins_decisive(size_t wins, size_t losses, size_t sample_count) {
    return wins >= BE_MIN_RESIZE_WINS && wins >= BE_DECISIVE_FACTOR * losses &&
           be_reaches_fraction(wins, sample_count, BE_RESIZE_WIN_FRACTION);
}

be_missing_overlap be_detect_missing_overlap(const be_eval_set *eval_set);

/* The estimated number of labels with score 1 among a model's own predictions, as in YOLO's hybrid output; 0
 * if that is not the case. A perfect detector has the copies, but no other predictions. */
size_t be_detect_copied_labels(const be_eval_set *eval_set);

typedef struct be_score_findings {
    bool has_ties, is_truncated; /* truncated: the exporter applied a confidence threshold */
    size_t distinct_count, sample_count;
} be_score_findings;

/* `min_score_option` is NaN if --min-score is not given. */
be_score_findings be_detect_score_errors(const be_instances *predictions, double min_score,
                                         double min_score_option);

/* Both count images with objects. */
static inline bool be_has_low_coverage(size_t predicted_count, size_t image_count) {
    return !be_exceeds_fraction(predicted_count, image_count, BE_LOW_COVERAGE_FRACTION);
}

#endif
