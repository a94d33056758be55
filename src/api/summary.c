#include <boxeval/coco_batch.h>

#include "api/handles.h"
#include "metrics/mean.h"
#include "protocols/protocols.h"

static bool describe_metric(const be_eval_params *params, size_t index, boxeval_summary_metric *metric) {
    if (index >= params->metric_count)
        return false;
    const be_metric_spec *spec = &params->metrics[index];
    *metric = (boxeval_summary_metric){
        .name = be_get_metric_name(spec),
        .title = be_metric_infos[spec->id].title,
        .short_title = be_metric_infos[spec->id].short_title,
        .area_range = be_get_area_range_name(spec),
        .iou = spec->iou,
        .max_dets = spec->max_dets,
    };
    return true;
}

bool boxeval_get_summary_metric(const boxeval_evaluation *evaluation, size_t index,
                                boxeval_summary_metric *metric) {
    return describe_metric(&evaluation->core.params, index, metric);
}

bool boxeval_get_coco_metric(const char *iou_type, size_t index, boxeval_summary_metric *metric) {
    be_eval_params params = {.iou_type = be_find_iou_type(iou_type)};
    if (params.iou_type)
        be_set_coco_metrics(&params);
    return describe_metric(&params, index, metric);
}

double boxeval_compute_coco_mean(double *values, size_t count) {
    size_t defined_count = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] > -1)
            values[defined_count++] = values[i];
    return be_compute_mean(values, defined_count);
}

double boxeval_get_summary_value(const boxeval_evaluation *evaluation, size_t index, size_t max_dets) {
    if (index >= evaluation->core.params.metric_count)
        return NAN;
    be_metric_spec spec = evaluation->core.params.metrics[index];
    spec.max_dets = (uint32_t)BE_MIN(max_dets, BE_UNLIMITED_DETS);
    const be_summary_metric *metric = be_find_metric_by_spec(&evaluation->core, &spec);
    return metric ? metric->value : NAN;
}
