#include "api/handles.h"
#include "base/error.h"
#include "join/join.h"

boxeval_data *be_data_new(const boxeval_options *options, boxeval_error *error) {
    boxeval_data *data = calloc(1, sizeof *data);
    if (!data) {
        (void)be_fail_memory(error);
        return NULL;
    }
    data->own_ground_truth.instances.is_ground_truth = true;
    data->ground_truth = &data->own_ground_truth;
    data->options = boxeval_options_copy(options, error);
    return data->options ? data : be_data_finish(data, false, error);
}

bool be_data_prepare(boxeval_data *data, boxeval_error *error) {
    be_intern_free_table(&data->own_ground_truth.image_keys);
    return data->own_prepared_gt.dataset ||
           be_prepare_ground_truth(&data->own_prepared_gt, &data->own_ground_truth, &data->options->core,
                                   error);
}

bool be_data_join(boxeval_data *data, boxeval_error *error) {
    const be_options *options = &data->options->core;
    const boxeval_data *first = data->first;
    const bool is_shared = data->ground_truth != &data->own_ground_truth;
    if (!data->predictions.path) { /* none were read */
        data->predictions.path = "predictions";
        data->predictions.layout = BE_LAYOUT_XYWH;
    }
    data->prepared_gt = first && is_shared ? first->prepared_gt : &data->own_prepared_gt;
    return (is_shared || be_data_prepare(data, error)) &&
           be_join_predictions(&data->eval_set, data->prepared_gt, &data->predictions,
                               first ? &first->eval_set : NULL, options, error);
}

static bool join_and_release(boxeval_data *data, boxeval_error *error) {
    be_intern_free_table(&data->predictions.image_keys);
    if (!be_data_join(data, error))
        return false;
    /* Of the predictions' own images, the evaluation set needs only the strings. */
    free(data->predictions.images);
    data->predictions.images = NULL;
    data->predictions.image_count = 0;
    return true;
}

boxeval_data *be_data_finish(boxeval_data *data, bool is_filled, boxeval_error *error) {
    if (is_filled && join_and_release(data, error))
        return data;
    boxeval_data_free(data);
    return NULL;
}

void boxeval_data_free(boxeval_data *data) {
    if (!data)
        return;
    be_eval_set_free(&data->eval_set);
    be_dataset_free(&data->predictions);
    be_ground_truth_free(&data->own_prepared_gt);
    be_dataset_free(&data->own_ground_truth);
    be_arena_free(&data->paths);
    boxeval_options_free(data->options);
    free(data);
}
