/* The lines that pycocotools prints, one for each metric of the protocol's list, with -1 for undefined. */
#include "report/eval/report.h"

static void add_line(be_string_buffer *text, const be_evaluation *evaluation, const be_metric_spec *spec) {
    const be_match_params *params = &evaluation->params.match;
    const be_metric_info *info = &be_metric_infos[spec->id];
    const be_summary_metric *metric = be_find_metric_by_spec(evaluation, spec);
    const uint32_t max_dets = spec->max_dets ? spec->max_dets : params->max_dets;
    char iou_text[32], max_dets_text[16] = "all";
    if (spec->iou)
        be_format(iou_text, sizeof iou_text, "%.2f", spec->iou);
    else
        be_format(iou_text, sizeof iou_text, "%.2f:%.2f", params->thresholds[0],
                  params->thresholds[params->threshold_count - 1]);
    if (max_dets != BE_UNLIMITED_DETS)
        be_format(max_dets_text, sizeof max_dets_text, "%u", max_dets);
    be_string_appendf(text, " %-18s (%s) @[ IoU=%-9s | area=%6s | maxDets=%3s ] = %.3f\n", info->title,
                      info->short_title, iou_text, be_get_area_range_name(spec), max_dets_text,
                      metric && !isnan(metric->value) ? metric->value : -1);
}

static void add_lines(be_string_buffer *text, const be_report *report) {
    const be_eval_params *params = &report->evaluation->params;
    size_t limited_count = 0, limited_index = 0;
    for (size_t i = 0; i < params->metric_count; i++)
        limited_count += params->metrics[i].max_dets != 0;
    for (size_t i = 0; i < params->metric_count; i++) {
        be_metric_spec spec = params->metrics[i];
        /* As in pycocotools, the first values of --max-dets replace the list's own limits. */
        if (spec.max_dets && report->scoring->max_dets_count > limited_count)
            spec.max_dets = report->scoring->max_dets[limited_index++];
        if (!spec.frequency)
            add_line(text, report->evaluation, &spec);
    }
}

void be_add_coco_summary(be_string_buffer *text, const be_report *report) {
    add_lines(text, report);
    for (size_t i = 0; i < report->evaluation->further_type_count; i++) {
        be_string_appendf(text, "IoU metric: %s\n",
                          report->evaluation->further_types[i]->params.iou_type->name);
        add_lines(text, report->further_types[i]);
    }
}
