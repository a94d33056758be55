/* The TIDE delta AP of each error type, as bars, and the errors of each keypoint. */
#include "report/errors/keypoints.h"
#include "report/html/sections.h"

static double find_max_delta_ap(const be_html *html) {
    double max_delta_ap = 0;
    for (size_t model = 0; model < html->model_count; model++) {
        const be_tide *tide = &html->models[model].analysis->tide;
        max_delta_ap = fmax(max_delta_ap, tide->overall.mean.delta_ap[tide->ranked[0]]);
    }
    return max_delta_ap;
}

static void add_bar(be_html *html, size_t model, be_error_type type, double max_delta_ap) {
    const be_error_delta_ap *errors = &html->models[model].analysis->tide.overall;
    const double delta_ap = errors->mean.delta_ap[type];
    be_html_append(html,
                   "<dd class=\"color-%zu\"><span class=\"track\"><i style=\"width:%.1f%%\"></i></span>",
                   model % BE_HTML_COLOR_COUNT, delta_ap > 0 ? 100 * delta_ap / max_delta_ap : 0);
    if (isnan(delta_ap))
        be_html_append(html, "<strong>n/a</strong>");
    else
        be_html_append(html, "<strong>%.4f</strong>", delta_ap);
    be_html_append(html, "<small>%s error%s</small></dd>", be_html_format_count(errors->count[type]).text,
                   be_pluralize(errors->count[type]));
}

void be_html_write_delta_ap(be_html *html) {
    const be_tide *first = &html->models->analysis->tide;
    const be_title title = be_format_map_title(first->match_params);
    const double max_delta_ap = find_max_delta_ap(html);
    be_html_append(html,
                   "<p class=\"lead\">What %s would gain if one type of error were fixed (TIDE). "
                   "Predictions count at any confidence",
                   title.text);
    if (first->truncated_count)
        be_html_append(html, ", up to the best %u of each image%s", first->match_params->max_dets,
                       first->match_params->limits_per_image ? "" : " and class");
    be_html_append(
        html, ", and the gains are not additive. Errors are counted at %s %.4g.</p>\n<p class=\"legend\">",
        be_html_get_similarity(html), first->iou);
    for (size_t model = 0; model < html->model_count; model++) {
        be_html_append(html, "<span>");
        be_html_append_model_name(html, model);
        be_html_append(html, " %s from %s = %s</span>", html->comparison ? "starts" : "TIDE starts",
                       title.text,
                       be_html_format_metric(html->models[model].analysis->tide.overall.mean.ap).text);
    }
    be_html_append(html, "</p><div class=\"costs\">\n");
    for (size_t i = 0; i < BE_ERROR_TYPE_COUNT; i++) {
        const be_error_type type = first->ranked[i];
        be_html_append(html, "<dl><dt><strong>%s</strong> <small>%s</small></dt>",
                       be_error_type_infos[type].name, be_error_type_infos[type].description);
        for (size_t model = 0; model < html->model_count; model++)
            add_bar(html, model, type, max_delta_ap);
        be_html_append(html, "</dl>\n");
    }
    be_html_append(html, "</div>");
}

void be_html_write_keypoint_errors(be_html *html) {
    if (!html->models->analysis->keypoint_errors.keypoint_count)
        return;
    be_html_append(html, "<section id=\"keypoints\"><h2>Keypoints</h2>\n");
    for (size_t model = 0; model < html->model_count; model++) {
        be_html_append_model_name(html, model);
        be_write_keypoint_errors(&html->page, &html->models[model].analysis->keypoint_errors);
    }
    be_html_append(html, "</section>\n");
}
