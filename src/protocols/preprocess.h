/* The rules of be_preprocess_params, which change or exclude instances before they are matched. */
#ifndef BE_PROTOCOLS_PREPROCESS_H
#define BE_PROTOCOLS_PREPROCESS_H

#include "metrics/evaluation.h"

bool be_needs_preprocessing(const be_preprocess_params *rules);

/* be_evaluate after `params->preprocess`. The notes about it are in `evaluation->preprocessed`. */
[[nodiscard]] bool be_evaluate_preprocessed(be_evaluation *evaluation, const be_eval_set *eval_set,
                                            const be_eval_params *params, const be_runtime *runtime,
                                            boxeval_error *error);

#endif
