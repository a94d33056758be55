/* The browser's examples of one IoU type, as JSON that contains no user-supplied text. assets/browser_data.js
 * names the elements of its arrays. -1 is no index. */
#include <inttypes.h>

#include "report/html/browser.h"
#include "report/html/svg_path.h"

/* Of one image. The first example of each group is always embedded, unless only its low score is of note. */
constexpr size_t MAX_LAYER_INSTANCES = 300;
constexpr size_t MAX_BELOW_CONFIDENCE = 3; /* for each label */
constexpr size_t MAX_IMAGE_VERTICES = 12'000;
constexpr size_t MAX_MASK_VERTICES = 300;
constexpr size_t MIN_MASK_VERTICES = 12;
constexpr double VIEW_BOX_SIDE = 4000;
constexpr double DISPLAY_SIDE = 1000; /* in pixels */

/* An instance's id is its index among the image's predictions, and then its objects. */
typedef struct image_writer {
    be_html *html;
    const be_error_examples *examples;
    const be_eval_set *eval_set;
    be_span predictions, objects;
    size_t *group_stamps; /* for each group: the `stamp` of the last image that embeds it */
    size_t stamp;
    be_outline outline;
} image_writer;

typedef struct instance {
    const be_instances *instances;
    uint32_t row, group, label;
    uint32_t matched_row; /* what its error type refers to, or else its pair in the confusion matrix */
    uint32_t partner_id, cell_partner_id;
} instance;

static long convert_index(uint32_t index) {
    return index == BE_NONE ? -1 : (long)index;
}

static uint32_t get_object_id(const image_writer *writer, uint32_t row) {
    return row == BE_NONE ? BE_NONE : writer->predictions.count + row - writer->objects.first;
}

static instance get_instance(const image_writer *writer, uint32_t id) {
    const be_error_examples *examples = writer->examples;
    if (id >= writer->predictions.count) {
        const uint32_t row = writer->objects.first + id - writer->predictions.count,
                       partner = examples->labels.objects.paired_row[row];
        return (instance){&writer->eval_set->objects,
                          row,
                          examples->object_groups[row],
                          examples->labels.objects.type[row],
                          partner,
                          partner == BE_NONE ? BE_NONE : partner - writer->predictions.first,
                          BE_NONE};
    }
    const uint32_t row = writer->predictions.first + id,
                   paired_row = examples->labels.predictions.paired_row[row],
                   partner = paired_row == BE_NONE ? examples->cell_objects[row] : paired_row;
    return (instance){&writer->eval_set->predictions,
                      row,
                      examples->prediction_groups[row],
                      examples->labels.predictions.type[row],
                      partner,
                      get_object_id(writer, partner),
                      get_object_id(writer, examples->cell_objects[row])};
}

/* Sets `is_embedded` for each id, and returns an upper bound on their count. */
static size_t select_instances(const image_writer *writer, bool *is_embedded) {
    size_t layer_counts[BE_LAYER_COUNT + 1] = {}, label_counts[BE_LABEL_COUNT] = {}, count = 0;
    for (uint32_t id = 0; id < writer->predictions.count + writer->objects.count; id++) {
        const instance item = get_instance(writer, id);
        const be_example_key *key = item.group == BE_NONE ? NULL : &writer->examples->groups[item.group].key;
        const be_layer layer = be_get_layer(item.label, item.instances->is_ground_truth);
        bool is_selected;
        if (key && key->is_below_confidence && key->true_class == BE_NONE)
            is_selected = label_counts[item.label]++ < MAX_BELOW_CONFIDENCE;
        else
            is_selected = (key && writer->group_stamps[item.group] != writer->stamp) ||
                          ((key || layer != BE_LAYER_COUNT) && layer_counts[layer] < MAX_LAYER_INSTANCES);
        if (!is_selected)
            continue;
        if (key)
            writer->group_stamps[item.group] = writer->stamp;
        layer_counts[layer]++;
        const uint32_t ids[] = {id, item.partner_id, item.cell_partner_id};
        for (size_t i = 0; i < BE_COUNT(ids); i++)
            if (ids[i] != BE_NONE && !is_embedded[ids[i]]) {
                is_embedded[ids[i]] = true;
                count++;
            }
    }
    return count;
}

static be_decimal format_number(double value) {
    be_decimal result = {"null"};
    if (isfinite(value))
        be_format(result.text, sizeof result.text, "%.7g", value);
    return result;
}

static void add_geometry(const image_writer *writer, const be_view_box *view_box) {
    be_html *html = writer->html;
    const be_box bounds = be_compute_outline_bounds(&writer->outline);
    const be_point low = be_convert_to_view_box((be_point){bounds.x, bounds.y}, view_box),
                   high =
                       be_convert_to_view_box((be_point){bounds.x + bounds.w, bounds.y + bounds.h}, view_box);
    be_html_append(html, "[%.0f,%.0f,%.0f,%.0f]", low.x, low.y, high.x - low.x, high.y - low.y);
    if (be_get_iou_type(writer->eval_set) == &be_bbox_iou_type)
        return;
    be_html_append(html, ",%.0f,\"",
                   be_convert_to_view_box(be_find_tag_anchor(&writer->outline), view_box).x);
    be_string_append_svg_path(&html->page.text, &writer->outline, false, view_box);
    be_html_append(html, "\",\"");
    be_string_append_svg_path(&html->page.text, &writer->outline, true, view_box);
    be_html_append(html, "\"");
}

static void add_instance(const image_writer *writer, uint32_t id, const instance *item,
                         const be_view_box *view_box) {
    const bool is_object = item->instances->is_ground_truth;
    const double iou = be_get_matched_overlap(writer->examples->analysis->evaluation,
                                              is_object ? item->matched_row : item->row,
                                              is_object ? item->row : item->matched_row);
    const be_layer layer = be_get_layer(item->label, is_object);
    be_html_append(writer->html, "[%u,%u,%ld,%u,%u,%s,%ld,%ld,%s,", id,
                   be_get_source_index(item->instances, item->row), convert_index(item->group),
                   item->instances->class_index[item->row],
                   layer == BE_LAYER_COUNT ? BE_LAYER_IGNORED : layer,
                   format_number(is_object ? NAN : item->instances->score[item->row]).text,
                   convert_index(item->partner_id), convert_index(item->cell_partner_id),
                   isnan(iou) ? "null" : be_html_format_metric(iou).text);
    add_geometry(writer, view_box);
    be_html_append(writer->html, "]");
}

static bool add_image(image_writer *writer, const be_browser_image *image) {
    const be_image_frame frame = be_compute_image_frame(writer->eval_set, image->index,
                                                        image->thumbnail.width, image->thumbnail.height);
    const double aspect = fmin(fmax(frame.aspect, 0.02), 50);
    const be_view_box view_box = {frame, round(VIEW_BOX_SIDE * fmin(aspect, 1)),
                                  round(VIEW_BOX_SIDE / fmax(aspect, 1))};
    writer->predictions = be_get_prediction_rows(writer->eval_set, image->index);
    writer->objects = be_get_object_rows(writer->eval_set, image->index);
    writer->stamp++;
    const uint32_t id_count = writer->predictions.count + writer->objects.count;
    bool *is_embedded = be_alloc_zero(id_count, sizeof *is_embedded);
    if (!is_embedded)
        return false;
    const size_t count = select_instances(writer, is_embedded);
    const size_t vertex_count = BE_MAX(MAX_IMAGE_VERTICES / BE_MAX(count, 1), MIN_MASK_VERTICES);
    const be_outline_params params =
        be_make_outline_params(frame, DISPLAY_SIDE, BE_MIN(vertex_count, MAX_MASK_VERTICES));
    be_html_append(writer->html, "[%.0f,%.0f", view_box.width, view_box.height);
    bool ok = true;
    for (uint32_t id = 0; ok && id < id_count; id++) {
        if (!is_embedded[id])
            continue;
        const instance item = get_instance(writer, id);
        be_html_append(writer->html, ",");
        ok = be_trace_outline(&writer->outline, writer->eval_set, item.instances, item.row, params);
        if (ok)
            add_instance(writer, id, &item, &view_box);
    }
    be_html_append(writer->html, "]");
    free(is_embedded);
    return ok;
}

static void add_images(be_html *html, const be_error_examples *examples) {
    image_writer writer = {.html = html,
                           .examples = examples,
                           .eval_set = html->models->evaluation->eval_set,
                           .group_stamps = be_alloc_zero(examples->group_count, sizeof(size_t))};
    bool ok = writer.group_stamps != NULL;
    be_html_append(html, "\"images\":[");
    for (size_t i = 0; ok && i < html->browser->image_count; i++) {
        be_html_append(html, "%s", i ? ",\n" : "");
        ok = add_image(&writer, &html->browser->images[i]);
    }
    be_html_append(html, "]");
    html->page.text.failed |= !ok;
    free(writer.group_stamps);
    be_outline_free(&writer.outline);
}

static void add_groups(be_html *html, const be_error_examples *examples) {
    be_html_append(html, "\"groups\":[");
    for (size_t i = 0; i < examples->group_count; i++) {
        const be_example_key *key = &examples->groups[i].key;
        be_html_append(html, "%s[%zu,%u,%ld,%ld,%d,%d,%d,%d]", i ? "," : "", examples->groups[i].count,
                       key->class_index, convert_index(key->true_class), convert_index(key->predicted_class),
                       key->label, key->is_object, key->is_below_confidence, key->issue);
    }
    be_html_append(html, "],\n");
}

static void add_matrix_indices(be_html *html) {
    uint8_t *indices = be_html_list_matrix_indices(html->models->analysis);
    html->page.text.failed |= !indices;
    be_html_append(html, "\"matrixIndices\":[");
    for (size_t c = 0; indices && c <= html->models->evaluation->eval_set->class_count; c++)
        be_html_append(html, "%s%d", c ? "," : "", indices[c]);
    be_html_append(html, "],\n");
    free(indices);
}

/* For each slice, its indices in the page's images. */
static void add_slices(be_html *html) {
    const be_browser *browser = html->browser;
    uint32_t *numbers = be_alloc_zero(html->models->evaluation->eval_set->image_count, sizeof *numbers);
    html->page.text.failed |= !numbers;
    for (uint32_t i = 0; numbers && i < browser->image_count; i++)
        numbers[browser->images[i].index] = i + 1;
    be_html_append(html, "\"slices\":[");
    for (size_t index = 0; numbers && browser->slices && index < browser->slices->count; index++) {
        const be_slice *slice = &browser->slices->items[index];
        be_html_append(html, "%s[", index ? "," : "");
        for (size_t i = 0, count = 0; i < slice->image_count; i++)
            if (numbers[slice->images[i]])
                be_html_append(html, "%s%u", count++ ? "," : "", numbers[slice->images[i]] - 1);
        be_html_append(html, "]");
    }
    be_html_append(html, "],\n");
    free(numbers);
}

static void add_names(be_html *html) {
    be_html_append(html, "\"labels\":[");
    for (size_t i = 0; i < BE_LABEL_COUNT; i++)
        be_html_append(html, "%s[\"%s\",\"%s\"]", i ? "," : "", be_error_type_infos[i].name,
                       be_error_type_infos[i].description);
    be_html_append(html, "],\"layers\":[");
    for (size_t i = 0; i < BE_LAYER_COUNT; i++)
        be_html_append(html, "%s[\"%s\",\"%s\"]", i ? "," : "", be_layer_infos[i].name,
                       be_layer_infos[i].description);
    be_html_append(html, "],\n");
}

void be_html_write_browser_data(be_html *html) {
    const be_evaluation *evaluation = html->models->evaluation;
    const be_eval_set *eval_set = evaluation->eval_set;
    const be_error_examples *examples = html->browser->examples;
    while (examples->analysis != html->models->analysis)
        examples++;
    be_html_append(html, "{\"runId\":\"%016" PRIx64 " %s %zu %s\",", eval_set->fingerprint,
                   evaluation->params.iou_type->name, eval_set->predictions.count,
                   be_format_double(be_get_metric_value(evaluation, "mAP")).text);
    be_html_append(html, "\"similarity\":\"%s\",\"confidence\":%s,\"imageCount\":%zu,\n",
                   be_html_get_similarity(html), format_number(evaluation->confidence).text,
                   eval_set->image_count);
    add_names(html);
    add_matrix_indices(html);
    add_slices(html);
    add_groups(html, examples);
    add_images(html, examples);
    be_html_append(html, "}");
}
