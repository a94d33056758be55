/* The definitions of the public handles. */
#ifndef BE_API_HANDLES_H
#define BE_API_HANDLES_H

#include <boxeval/boxeval.h>

#include "api/options.h"
#include "join/ground_truth.h"
#include "report/compare/comparison.h"

struct boxeval_data {
    boxeval_options *options;
    const be_dataset *ground_truth;     /* own_ground_truth, or that of `first` */
    const boxeval_data *first;          /* the argument of boxeval_load_beside, or NULL */
    const be_ground_truth *prepared_gt; /* own_prepared_gt, or that of `first` */
    be_ground_truth own_prepared_gt;
    be_dataset own_ground_truth, predictions;
    be_eval_set eval_set;
    be_arena paths;
    unsigned probed_shapes; /* a bit for each kind that the start of the predictions has */
};

struct boxeval_evaluation {
    const boxeval_data *data;
    boxeval_data *owned_data; /* `data`, or NULL */
    boxeval_options *options;
    be_evaluation core;
    be_notes notes;
    be_protocol_comparison protocol_comparison;
    be_bootstrap intervals;
    be_slices slices;
    be_report report;
    /* Of the primary IoU type: the evaluations of the others, which borrow its `options`. */
    boxeval_evaluation *further_types[BE_MAX_IOU_TYPES - 1];
};

/* Replaces the IoU types that the data was loaded with. */
typedef struct be_type_request {
    be_iou_types types;
    be_iou_types required; /* one of these that cannot be scored is an error, even without --iou-type */
    bool sets_confidences;
    double confidences[BE_MAX_IOU_TYPES]; /* parallel to `types`; NaN for the best F1 */
} be_type_request;

boxeval_evaluation *be_evaluate_types(const boxeval_data *data, const boxeval_options *options,
                                      const be_type_request *request, boxeval_error *error);

/* Rejects an evaluation under --protocol all, whose other protocols an analysis would skip, or one without
 * its boxes. */
[[nodiscard]] bool be_check_single_protocol(const boxeval_evaluation *evaluation, boxeval_error *error);

/* Empty data with its own copy of the options, to fill and then join. NULL after an error. */
boxeval_data *be_data_new(const boxeval_options *options, boxeval_error *error);
/* Fills one of the data's two datasets. */
[[nodiscard]] bool be_data_read(boxeval_data *data, be_dataset *dataset, const boxeval_shape_input *input,
                                boxeval_error *error);
/* Reports a dataset and its files to `runtime->on_input`. be_data_read does so for paths. */
[[nodiscard]] bool be_notify_observer(const be_dataset *dataset, const be_runtime *runtime,
                                      boxeval_error *error);
/* Prepares the data's own ground truth, unless that is done. This briefly doubles its memory, so it best
 * precedes reading the predictions. */
[[nodiscard]] bool be_data_prepare(boxeval_data *data, boxeval_error *error);
/* Joins the two datasets, after preparing the ground truth unless it is that of `first`. */
[[nodiscard]] bool be_data_join(boxeval_data *data, boxeval_error *error);
/* Data that is loaded with these options may be packed, and must be passed to be_prepare_for_disposal. */
void be_request_metrics_only(boxeval_options *options);
/* Lets the one evaluation that follows, of `types`, free each column after its last use. */
[[nodiscard]] bool be_prepare_for_disposal(boxeval_data *data, const be_iou_types *types,
                                           boxeval_error *error);
/* Joins the data if `is_filled`. Returns it, or frees it and returns NULL. */
boxeval_data *be_data_finish(boxeval_data *data, bool is_filled, boxeval_error *error);

#endif
