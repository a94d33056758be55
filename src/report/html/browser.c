/* The browser's images, and the markup that carries all of its user-supplied text. */
#include "report/html/browser.h"

#include "base/error.h"
#include "base/parallel.h"
#include "report/images/image_directory.h"
#include "report/images/overlay.h"

static bool make_thumbnail(void *context, size_t task, unsigned worker) {
    const be_browser *browser = context;
    const be_evaluation *evaluation = browser->examples->analysis->evaluation;
    if (!worker)
        be_report_progress(&evaluation->runtime, "Making thumbnails", task, browser->image_count);
    return be_encode_browser_image(&browser->images[task], browser->examples) &&
           !be_is_canceled(&evaluation->runtime);
}

static bool make_thumbnails(be_browser *browser, const be_report *report, boxeval_error *error) {
    const be_runtime *runtime = &report->evaluation->runtime;
    be_image_directory directory = {};
    bool ok = be_open_image_directory(&directory, report->scoring->image_directory, error);
    for (size_t i = 0; ok && i < browser->image_count; i++)
        browser->images[i].path =
            be_find_image_in_directory(&directory, report->evaluation->eval_set, browser->images[i].index);
    if (ok && (directory.files.failed || !be_parallel_for(BE_MIN(runtime->threads, BE_MAX_DECODERS),
                                                          browser->image_count, make_thumbnail, browser)))
        ok = be_check_not_canceled(runtime, error) && be_fail_memory(error);
    be_image_directory_free(&directory);
    return ok;
}

bool be_open_browser(be_browser *browser, const be_html_iou_type *types, size_t type_count, size_t max_images,
                     boxeval_error *error) {
    const be_report *report = types->models->report;
    *browser = (be_browser){.type_count = type_count, .slices = report->slices};
    for (size_t type = 0; type < type_count; type++)
        if (!be_find_error_examples(&browser->examples[type], types[type].models->analysis, error))
            return false;
    return (be_select_browser_images(browser, max_images) || be_fail_memory(error)) &&
           make_thumbnails(browser, report, error);
}

void be_browser_free(be_browser *browser) {
    for (size_t type = 0; type < browser->type_count; type++)
        be_error_examples_free(&browser->examples[type]);
    for (size_t i = 0; i < browser->image_count; i++) {
        be_string_free(&browser->images[i].thumbnail.base64);
        be_string_free(&browser->images[i].patches);
    }
    free(browser->images);
}

/* Whether a line with `entry` selects `image` in a file of --images, which trims it. */
static bool is_list_entry(be_image_finder *finder, const char *entry, uint32_t image) {
    if (!entry)
        return false;
    be_string_buffer line = {};
    be_string_append_printable(&line, entry);
    const bool is_match = line.length && be_find_typed_image(finder, be_trim(line.bytes)) == image;
    finder->failed |= line.failed;
    be_string_free(&line);
    return is_match;
}

static const char *choose_list_entry(be_image_finder *finder, uint32_t index) {
    const be_image *image = &finder->images[index];
    const char *name = be_get_display_name(image);
    return is_list_entry(finder, name, index)        ? name
           : is_list_entry(finder, image->id, index) ? image->id
                                                     : be_get_image_label(image);
}

void be_html_write_browser_images(be_html *html) {
    const be_eval_set *eval_set = html->models->evaluation->eval_set;
    be_image_finder finder = {
        .images = eval_set->images, .count = eval_set->image_count, .directories_given = true};
    be_html_append(html, "<div id=\"image-data\" hidden>\n");
    for (size_t i = 0; i < html->browser->image_count; i++) {
        be_browser_image *item = &html->browser->images[i];
        const be_image *image = &eval_set->images[item->index];
        be_html_append(html, "<i data-name=\"%s", image->name || image->stem ? "" : "Image ");
        be_html_append_text(html, be_get_display_name(image));
        be_html_append(html, "\" data-entry=\"");
        be_html_append_text(html, choose_list_entry(&finder, item->index));
        if (item->patches.length) {
            be_html_append(html, "\" data-patches=\"");
            be_string_append(&html->page.text, item->patches.bytes);
        }
        if (*item->thumbnail.size_warning.text)
            be_html_append(html, "\" data-warning=\"%s", item->thumbnail.size_warning.text);
        be_html_append(html, "\" data-%s=\"", item->thumbnail.failure_reason ? "warning" : "jpeg");
        be_string_append(&html->page.text, item->thumbnail.failure_reason
                                               ? item->thumbnail.failure_reason
                                               : be_string_get(&item->thumbnail.base64));
        be_html_append(html, "\"></i>\n");
        be_string_free(&item->thumbnail.base64);
        be_string_free(&item->patches);
    }
    be_html_append(html, "</div>\n");
    html->page.text.failed |= finder.failed;
    be_image_finder_free(&finder);
}

void be_html_write_browser_classes(be_html *html) {
    const be_eval_set *eval_set = html->models->evaluation->eval_set;
    for (size_t c = 0; c < eval_set->class_count; c++)
        be_html_append_element(html, "option", be_get_class_label(&eval_set->classes[c]));
}

void be_html_write_browser_slices(be_html *html) {
    const be_slices *slices = html->browser->slices;
    for (size_t i = 0; slices && i < slices->count; i++)
        be_html_append_element(html, "option", be_get_slice_label(&slices->items[i]));
}
