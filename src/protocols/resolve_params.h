/* Evaluating with a protocol's parameters, adjusted for the user's options and the data. */
#ifndef BE_PROTOCOLS_RESOLVE_PARAMS_H
#define BE_PROTOCOLS_RESOLVE_PARAMS_H

#include "metrics/evaluation.h"

/* `protocol` overrides the one in `options`; NULL selects LVIS or Open Images for federated ground truth,
 * otherwise COCO. The caller frees `evaluation` even on failure, and before `eval_set`. */
[[nodiscard]] bool be_evaluate_protocol(be_evaluation *evaluation, const be_eval_set *eval_set,
                                        const be_iou_type *iou_type, const char *protocol,
                                        const be_options *options, boxeval_error *error);

/* Its two steps. The first applies the options that do not depend on the IoU type's view of the objects. The
 * second creates that view, unless `eval_set` already belongs to one, whose overlaps it then reuses. */
[[nodiscard]] bool be_resolve_params(be_eval_params *params, const char *protocol,
                                     const be_iou_type *iou_type, const be_options *options,
                                     const be_eval_set *eval_set, boxeval_error *error);
[[nodiscard]] bool be_evaluate_params(be_evaluation *evaluation, const be_eval_set *eval_set,
                                      be_eval_params params, const be_options *options, boxeval_error *error);

/* The first image whose unknown size would change an IoU under `params`, or NULL. */
const be_image *be_find_image_needing_size(const be_eval_set *eval_set, const be_eval_params *params);

static inline bool be_has_image_labels(const be_eval_set *eval_set) {
    return eval_set->gt_dataset && eval_set->gt_dataset->has_image_labels;
}

/* Whether the ground truth has image-level labels, or LVIS' per-image class lists: non-empty ones, or any
 * with class frequencies. */
bool be_is_federated(const be_eval_set *eval_set);

/* Adds notes about effects of the protocol on this data that a user may not expect. */
void be_add_protocol_notes(be_notes *notes, const be_evaluation *evaluation, const be_options *options);

#endif
