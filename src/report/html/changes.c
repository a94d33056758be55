/* The sections specific to a comparison: verdicts and tables of changes. */
#include "report/eval/intervals.h"
#include "report/html/sections.h"

#define MAX_NAMED_CLASSES 5 /* classes in one sentence */

static const char *get_css_class(be_change_status change_status) {
    if (change_status == BE_CHANGE_BETTER || change_status == BE_CHANGE_ONE_SIDED_GAIN)
        return "good";
    return change_status == BE_CHANGE_WORSE || change_status == BE_CHANGE_ONE_SIDED_DROP ? "bad" : "faint";
}

static void add_tile(be_html *html, size_t model, const char *name, const char *title) {
    const be_evaluation *first = html->models->evaluation;
    const be_summary_metric *metric = be_find_metric(first, name);
    if (!title || !metric)
        return;
    const be_estimates *models = html->comparison->comparison->bootstrap.models;
    const be_estimate *baseline = &models[0].metrics[metric - first->metrics],
                      *candidate = &models[model].metrics[metric - first->metrics];
    be_html_append(html, "<div><dt>%s</dt><dd class=\"value\">%s</dd><dd>from %s</dd>", title,
                   be_html_format_metric(candidate->value).text, be_html_format_metric(baseline->value).text);
    const char *change_status = be_get_change_status_name(candidate->change.status);
    if (!isnan(candidate->change.delta))
        be_html_append(html, "<dd class=\"badge %s\">%+.4f %s</dd>", get_css_class(candidate->change.status),
                       candidate->change.delta, change_status ? change_status : "");
    be_html_append(html, "</div>\n");
}

/* The classes with this verdict, the largest change first. A better mean can hide worse ones. */
static void add_classes_by_status(be_html *html, size_t model, be_change_status change_status) {
    const be_eval_set *eval_set = html->models->evaluation->eval_set;
    const be_estimates *estimates = &html->comparison->comparison->bootstrap.models[model];
    be_sort_item *order = be_arena_alloc(&html->arena, 2 * eval_set->class_count, sizeof *order);
    size_t count = 0;
    for (uint32_t c = 0; order && c < eval_set->class_count; c++) {
        const be_change *change = &estimates->classes[c][BE_CLASS_MAP].change;
        if (change->status == change_status)
            order[count++] = (be_sort_item){.key = be_make_descending_key(fabs(change->delta)), .index = c};
    }
    if (!count)
        return;
    be_sort(order, order + count, count);
    be_html_append(html, "<li>mAP is <span class=\"%s\">%s</span> on ", get_css_class(change_status),
                   be_get_change_status_name(change_status));
    for (size_t i = 0; i < BE_MIN(count, MAX_NAMED_CLASSES); i++) {
        be_html_append_text(html, i ? ", " : "");
        be_html_append_element(html, "strong", be_get_class_label(&eval_set->classes[order[i].index]));
        be_html_append(html, " (%+.3f)", estimates->classes[order[i].index][BE_CLASS_MAP].change.delta);
    }
    if (count > MAX_NAMED_CLASSES)
        be_html_append(html, " and <a href=\"#changes\">%zu more</a>", count - MAX_NAMED_CLASSES);
    be_html_append(html, ".</li>");
}

void be_html_write_conclusions(be_html *html) {
    const be_match_params *params = &html->models->evaluation->params.match;
    for (size_t model = 1; model < html->model_count; model++) {
        be_html_append(html, "<div class=\"verdict\">");
        be_write_conclusion(&html->page, html->comparison->comparison, model);
        be_html_append(html, "<dl class=\"tiles\">");
        add_tile(html, model, "mAP", be_format_map_title(params).text);
        add_tile(html, model, "mAP50", be_get_map50_title(params));
        add_tile(html, model, "precision", "Precision");
        add_tile(html, model, "recall", "Recall");
        add_tile(html, model, "f1", "F1");
        be_html_append(html, "</dl><ul class=\"findings\">");
        add_classes_by_status(html, model, BE_CHANGE_WORSE);
        add_classes_by_status(html, model, BE_CHANGE_BETTER);
        be_html_append(html, "</ul>");
        be_write_slice_conclusion(&html->page, html->comparison->comparison, model);
        be_html_append(html, "</div>\n");
    }
}

void be_html_write_models(be_html *html) {
    be_write_models(&html->page, html->comparison->comparison);
}

void be_html_write_changes(be_html *html) {
    const be_comparison *comparison = html->comparison->comparison;
    be_write_groups(&html->page, &comparison->bootstrap);
    for (size_t model = 1; model < html->model_count; model++) {
        be_write_heading(&html->page, "%s against %s", comparison->labels[model], comparison->labels[0]);
        be_write_metric_changes(&html->page, comparison, model);
        be_write_slice_changes(&html->page, comparison, model);
        be_html_append(html, "<div class=\"class-table\">");
        be_write_class_changes(&html->page, comparison, model);
        be_html_append(html, "</div>\n");
    }
}
