/* An evaluation that owns its data, so that it can pack the predictions' boxes and free them once matched. */
#include "api/handles.h"
#include "base/error.h"
#include "base/os.h"
#include "base/thread_pool.h"
#include "model/disposal.h"
#include "protocols/protocols.h"

void be_request_metrics_only(boxeval_options *options) {
    options->core.is_metrics_only = options->core.skips_error_analysis = true;
}

bool be_prepare_for_disposal(boxeval_data *data, const be_iou_types *types, boxeval_error *error) {
    be_eval_set *eval_set = &data->eval_set;
    const char *protocol = data->options->core.protocol;
    const bool is_evaluated_once = types->count == 1 && eval_set->iou_types.count == 1 &&
                                   *types->items == *eval_set->iou_types.items &&
                                   !(protocol && strcmp(protocol, BE_ALL_PROTOCOLS) == 0);
    eval_set->is_metrics_only = true;
    eval_set->disposable = is_evaluated_once ? eval_set : NULL;
    const bool ok =
        is_evaluated_once
            ? be_arena_take_blocks(&eval_set->arena, &data->own_prepared_gt.arena) || be_fail_memory(error)
            : be_unpack_eval_set(eval_set, error);
    be_os_trim_heap(); /* the readers' freed blocks are too small for scoring to reuse */
    return ok;
}

boxeval_evaluation *boxeval_load_and_evaluate(const char *ground_truth, const char *const *predictions,
                                              size_t prediction_count, const boxeval_options *options,
                                              boxeval_error *error) {
    BE_REUSE_THREADS();
    boxeval_options *own_options = boxeval_options_copy(options, error);
    if (!own_options)
        return NULL;
    be_request_metrics_only(own_options);
    boxeval_data *data = boxeval_load(ground_truth, predictions, prediction_count, own_options, error);
    boxeval_evaluation *evaluation = data && be_prepare_for_disposal(data, &data->eval_set.iou_types, error)
                                         ? boxeval_evaluate(data, own_options, error)
                                         : NULL;
    boxeval_options_free(own_options);
    if (evaluation)
        evaluation->owned_data = data;
    else
        boxeval_data_free(data);
    return evaluation;
}
