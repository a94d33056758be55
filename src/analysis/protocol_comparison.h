/* The metrics under every protocol, and an ablation from the oldest Ultralytics mAP to COCO's, one rule at a
 * time. */
#ifndef BE_ANALYSIS_PROTOCOL_COMPARISON_H
#define BE_ANALYSIS_PROTOCOL_COMPARISON_H

#include "metrics/evaluation.h"

typedef struct be_protocol_row {
    const char *name, *description;
    double ap, ap50, ap75, confidence;
    be_rates rates;
} be_protocol_row;

constexpr size_t BE_MAX_COMPARED_PROTOCOLS = 12;

typedef struct be_protocol_comparison {
    be_protocol_row protocols[BE_MAX_COMPARED_PROTOCOLS], ablation_steps[BE_MAX_COMPARED_PROTOCOLS];
    size_t protocol_count, ablation_step_count;
} be_protocol_comparison;

/* `coco` is the evaluation under the COCO protocol, with the same `options`. */
[[nodiscard]] bool be_compare_protocols(be_protocol_comparison *comparison, const be_evaluation *coco,
                                        const be_options *options, boxeval_error *error);

#endif
