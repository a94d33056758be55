#include "charts/thresholds.h"

#include "base/error.h"
#include "charts/iou_type_label.h"
#include "charts/tradeoffs.h"
#include "draw/number_format.h"

/* Returns the curve count. A single class's curve replaces the overall curve. */
static size_t list_curves(const be_detections *detections, be_level level, be_named_curve *curves) {
    const be_evaluation *evaluation = detections->evaluation;
    size_t count = 0;
    curves[count++] = (be_named_curve){"all classes (micro)", &detections->pooled.by_level[level]};
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++)
        if (be_get_object_count(evaluation, c) || be_get_class_counts(evaluation, c)->prediction_count)
            curves[count++] = (be_named_curve){be_get_class_label(&evaluation->eval_set->classes[c]),
                                               &detections->classes[c].by_level[level]};
    if (count == 2)
        curves[0] = curves[--count];
    return count;
}

bool be_plot_thresholds(const be_thresholds *thresholds, bool is_primary_type, const char *directory,
                        const boxeval_plot_options *options, boxeval_error *error) {
    const be_evaluation *evaluation = thresholds->curves.evaluation;
    if (!thresholds->curves.has_objects)
        return be_fail_usage(error,
                             "the plots show recall, which is undefined because the ground truth has no "
                             "objects; omit --plots");
    const size_t capacity = evaluation->eval_set->class_count + 1,
                 image_count = evaluation->eval_set->image_count;
    be_named_curve *box_curves = be_alloc(BE_LEVEL_COUNT * capacity, sizeof *box_curves);
    if (!box_curves)
        return be_fail_memory(error);
    be_named_curve *image_curves = box_curves + capacity;
    const size_t curve_count = list_curves(&thresholds->curves, BE_BOX_LEVEL, box_curves);
    list_curves(&thresholds->curves, BE_IMAGE_LEVEL, image_curves);

    const be_metric_row *point = &thresholds->overall.micro;
    const be_binary_metrics *box_metrics = &point->by_level[BE_BOX_LEVEL],
                            *image_metrics = &point->by_level[BE_IMAGE_LEVEL];
    char marker_text[64], box_subtitle[160], image_subtitle[160];
    be_format(marker_text, sizeof marker_text, "confidence %.6g", point->confidence);
    be_format(box_subtitle, sizeof box_subtitle,
              "%zu image%s at %s %g. Operating point: FPPI %.3g, recall %s.", image_count,
              be_pluralize(image_count), evaluation->params.geometry.similarity,
              be_get_operating_iou(&evaluation->params), box_metrics->values[BE_METRIC_FPPI],
              be_format_fixed(box_metrics->values[BE_METRIC_RECALL], 3).text);
    be_format(image_subtitle, sizeof image_subtitle,
              "An image's score is its highest for a class. Operating point: FPR %s, recall %s.",
              be_format_fixed(image_metrics->values[BE_METRIC_FPR], 4).text,
              be_format_fixed(image_metrics->values[BE_METRIC_RECALL], 3).text);
    if (isnan(image_metrics->values[BE_METRIC_FPR]))
        be_format(image_subtitle, sizeof image_subtitle,
                  "The false positive rate is undefined, because every image has objects of every class.");
    const char *marker_name = isnan(point->confidence) ? NULL : marker_text;
    const be_tradeoff_chart specs[] = {
        {BE_VIEW_MISS_RATE, box_curves, curve_count, box_metrics, marker_name},
        {BE_VIEW_FROC, box_curves, curve_count, box_metrics, marker_name},
        {BE_VIEW_ROC, image_curves, curve_count, image_metrics, marker_name},
    };
    be_plot plots[] = {
        {"miss_rate_fppi", "Miss rate against false positives per image", box_subtitle,
         &be_tradeoff_chart_type, &specs[0]},
        {"froc", "FROC curve", box_subtitle, &be_tradeoff_chart_type, &specs[1]},
        {"image_roc", "Image-level ROC curve", image_subtitle, &be_tradeoff_chart_type, &specs[2]},
    };
    be_arena arena = {};
    const bool ok =
        be_prefix_plot_titles(plots, BE_COUNT(plots), evaluation, &arena, error) &&
        (is_primary_type || be_suffix_plot_names(plots, BE_COUNT(plots), evaluation, &arena, error)) &&
        be_write_plots(plots, BE_COUNT(plots), directory, options, &evaluation->runtime, error);
    be_arena_free(&arena);
    free(box_curves);
    return ok;
}
