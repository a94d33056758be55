/* Lines and labels keep their size on any screen: boxes are positioned in percent of the frame, and outlines
 * have non-scaling strokes. */
#include "report/html/annotated_image.h"

#include "report/html/svg_path.h"

constexpr size_t MAX_LAYER_INSTANCES = 300;
constexpr size_t MAX_LAYER_VERTICES = 12'000;
constexpr size_t MAX_MASK_VERTICES = 600;
constexpr double VIEW_BOX_SIZE = 2000; /* outlines have integer coordinates up to this, on both axes */
constexpr double DISPLAY_SIDE = 1000;  /* of an enlarged frame, in pixels */

/* The rows of one image in one model's evaluation set. */
typedef struct view {
    const be_error_analysis *analysis;
    const be_eval_set *eval_set;
    be_span objects, predictions;
} view;

static view make_view(const be_html *html, size_t model, uint32_t image) {
    view result = {.analysis = html->models[model].analysis,
                   .eval_set = html->models[model].evaluation->eval_set};
    if (image != BE_NONE) {
        result.objects = be_get_object_rows(result.eval_set, image);
        result.predictions = be_get_prediction_rows(result.eval_set, image);
    }
    return result;
}

/* Of the image in the first model that has it, extended by the boxes of the other where no size is known. */
static be_image_frame compute_frame(const be_annotated_image *item, const view *views) {
    const be_thumbnail *thumbnail = &item->page_image->thumbnail;
    const uint32_t indices[] = {item->first_index, item->index};
    be_image_frame result = {};
    for (size_t i = 0; i < BE_COUNT(indices); i++) {
        if (indices[i] == BE_NONE)
            continue;
        const be_image_frame size =
            be_compute_image_frame(views[i].eval_set, indices[i], thumbnail->width, thumbnail->height);
        if (!result.width) {
            result = size;
        } else if (size.width > result.width || size.height > result.height) {
            result.width = fmax(result.width, size.width);
            result.height = fmax(result.height, size.height);
            result.aspect = result.width / result.height;
        }
    }
    return result;
}

static double convert_to_percent(double position, double extent) {
    return fmin(fmax(100 * position / extent, 0), 100);
}

static const be_instances *get_instances(const view *rows, be_layer kind) {
    return be_layer_infos[kind].is_ground_truth ? &rows->eval_set->objects : &rows->eval_set->predictions;
}

static bool has_outlines(const view *rows) {
    return be_get_iou_type(rows->eval_set) != &be_bbox_iou_type;
}

static void add_title(be_html *html, const view *rows, be_layer kind, uint32_t row) {
    const be_instances *instances = get_instances(rows, kind);
    be_html_append(html, "<title>");
    be_html_append_text(html, be_get_class_label(&rows->eval_set->classes[instances->class_index[row]]));
    if (!instances->is_ground_truth)
        be_html_append(html, " %.2f", instances->score[row]);
    be_html_append(html, "\n%s", be_layer_infos[kind].description);
    if (kind == BE_LAYER_FALSE_POSITIVE)
        be_html_append(html, " (%s)",
                       be_error_type_infos[rows->analysis->labels.predictions.type[row]].description);
    be_html_append(html, "</title>");
}

static void add_box(be_html *html, const view *rows, be_image_frame size, be_layer kind, uint32_t row) {
    const be_box box = get_instances(rows, kind)->box[row];
    const double left = convert_to_percent(fmin(box.x, box.x + box.w), size.width),
                 right = convert_to_percent(fmax(box.x, box.x + box.w), size.width),
                 top = convert_to_percent(fmin(box.y, box.y + box.h), size.height),
                 bottom = convert_to_percent(fmax(box.y, box.y + box.h), size.height);
    be_html_append(html, "<rect x=\"%.2f%%\" y=\"%.2f%%\" width=\"%.2f%%\" height=\"%.2f%%\">", left, top,
                   fmax(right - left, 0.1), fmax(bottom - top, 0.1));
    add_title(html, rows, kind, row);
    be_html_append(html, "</rect>");
}

static void add_outline(be_html *html, const view *rows, be_image_frame size, be_layer kind, uint32_t row,
                        const be_outline *outline) {
    const be_view_box view_box = {size, VIEW_BOX_SIZE, VIEW_BOX_SIZE};
    be_html_append(html, "<g>");
    add_title(html, rows, kind, row);
    for (size_t i = 0; i < outline->path_count; i++) {
        const bool is_keypoint = outline->paths[i].kind == BE_PATH_POINT;
        if (i && is_keypoint == (outline->paths[i - 1].kind == BE_PATH_POINT))
            continue;
        be_html_append(html, "<path%s d=\"", is_keypoint ? " class=\"points\"" : "");
        be_string_append_svg_path(&html->page.text, outline, is_keypoint, &view_box);
        be_html_append(html, "\"/>");
    }
    /* tags.js puts the tag at an end of this invisible line. */
    const be_box bounds = be_compute_outline_bounds(outline);
    const be_point top = be_convert_to_view_box(be_find_tag_anchor(outline), &view_box),
                   bottom = be_convert_to_view_box((be_point){.y = bounds.y + bounds.h}, &view_box);
    be_html_append(html, "<line x1=\"%.0f\" y1=\"%.0f\" x2=\"%.0f\" y2=\"%.0f\"/></g>\n", top.x, top.y, top.x,
                   bottom.y);
}

typedef struct layer_counts {
    size_t total, drawn;
} layer_counts;

static layer_counts add_layer(be_html *html, const view *rows, be_image_frame size, be_layer kind) {
    const bool is_ground_truth = be_layer_infos[kind].is_ground_truth;
    const be_error_labels *labels = &rows->analysis->labels;
    const uint8_t *label = is_ground_truth ? labels->objects.type : labels->predictions.type;
    const be_span span = is_ground_truth ? rows->objects : rows->predictions;
    layer_counts counts = {};
    for (uint32_t row = span.first; row < span.first + span.count; row++)
        counts.total += be_get_layer(label[row], is_ground_truth) == kind;
    const size_t max_drawn = BE_MIN(counts.total, MAX_LAYER_INSTANCES);
    const be_outline_params params = be_make_outline_params(
        size, DISPLAY_SIDE, BE_MIN(MAX_MASK_VERTICES, MAX_LAYER_VERTICES / BE_MAX(max_drawn, 1)));
    be_outline outline = {};
    size_t vertex_count = 0;
    be_html_append(html, "<g class=\"%s\">", be_layer_infos[kind].name);
    for (uint32_t row = span.first; counts.drawn < max_drawn && vertex_count < MAX_LAYER_VERTICES; row++) {
        if (be_get_layer(label[row], is_ground_truth) != kind)
            continue;
        if (!has_outlines(rows))
            add_box(html, rows, size, kind, row);
        else if (be_trace_outline(&outline, rows->eval_set, get_instances(rows, kind), row, params))
            add_outline(html, rows, size, kind, row, &outline);
        else
            html->page.text.failed = true;
        vertex_count += outline.vertex_count;
        counts.drawn++;
    }
    be_html_append(html, "</g>");
    be_outline_free(&outline);
    return counts;
}

static void add_thumbnail(be_html *html, be_page_image *item) {
    html->page.text.failed |= item->thumbnail.base64.failed;
    if (item->thumbnail.failure_reason)
        return;
    if (!item->thumbnail.base64.length) {
        be_html_append(html, "<use href=\"#thumbnail-%zu\"/>", item->number);
        return;
    }
    be_html_append(
        html,
        "<image id=\"thumbnail-%zu\" width=\"100%%\" height=\"100%%\" preserveAspectRatio=\"none\" "
        "href=\"data:image/jpeg;base64,%s\"/>",
        item->number, be_string_get(&item->thumbnail.base64));
    be_string_free(&item->thumbnail.base64);
}

static void add_view(be_html *html, const be_annotated_image *item, const view *rows, be_image_frame size,
                     size_t model) {
    be_html_append(html,
                   "<div class=\"view\"><div class=\"stage\"><div class=\"frame\" style=\"--aspect:%.4f\">",
                   fmin(fmax(size.aspect, 0.02), 50));
    be_html_append(html, "<svg role=\"img\" aria-label=\"Objects and predictions\"");
    if (has_outlines(rows))
        be_html_append(html, " viewBox=\"0 0 %.0f %.0f\" preserveAspectRatio=\"none\"", VIEW_BOX_SIZE,
                       VIEW_BOX_SIZE);
    be_html_append(html, ">");
    add_thumbnail(html, item->page_image);
    size_t counts[BE_LAYER_COUNT], max_drawn = 0;
    bool is_truncated = false;
    for (be_layer kind = 0; kind < BE_LAYER_COUNT; kind++) {
        const layer_counts result = add_layer(html, rows, size, kind);
        counts[kind] = result.total;
        max_drawn = BE_MAX(max_drawn, result.drawn);
        is_truncated |= result.drawn < result.total;
    }
    be_html_append(html, "</svg></div></div><p class=\"counts\">");
    be_html_append_model_name(html, model);
    be_html_append(html, "<span>%s found</span><span>%s missed</span><span>%s FP</span>",
                   be_html_format_count(counts[BE_LAYER_FOUND]).text,
                   be_html_format_count(counts[BE_LAYER_MISSED]).text,
                   be_html_format_count(counts[BE_LAYER_FALSE_POSITIVE]).text);
    if (is_truncated)
        be_html_append(html, "<small>at most %zu of each are drawn</small>", max_drawn);
    be_html_append(html, "</p></div>\n");
}

void be_html_write_annotated_image(be_html *html, const be_annotated_image *item) {
    const be_page_image *page_image = item->page_image;
    const view views[] = {make_view(html, 0, item->first_index), make_view(html, item->model, item->index)};
    const size_t view_count = item->model ? 2 : 1;
    const be_image_frame size = compute_frame(item, views);
    be_html_append(html, "<figure><figcaption><strong>%s",
                   page_image->image->name || page_image->image->stem ? "" : "Image ");
    be_html_append_text(html, be_get_display_name(page_image->image));
    be_html_append(html, "</strong>");
    if (page_image->thumbnail.failure_reason)
        be_html_append_element(html, "small", page_image->thumbnail.failure_reason);
    if (*page_image->thumbnail.size_warning.text)
        be_html_append_element(html, "small", page_image->thumbnail.size_warning.text);
    be_html_append(html, "</figcaption>");
    for (size_t i = 0; i < view_count; i++)
        add_view(html, item, &views[i], size, i ? item->model : 0);
    be_html_append(html, "</figure>\n");
}
