/* Expands the page's templates. */
#include "report/html/html.h"

#include "base/error.h"
#include "report/html/browser.h"

static const char page_html[] = {
#embed "assets/page.html" suffix(, 0)
};
static const char evaluation_html[] = {
#embed "assets/evaluation.html" suffix(, 0)
};
static const char comparison_html[] = {
#embed "assets/comparison.html" suffix(, 0)
};
static const char explorer_html[] = {
#embed "assets/explorer.html" suffix(, 0)
};
static const char error_analysis_html[] = {
#embed "assets/error_analysis.html" suffix(, 0)
};
static const char legend_html[] = {
#embed "assets/legend.html" suffix(, 0)
};
static const char page_css[] = {
#embed "assets/page.css" suffix(, 0)
};
static const char page_js[] = {
#embed "assets/page.js" suffix(, 0)
};
static const char tables_js[] = {
#embed "assets/tables.js" suffix(, 0)
};
static const char chart_js[] = {
#embed "assets/chart.js" suffix(, 0)
};
static const char explorer_js[] = {
#embed "assets/explorer.js" suffix(, 0)
};
static const char gallery_js[] = {
#embed "assets/gallery.js" suffix(, 0)
};
static const char iou_type_html[] = {
#embed "assets/iou_type.html" suffix(, 0)
};
static const char iou_types_css[] = {
#embed "assets/iou_types.css" suffix(, 0)
};
static const char iou_types_js[] = {
#embed "assets/iou_types.js" suffix(, 0)
};
static const char tags_js[] = {
#embed "assets/tags.js" suffix(, 0)
};
static const char browser_data_js[] = {
#embed "assets/browser_data.js" suffix(, 0)
};
static const char browser_frame_js[] = {
#embed "assets/browser_frame.js" suffix(, 0)
};
static const char browser_marks_js[] = {
#embed "assets/browser_marks.js" suffix(, 0)
};
static const char browser_js[] = {
#embed "assets/browser.js" suffix(, 0)
};
static const char browser_html[] = {
#embed "assets/browser.html" suffix(, 0)
};
static const char browser_css[] = {
#embed "assets/browser.css" suffix(, 0)
};
static const char report_scripts[] =
    "{{page.js}}\n{{tables.js}}\n{{tags.js}}\n{{chart.js}}\n{{explorer.js}}\n{{gallery.js}}";
static const char browser_scripts[] = "{{page.js}}\n{{tables.js}}\n{{tags.js}}\n{{browser_data.js}}\n{{"
                                      "browser_frame.js}}\n{{browser_marks.js}}\n{{browser.js}}";

static void expand_template(be_html *html, const char *template);

static void select_iou_type(be_html *html, size_t index) {
    html->models = html->types[index].models;
    html->comparison = html->types[index].comparison;
}

static void add_further_types(be_html *html) {
    for (size_t index = 1; index < html->type_count; index++) {
        select_iou_type(html, index);
        expand_template(html, iou_type_html);
    }
    select_iou_type(html, 0);
}

static void add_styles(be_html *html) {
    expand_template(html, page_css);
    if (html->type_count > 1 || html->models->evaluation->params.iou_type != &be_bbox_iou_type)
        expand_template(html, iou_types_css);
    if (html->browser)
        expand_template(html, browser_css);
}

static void add_scripts(be_html *html) {
    expand_template(html, html->browser ? browser_scripts : report_scripts);
}

static void add_series(be_html *html) {
    (html->browser ? be_html_write_browser_data : be_html_write_series)(html);
}

static void add_shared_data(be_html *html) {
    if (html->browser)
        be_html_write_browser_images(html);
}

static void add_module(be_html *html) {
    expand_template(html, html->type_count > 1 ? iou_types_js : "{{scripts}}");
}

static void add_title(be_html *html) {
    const char *title = html->models->report->scoring->title;
    be_html_append_text(html, title && *title    ? title
                              : html->browser    ? "Error browser"
                              : html->comparison ? "Model comparison"
                                                 : "Detection report");
}

static void add_body(be_html *html) {
    expand_template(html, html->browser      ? browser_html
                          : html->comparison ? comparison_html
                                             : evaluation_html);
}

static void add_version(be_html *html) {
    be_html_append_text(html, BOXEVAL_VERSION);
}

static void add_operating_iou(be_html *html) {
    be_html_append(html, "%s %.4g", be_html_get_similarity(html),
                   be_get_operating_iou(&html->models->evaluation->params));
}

static void add_resampling_unit(be_html *html) {
    be_html_append_text(html, be_get_resampling_unit(&html->comparison->comparison->bootstrap));
}

/* Each has a function or a nested template. */
static const struct slot {
    const char *placeholder;
    be_html_slot_writer *write;
    const char *template;
} slots[] = {
    {"{{tags.js}}", .template = tags_js},
    {"{{browser_data.js}}", .template = browser_data_js},
    {"{{browser_frame.js}}", .template = browser_frame_js},
    {"{{browser_marks.js}}", .template = browser_marks_js},
    {"{{browser.js}}", .template = browser_js},
    {"{{page.js}}", .template = page_js},
    {"{{tables.js}}", .template = tables_js},
    {"{{chart.js}}", .template = chart_js},
    {"{{explorer.js}}", .template = explorer_js},
    {"{{gallery.js}}", .template = gallery_js},
    {"{{explorer.html}}", .template = explorer_html},
    {"{{error_analysis.html}}", .template = error_analysis_html},
    {"{{legend.html}}", .template = legend_html},
    {"{{styles}}", .write = add_styles},
    {"{{scripts}}", .write = add_scripts},
    {"{{shared-data}}", .write = add_shared_data},
    {"{{browser-classes}}", .write = be_html_write_browser_classes},
    {"{{browser-slices}}", .write = be_html_write_browser_slices},
    {"{{module}}", .write = add_module},
    {"{{further-types}}", .write = add_further_types},
    {"{{iou-type-switch}}", .write = be_html_write_iou_type_switch},
    {"{{title}}", .write = add_title},
    {"{{body}}", .write = add_body},
    {"{{version}}", .write = add_version},
    {"{{iou}}", .write = add_operating_iou},
    {"{{resampling-unit}}", .write = add_resampling_unit},
    {"{{input-counts}}", .write = be_html_write_input_counts},
    {"{{headline}}", .write = be_html_write_headline},
    {"{{findings}}", .write = be_html_write_findings},
    {"{{notes}}", .write = be_html_write_notes},
    {"{{metrics}}", .write = be_html_write_metrics},
    {"{{optional-tables}}", .write = be_html_write_optional_tables},
    {"{{settings}}", .write = be_html_write_settings},
    {"{{class-table}}", .write = be_html_write_class_table},
    {"{{class-options}}", .write = be_html_write_class_options},
    {"{{readouts}}", .write = be_html_write_readouts},
    {"{{conclusions}}", .write = be_html_write_conclusions},
    {"{{models}}", .write = be_html_write_models},
    {"{{changes}}", .write = be_html_write_changes},
    {"{{series}}", .write = add_series},
    {"{{delta-ap}}", .write = be_html_write_delta_ap},
    {"{{keypoint-errors}}", .write = be_html_write_keypoint_errors},
    {"{{confusion}}", .write = be_html_write_confusion},
    {"{{gallery}}", .write = be_html_write_gallery},
};

static const struct slot *find_slot(const char *text) {
    for (size_t i = 0; *text == '{' && i < BE_COUNT(slots); i++)
        if (strncmp(text, slots[i].placeholder, strlen(slots[i].placeholder)) == 0)
            return &slots[i];
    return NULL;
}

/* A slot writer's output is never expanded again. */
static void expand_template(be_html *html, const char *template) {
    while (*template && !html->failed) {
        const struct slot *slot = find_slot(template);
        const size_t length = slot ? strlen(slot->placeholder) : 1 + strcspn(template + 1, "{");
        if (!slot)
            be_string_append_bytes(&html->page.text, template, length);
        else if (slot->write)
            slot->write(html);
        else
            expand_template(html, slot->template);
        template += length;
    }
}

static char *render_page(const be_html_iou_type *types, size_t type_count, be_browser *browser,
                         boxeval_error *error) {
    const be_comparison_report *comparison = types->comparison;
    be_html html = {.page.format = BOXEVAL_FORMAT_HTML,
                    .types = types,
                    .type_count = type_count,
                    .model_count = comparison ? comparison->comparison->model_count : 1,
                    .notes = comparison ? comparison->notes : types->models->report->notes,
                    .image_directory = types->models->report->scoring->image_directory,
                    .browser = browser,
                    .error = error};
    select_iou_type(&html, 0);
    expand_template(&html, page_html);
    html.page.text.failed |= html.arena.failed;
    be_arena_free(&html.arena);
    if (!html.failed)
        return be_string_release(&html.page.text, error);
    be_string_free(&html.page.text);
    return NULL;
}

char *be_render_html(const be_html_iou_type *types, size_t type_count, boxeval_error *error) {
    return render_page(types, type_count, NULL, error);
}

char *be_render_browser_html(const be_html_iou_type *types, size_t type_count, size_t max_images,
                             boxeval_error *error) {
    be_browser browser;
    char *text = be_open_browser(&browser, types, type_count, max_images, error)
                     ? render_page(types, type_count, &browser, error)
                     : NULL;
    be_browser_free(&browser);
    return text;
}
