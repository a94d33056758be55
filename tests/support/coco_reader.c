#include "support/coco_reader.h"

#include "formats/json/reader.h"

bool coco_read_text(be_dataset *dataset, const char *text, size_t length, coco_read_config config,
                    be_error_list *error_list, boxeval_error *error) {
    const be_source source = {.name = "x.json", .size = length, .descriptor = -1, .memory = (char *)text};
    const be_options options = {.runtime = {.threads = BE_MAX(config.threads, 1), .isa = config.isa},
                                .image_field = config.image_field,
                                .error_list = config.lint ? error_list : NULL};
    dataset->instances.is_ground_truth = config.is_ground_truth;
    return be_read_coco_in_chunks(dataset, &source, &options,
                                  config.chunk_bytes ? config.chunk_bytes : BE_JSON_CHUNK_BYTES, error);
}

static void format_entry(be_string_buffer *text, const char *id, bool id_is_text, const char *name,
                         bool is_declared) {
    const char *quote = id_is_text ? "'" : "";
    be_string_appendf(text, "%s%s%s %s%s", quote, id ? id : "-", quote, name ? name : "-",
                      is_declared ? " declared" : "");
}

static void format_class_list(const be_dataset *dataset, const char *label, be_span span,
                              be_string_buffer *text) {
    for (uint32_t i = 0; i < span.count; i++)
        be_string_appendf(text, " %s:%s", label, dataset->classes[dataset->class_lists[span.first + i]].id);
}

static void format_image(const be_dataset *dataset, const be_image *image, be_string_buffer *text) {
    be_string_append(text, "image ");
    format_entry(text, image->id, image->id_is_text, image->name, image->is_declared);
    if (image->width || image->height)
        be_string_appendf(text, " %gx%g", image->width, image->height);
    if (image->group)
        be_string_appendf(text, " group:%s", image->group);
    format_class_list(dataset, "negative", image->negative_classes, text);
    format_class_list(dataset, "not_exhaustive", image->not_exhaustive_classes, text);
    be_string_append(text, "\n");
}

void coco_format_dataset(const be_dataset *dataset, be_string_buffer *text) {
    for (size_t i = 0; i < dataset->image_count; i++)
        format_image(dataset, &dataset->images[i], text);
    for (size_t i = 0; i < dataset->class_count; i++) {
        const be_class *category = &dataset->classes[i];
        be_string_append(text, "class ");
        format_entry(text, category->id, category->id_is_text, category->name, category->is_declared);
        be_string_appendf(text, "%s%.1s\n", category->frequency ? " " : "", &category->frequency);
    }
    const be_instances *boxes = &dataset->instances;
    for (size_t row = 0; row < boxes->count; row++) {
        const be_box box = boxes->box[row];
        be_string_appendf(text, "box %u %u [%.17g %.17g %.17g %.17g] %.17g", boxes->image[row],
                          boxes->class_index[row], box.x, box.y, box.w, box.h, boxes->score[row]);
        if (boxes->is_ground_truth && boxes->flags[row])
            be_string_appendf(text, " flags:%d", boxes->flags[row]);
        const be_shape *keypoints = be_get_shape(boxes, BE_SHAPE_KEYPOINTS, row);
        if (keypoints)
            be_string_appendf(text, " keypoints:%llx",
                              (unsigned long long)be_hash(keypoints, keypoints->size));
        be_string_append(text, "\n");
    }
    for (size_t i = 0; i < dataset->notes.count; i++)
        be_string_appendf(text, "note %s %zu\n", dataset->notes.items[i].code, dataset->notes.items[i].count);
}

static void format_error_list(const be_error_list *error_list, be_string_buffer *text) {
    for (size_t i = 0; i < error_list->count; i++) {
        const be_input_error *input_error = &error_list->items[i];
        be_string_appendf(text, "input error %s %zu\n", be_note_infos[input_error->code].name,
                          input_error->count);
        for (size_t example = 0; example < BE_MIN(input_error->count, BE_MAX_ERROR_EXAMPLES); example++)
            be_string_appendf(text, "  %s\n", input_error->examples[example]);
    }
}

char *coco_read_to_string(const char *text, size_t length, coco_read_config config) {
    be_dataset dataset = {};
    be_error_list error_list = {};
    be_string_buffer result = {};
    boxeval_error error;
    if (coco_read_text(&dataset, text, length, config, &error_list, &error)) {
        coco_format_dataset(&dataset, &result);
        format_error_list(&error_list, &result);
    } else {
        be_string_appendf(&result, "error: %s", error.message);
    }
    be_error_list_free(&error_list);
    be_dataset_free(&dataset);
    return be_string_release(&result, &error);
}
