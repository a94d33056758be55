/* An evaluation's curves as arrays. Both kinds are computed on request; free them before the evaluation. */
#ifndef BOXEVAL_CURVES_H
#define BOXEVAL_CURVES_H

#include <boxeval/evaluation.h>

/* What the plots show, at the operating IoU. There is one row for each class that has objects, then one for
 * the class mean. NaN marks an undefined point: precision above a class's highest score. */
typedef struct boxeval_curves {
    size_t class_count; /* rows before the mean */
    size_t points;      /* in each row and on each axis */
    const char **names; /* of the classes */
    double *ap;         /* for each row, at `iou` */
    double iou;

    double *confidence;              /* ascending; 0 to 1 unless scores are outside that range */
    double *precision, *recall, *f1; /* [row * points + i], at confidence[i] */
    double *recall_axis;             /* ascending, 0 to 1 */
    double *precision_at_recall;     /* [row * points + i], at recall_axis[i]; non-increasing */

    /* The operating point and the class means there. The confidence is NaN if there are no predictions. */
    struct {
        double confidence, precision, recall, f1;
    } operating;
} boxeval_curves;

BOXEVAL_API boxeval_curves *boxeval_curves_new(const boxeval_evaluation *evaluation, boxeval_error *error);
BOXEVAL_API void boxeval_curves_free(boxeval_curves *curves);

/* boxeval_evaluate with AP as the mean over these ascending recalls, like pycocotools' recThrs. NULL
 * means the protocol's own. Otherwise the result is only for its metrics and arrays; do not compare it with
 * others. */
BOXEVAL_API boxeval_evaluation *boxeval_evaluate_at_recalls(const boxeval_data *data,
                                                            const boxeval_options *options,
                                                            const double *recalls, size_t count,
                                                            boxeval_error *error);

/* The arrays of pycocotools' COCOeval.eval, in row-major order and with -1 for undefined. Thresholds and
 * max_dets values ascend; the latter are those of "max-dets" if it was set. `ranges` counts the area ranges,
 * and `caps` the max_dets values. Under a protocol whose AP is not a mean over recall points there is one
 * point, which contains AP. */
typedef struct boxeval_coco_arrays {
    size_t thresholds, points, classes, ranges, caps;
    double *precision, *scores; /* [threshold][point][class][area range][max_dets] */
    double *recall;             /* [threshold][class][area range][max_dets] */
} boxeval_coco_arrays;

BOXEVAL_API boxeval_coco_arrays *boxeval_coco_arrays_new(const boxeval_evaluation *evaluation,
                                                         boxeval_error *error);
BOXEVAL_API void boxeval_coco_arrays_free(boxeval_coco_arrays *arrays);

/* One AP or AR metric of the protocol's list, which under "coco" is that of pycocotools' COCOeval.stats. */
typedef struct boxeval_summary_metric {
    const char *name;                /* as boxeval_metric takes it */
    const char *title, *short_title; /* such as "Average Recall" and "AR" */
    const char *area_range;          /* such as "all" or "small" */
    double iou;                      /* 0 for the mean over all IoU thresholds */
    size_t max_dets;                 /* 0 for the evaluation's own limit */
} boxeval_summary_metric;

/* False if `index` is out of range. */
BOXEVAL_API bool boxeval_get_summary_metric(const boxeval_evaluation *evaluation, size_t index,
                                            boxeval_summary_metric *metric);
/* The value of that metric with `max_dets` instead of its own field. NaN if it is undefined, or if the
 * evaluation does not report it at that limit. */
BOXEVAL_API double boxeval_get_summary_value(const boxeval_evaluation *evaluation, size_t index,
                                             size_t max_dets);

#endif
