/* The header and footer of the page: what was evaluated, how, and with what result. */
#include <inttypes.h>

#include "charts/confidence.h"
#include "charts/iou_type_label.h"
#include "geometry/mask/view.h"
#include "geometry/oks.h"
#include "report/eval/intervals.h"
#include "report/html/sections.h"

static void add_count(be_html *html, size_t count, const char *singular, const char *plural) {
    be_html_append(html, "<li><strong>%s</strong> %s</li>", be_html_format_count(count).text,
                   count == 1 ? singular : plural);
}

void be_html_write_input_counts(be_html *html) {
    const be_evaluation *evaluation = html->models->evaluation;
    const be_eval_set *eval_set = evaluation->eval_set;
    const be_comparison *comparison = html->comparison ? html->comparison->comparison : NULL;
    add_count(html, comparison ? comparison->bootstrap.image_count : eval_set->image_count, "image",
              "images");
    size_t ignored = be_count_distinct_objects(&eval_set->objects);
    add_count(html, ignored, "object", "objects");
    for (size_t c = 0; c < eval_set->class_count; c++)
        ignored -= be_get_object_count(evaluation, c);
    if (ignored)
        add_count(html, ignored, "of them ignored", "of them ignored");
    if (comparison)
        add_count(html, comparison->model_count, "model", "models");
    else
        add_count(html, eval_set->predictions.count, "prediction", "predictions");
    be_html_append(html, "<li>");
    be_html_append_element(html, "strong", evaluation->params.name);
    be_html_append(html, " protocol</li>");
    if (evaluation->params.iou_type != &be_bbox_iou_type)
        be_html_append(html, "<li>matched by <strong>%s</strong></li>", be_html_get_similarity(html));
}

/* iou_types.js enables the buttons. Without it, they still show each type's mAP. */
void be_html_write_iou_type_switch(be_html *html) {
    if (html->type_count == 1)
        return;
    be_html_append(html, "<svg id=\"thumbnails\" aria-hidden=\"true\"><defs></defs></svg>\n"
                         "<div class=\"iou-types\" role=\"group\" aria-label=\"IoU type\">");
    for (size_t index = 0; index < html->type_count; index++) {
        const be_html_model *models = html->types[index].models;
        be_html_append(html,
                       "<button type=\"button\" aria-pressed=\"%s\" disabled><strong>%s</strong> <small>mAP ",
                       index ? "false" : "true", be_get_iou_type_label(models->evaluation->params.iou_type));
        for (size_t model = 0; model < html->model_count; model++)
            be_html_append(html, "%s%s", model ? " / " : "",
                           be_html_format_metric(be_get_metric_value(models[model].evaluation, "mAP")).text);
        be_html_append(html, "</small></button>");
    }
    be_html_append(html, "</div>\n");
}

static void add_tile(be_html *html, const char *name, const char *title, const char *caption) {
    const be_html_model *model = html->models;
    const be_summary_metric *metric = be_find_metric(model->evaluation, name);
    if (!title || !metric)
        return;
    be_html_append(html, "<div><dt>%s</dt><dd class=\"value\">%s</dd><dd>%s</dd>", title,
                   be_html_format_metric(metric->value).text, caption);
    const be_bootstrap *intervals = model->report->intervals;
    const be_estimate *estimate =
        intervals ? &intervals->models->metrics[metric - model->evaluation->metrics] : NULL;
    if (estimate && !isnan(estimate->low))
        be_html_append(html, "<dd>95%%: %.3f to %.3f</dd>", estimate->low, estimate->high);
    be_html_append(html, "</div>\n");
}

void be_html_write_headline(be_html *html) {
    const be_evaluation *evaluation = html->models->evaluation;
    const be_match_params *params = &evaluation->params.match;
    const char *similarity = be_html_get_similarity(html);
    char span[64], span50[64], point[64] = "no predictions";
    if (params->threshold_count > 1)
        be_format(span, sizeof span, "%s %.4g to %.4g", similarity, params->thresholds[0],
                  params->thresholds[params->threshold_count - 1]);
    else
        be_format(span, sizeof span, "at %s %.4g", similarity, params->thresholds[0]);
    be_format(span50, sizeof span50, "at %s 0.5", similarity);
    if (!isnan(evaluation->confidence))
        be_format(point, sizeof point, "at confidence %s",
                  be_format_caption_confidence(evaluation->confidence).text);
    add_tile(html, "mAP", be_format_map_title(params).text, span);
    add_tile(html, "mAP50", be_get_map50_title(params), span50);
    add_tile(html, "precision", "Precision", point);
    add_tile(html, "recall", "Recall", point);
    add_tile(html, "f1", "F1", point);
}

static void add_weakest_class(be_html *html) {
    const be_evaluation *evaluation = html->models->evaluation;
    size_t weakest = BE_NONE;
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++)
        if (evaluation->classes[c].ap <
            (weakest == BE_NONE ? be_get_metric_value(evaluation, "mAP") : evaluation->classes[weakest].ap))
            weakest = c;
    if (weakest == BE_NONE)
        return;
    const size_t objects = be_get_object_count(evaluation, weakest);
    be_html_append(html, "<li>The <a href=\"#classes\">weakest class</a> is ");
    be_html_append_element(html, "strong", be_get_class_label(&evaluation->eval_set->classes[weakest]));
    be_html_append(html, ", with mAP %.3f on %s object%s.</li>\n", evaluation->classes[weakest].ap,
                   be_html_format_count(objects).text, be_pluralize(objects));
}

void be_html_write_findings(be_html *html) {
    const be_error_analysis *analysis = html->models->analysis;
    const be_error_type top_error = analysis->tide.ranked[0];
    const double delta_ap = analysis->tide.overall.mean.delta_ap[top_error];
    if (delta_ap > 0)
        be_html_append(
            html,
            "<li>The <a href=\"#errors\">costliest error</a> is <strong>%s</strong> (%s): fixing it "
            "would add %.4f to TIDE's %s.</li>\n",
            be_error_type_infos[top_error].name, be_error_type_infos[top_error].description, delta_ap,
            be_format_map_title(analysis->tide.match_params).text);
    add_weakest_class(html);
    if (!analysis->confusion.pair_count)
        return;
    const be_confusion_cell *pair = analysis->confusion.cells;
    be_html_append(html, "<li>The <a href=\"#confusion\">most frequent confusion</a> is ");
    be_html_append_element(html, "strong",
                           be_get_confusion_label(analysis->evaluation->eval_set, pair->true_class));
    be_html_append(html, " predicted as ");
    be_html_append_element(html, "strong",
                           be_get_confusion_label(analysis->evaluation->eval_set, pair->predicted_class));
    be_html_append(html, ", on %s object%s.</li>\n", be_html_format_count(pair->count).text,
                   be_pluralize(pair->count));
}

void be_html_write_notes(be_html *html) {
    if (!html->notes->count)
        return;
    be_html_append(html, "<aside class=\"notes\"><h3>Notes on the data</h3><ul>\n");
    for (size_t i = 0; i < html->notes->count; i++) {
        be_html_append(html, "<li>");
        be_html_append_element(html, "code", html->notes->items[i].code);
        be_html_append(html, " ");
        be_html_append_text(html, html->notes->items[i].message);
        be_html_append(html, "</li>\n");
    }
    be_html_append(html, "</ul></aside>");
}

void be_html_write_metrics(be_html *html) {
    const be_evaluation *evaluation = html->models->evaluation;
    for (be_metric_id kind = BE_METRIC_AP; kind <= BE_METRIC_AR; kind++) {
        be_html_append(html, "<dl class=\"metrics\">");
        for (size_t m = 0; m < evaluation->metric_count; m++)
            if (evaluation->metrics[m].is_defined &&
                be_get_metric_row(evaluation->metrics[m].spec.id) == kind)
                be_html_append(html, "<div><dt>%s</dt><dd>%s</dd></div>", evaluation->metrics[m].name,
                               be_html_format_metric(evaluation->metrics[m].value).text);
        be_html_append(html, "</dl>\n");
    }
}

static void open_section(be_html *html, const char *id, const char *title) {
    be_html_append(html, "<section id=\"%s\"><h2>%s</h2>\n", id, title);
}

void be_html_write_optional_tables(be_html *html) {
    const be_report *report = html->models->report;
    if (report->slices) {
        open_section(html, "slices", "Slices");
        be_write_slices(&html->page, report);
        be_html_append(html, "</section>\n");
    }
    if (report->intervals) {
        open_section(html, "intervals", "Intervals");
        be_write_intervals(&html->page, report->intervals, report->evaluation);
        be_html_append(html, "</section>\n");
    }
    if (report->protocol_comparison) {
        open_section(html, "protocols", "Protocols");
        be_write_protocol_comparison(&html->page, report->protocol_comparison);
        be_html_append(html, "</section>\n");
    }
}

/* `value` contains no user-supplied text. */
static void add_setting(be_html *html, const char *name, const char *value) {
    be_html_append(html, "<div><dt>%s</dt><dd>%s</dd></div>\n", name, value);
}

static void add_filters(be_html *html, const be_options *loading) {
    if (!isnan(loading->min_score))
        add_setting(html, "Minimum score", be_format_double(loading->min_score).text);
    if (loading->classes || loading->class_agnostic)
        add_setting(html, "Classes", loading->class_agnostic ? "treated as one" : "a selected subset");
    if (loading->merge) {
        be_html_append(html, "<div><dt>Merged classes</dt>");
        be_html_append_element(html, "dd", loading->merge);
        be_html_append(html, "</div>\n");
    }
    if (loading->images)
        add_setting(html, "Images", "a selected subset");
    if (loading->split) {
        be_html_append(html, "<div><dt>Split</dt>");
        be_html_append_element(html, "dd", loading->split);
        be_html_append(html, "</div>\n");
    }
}

static void add_sigmas(be_html *html, const be_skeleton *skeleton) {
    be_html_append(html, "<div><dt>OKS sigmas</dt><dd>");
    for (size_t i = 0; i < skeleton->keypoint_count; i++)
        be_html_append(html, "%s%.4g", i ? ", " : "", skeleton->sigmas[i]);
    be_html_append(html, "</dd></div>\n");
}

void be_html_write_settings(be_html *html) {
    const be_report *report = html->models->report;
    const be_eval_params *params = &report->evaluation->params;
    be_html_append(html, "<div><dt>Thresholds of %s</dt><dd>", be_html_get_similarity(html));
    for (size_t t = 0; t < params->match.threshold_count; t++)
        be_html_append(html, "%s%.4g", t ? ", " : "", params->match.thresholds[t]);
    be_html_append(html, "</dd></div>\n");
    if (params->iou_type->shape_kind == BE_SHAPE_KEYPOINTS)
        add_sigmas(html, &be_get_pose_state(report->evaluation->eval_set)->skeleton);
    if (params->iou_type->shape_kind == BE_SHAPE_MASK)
        add_setting(html, "Prediction area",
                    be_get_pred_area_name(be_get_mask_state(report->evaluation->eval_set)->prediction_area));
    if (params->geometry.use_rectangles)
        add_setting(html, "Quadrilaterals", "as minimum-area rectangles");
    if (report->evaluation->eval_set->nms_iou)
        add_setting(html, "NMS threshold", be_format_double(report->evaluation->eval_set->nms_iou).text);
    add_setting(html, "Max detections",
                params->match.max_dets == BE_UNLIMITED_DETS
                    ? "none"
                    : be_html_format_count(params->match.max_dets).text);
    add_setting(html, "Operating confidence",
                isnan(params->confidence) ? "that of the best F1"
                                          : be_format_double(params->confidence).text);
    add_filters(html, report->loading);
    if (html->comparison)
        add_setting(html, "Resamples",
                    be_html_format_count(html->comparison->comparison->bootstrap.resample_count).text);
    be_html_append(html, "<div><dt>Ground truth fingerprint</dt><dd><code>%016" PRIx64 "</code></dd></div>\n",
                   report->evaluation->eval_set->fingerprint);
}
