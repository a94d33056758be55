/* Label Studio's tasks, as JSON or JSON-MIN. A task's "annotations" are the ground truth, and its
 * "predictions" are the predictions. */
#include "base/error.h"
#include "base/path.h"
#include "formats/records/fields.h"
#include "formats/records/label_studio_regions.h"
#include "formats/records/record_formats.h"

#define UPLOAD_DIRECTORY "/data/upload/"
constexpr size_t UPLOAD_PREFIX_DIGITS = 8;

typedef struct annotation {
    size_t result_offset; /* 0 if it has no "result" */
    bool is_canceled, is_ground_truth;
} annotation;

typedef struct task_state {
    annotation current, selected;
    size_t count, ground_truth_count; /* of annotations that are not canceled, or of predictions */
    size_t image_count;
    bool has_data; /* so this is not JSON-MIN */
    bool has_annotation_id, is_upload;
} task_state;

typedef struct label_studio_state {
    be_region_counts regions;
    task_state task;
    be_examples unannotated_images;
    be_intern original_names; /* of uploaded images */
    uint32_t *first_uploads;  /* the image of each */
    size_t upload_capacity;
    bool has_predictions;
} label_studio_state;

static task_state *get_task(const be_record_reader *reader) {
    return &((label_studio_state *)reader->state)->task;
}

static int parse_hex_digit(char digit) {
    return be_is_digit(digit)                               ? digit - '0'
           : (digit | 0x20) >= 'a' && (digit | 0x20) <= 'f' ? (digit | 0x20) - 'a' + 10
                                                            : -1;
}

/* Returns the file's path within `url`, which it modifies. */
static char *extract_path(char *url, bool *is_upload) {
    *is_upload = false;
    char *local_path = strstr(url, "/?d=");
    if (!local_path && !strstr(url, "://") && strncmp(url, UPLOAD_DIRECTORY, strlen(UPLOAD_DIRECTORY)) != 0)
        return url;
    char *path = local_path ? local_path + strlen("/?d=") : url, *output = path;
    for (const char *cursor = path; *cursor && *cursor != '?'; cursor++) {
        const bool is_escape =
            *cursor == '%' && parse_hex_digit(cursor[1]) > 0 && parse_hex_digit(cursor[2]) >= 0;
        *output++ =
            is_escape ? (char)(16 * parse_hex_digit(cursor[1]) + parse_hex_digit(cursor[2])) : *cursor;
        cursor += is_escape ? 2 : 0;
    }
    *output = '\0';
    if (!strstr(path, UPLOAD_DIRECTORY))
        return path;
    /* The server prepends a random prefix to the name of an uploaded file. */
    char *name = path + (be_get_basename(path) - path);
    *is_upload =
        strspn(name, "0123456789abcdef") == UPLOAD_PREFIX_DIGITS && name[UPLOAD_PREFIX_DIGITS] == '-';
    return name;
}

/* The labeling configuration chooses the key of the image, so any value with an image's extension counts. */
static bool read_data_member(be_record_reader *reader, const char *key, char first) {
    const size_t offset = reader->json.offset;
    task_state *task = get_task(reader);
    if (!be_read_other_member(reader, key))
        return false;
    if (first != '"' || task->image_count == SIZE_MAX)
        return true;
    const be_window *window = &reader->json.window;
    be_json_text url;
    be_json_to_text((be_json_value){window->bytes + (offset - window->offset), reader->json.offset - offset},
                    &url);
    bool is_upload;
    const char *path = extract_path(url.bytes, &is_upload);
    const bool is_image_key = strcmp(key, "image") == 0;
    if (!is_image_key && !be_path_is_image(path))
        return true;
    task->image_count = is_image_key ? SIZE_MAX : task->image_count + 1;
    task->is_upload = is_upload;
    reader->record.name.length = 0;
    be_string_append(&reader->record.name, path);
    return true;
}

static bool read_annotation_member(be_record_reader *reader, const char *key, char first) {
    annotation *current = &get_task(reader)->current;
    if (strcmp(key, "result") == 0) {
        current->result_offset = reader->json.offset;
        if (!be_is_ground_truth(reader))
            return be_read_regions(reader, key, first);
    }
    current->is_canceled |= first == 't' && be_is_listed_key(key, "was_cancelled|skipped");
    current->is_ground_truth |= first == 't' && strcmp(key, "ground_truth") == 0;
    return be_json_skip_value(&reader->json, reader->error);
}

static bool read_annotation(void *context, const char *, char first, boxeval_error *error) {
    be_record_reader *reader = context;
    task_state *task = get_task(reader);
    if (first != '{') {
        (void)be_fail(error, "the task lists its %s only by id; export the tasks with their full content",
                      be_is_ground_truth(reader) ? "annotations" : "predictions");
        return be_source_fail_at(reader->json.source, reader->json.offset, error);
    }
    const size_t offset = reader->json.offset;
    task->current = (annotation){};
    if (!be_read_nested_object(reader, first, read_annotation_member))
        return false;
    if (task->current.is_canceled)
        return true;
    if (!task->current.result_offset)
        return be_fail(error, "there is no \"result\"; write the list of regions, or [] for none") ||
               be_source_fail_at(reader->json.source, offset, error);
    task->count++;
    task->ground_truth_count += task->current.is_ground_truth;
    if (task->count == 1 || task->current.is_ground_truth)
        task->selected = task->current;
    return true;
}

static bool is_ambiguous(const task_state *task) {
    return task->count > 1 && task->ground_truth_count != 1;
}

/* An annotation's flags follow its result, so the selected one is read afterwards. */
static bool read_annotations(be_record_reader *reader) {
    be_json_reader *json = &reader->json;
    const task_state *task = get_task(reader);
    if (!be_json_read_array(json, read_annotation, reader, reader->error))
        return false;
    if (!be_is_ground_truth(reader) || !task->selected.result_offset || is_ambiguous(task))
        return true;
    const size_t end = json->offset;
    char first;
    json->offset = task->selected.result_offset;
    const bool ok = be_json_peek(json, &first, reader->error) && be_read_regions(reader, "result", first);
    json->offset = end;
    return ok;
}

/* In JSON-MIN, each control's list has a key that the user chose. Its first element shows its kind. A region
 * outside a list goes to be_read_regions too, which rejects it. */
static bool read_control(be_record_reader *reader, const char *key, bool is_list) {
    be_json_reader *json = &reader->json;
    const size_t start = json->offset;
    json->offset += is_list;
    be_json_value element = {"", 0};
    char first;
    if (!be_json_peek(json, &first, reader->error) ||
        (first == '{' && !be_json_read_value(json, &element, reader->error)))
        return false;
    const bool has_regions =
        (be_json_find_member(element, "x").length || be_json_find_member(element, "points").length ||
         be_json_find_member(element, "rle").length) &&
        !be_json_find_member(element, "choices").length && !be_json_find_member(element, "text").length &&
        !be_json_find_member(element, "taxonomy").length && !be_json_find_member(element, "number").length &&
        !be_json_find_member(element, "rating").length;
    json->offset = start;
    if (!has_regions)
        return be_json_skip_value(json, reader->error);
    get_task(reader)->count = 1;
    return be_json_peek(json, &first, reader->error) && be_read_regions(reader, key, first);
}

static bool read_member(be_record_reader *reader, const char *key, char first) {
    label_studio_state *state = reader->state;
    task_state *task = &state->task;
    if (first == '{' && strcmp(key, "data") == 0) {
        task->has_data = true;
        task->image_count = 0;
        return be_read_nested_object(reader, first, read_data_member);
    }
    if (first == '[' && be_is_listed_key(key, "annotations|completions|predictions"))
        return (*key == 'p') != be_is_ground_truth(reader) ? read_annotations(reader)
                                                           : be_json_skip_value(&reader->json, reader->error);
    if (first == '[' || (first == '{' && !task->has_data))
        return read_control(reader, key, first == '[');
    task->has_annotation_id |= strcmp(key, "annotation_id") == 0 && first != 'n';
    return task->has_data ? be_read_other_member(reader, key) : read_data_member(reader, key, first);
}

static bool end_task(be_record_reader *reader) {
    label_studio_state *state = reader->state;
    const task_state *task = &state->task;
    be_image_record *record = &reader->record;
    if (is_ambiguous(task))
        return be_fail(
            reader->error,
            be_is_ground_truth(reader)
                ? "the task has %zu annotations; mark one as \"ground_truth\", or delete the others"
                : "the task has %zu predictions; keep those of one \"model_version\"",
            task->count);
    if (task->image_count > 1 && task->image_count != SIZE_MAX)
        return be_fail(reader->error, "the task has %zu images; give the labeled one the key \"image\"",
                       task->image_count);
    if (state->regions.unlabeled_count > state->regions.separate_label_count)
        return be_fail(reader->error, "a region of the task has no label; label or delete it");
    state->has_predictions |= task->count != 0;
    if (be_is_ground_truth(reader) && !task->count && !task->has_annotation_id && !record->is_excluded &&
        record->name.length) {
        record->is_excluded = true;
        be_examples_add(&state->unannotated_images, be_get_basename(record->name.bytes));
    }
    return true;
}

/* Predictions may use an uploaded image's original name or its stored one, so one becomes `name` and the
 * other `stem`. `name` is the original, unless several uploads have it. */
static bool name_upload(be_record_reader *reader, uint32_t index) {
    label_studio_state *state = reader->state;
    be_dataset *dataset = reader->dataset;
    be_image *image = &dataset->images[index];
    if (!state->task.is_upload || !image->name || image->stem)
        return true;
    const char *original_name = image->name + UPLOAD_PREFIX_DIGITS + 1;
    const size_t name_count = state->original_names.count;
    const uint32_t name_index = be_intern_add(&state->original_names, original_name, strlen(original_name));
    if (name_index == BE_NONE || !BE_RESERVE(state->first_uploads, state->upload_capacity, name_count + 1))
        return be_fail_memory(reader->error);
    if (name_index == name_count) {
        state->first_uploads[name_index] = index;
        image->stem =
            be_dataset_copy_name(dataset, image->name, be_get_stem_length(image->name), reader->error);
        image->name = original_name;
        return image->stem;
    }
    /* In ground truth the original name stays as the stem, so a prediction that uses it is ambiguous. */
    const uint32_t first_index = state->first_uploads[name_index];
    be_image *first_image = &dataset->images[first_index];
    first_image->name = dataset->image_keys.items[first_index].bytes;
    first_image->stem = image->stem =
        be_is_ground_truth(reader)
            ? be_dataset_copy_name(dataset, original_name, be_get_stem_length(original_name), reader->error)
            : NULL;
    return image->stem || !be_is_ground_truth(reader);
}

static void begin_task(be_record_reader *reader) {
    label_studio_state *state = reader->state;
    state->task = (task_state){};
    state->regions = (be_region_counts){.skipped_count = state->regions.skipped_count};
    reader->file_name = NULL; /* a task's file is named by its id */
}

static bool finish_tasks(be_record_reader *reader) {
    const label_studio_state *state = reader->state;
    const be_examples *images = &state->unannotated_images;
    const size_t skipped_count = state->regions.skipped_count;
    be_add_note(&reader->dataset->notes, BE_CODE_SHAPES_WITHOUT_BOXES, skipped_count,
                "%zu ellipse, brush or keypoint region%s skipped; rectangles and polygons count",
                skipped_count, be_pluralize(skipped_count));
    if (!be_is_ground_truth(reader))
        return state->has_predictions ||
               be_fail(reader->error,
                       "%s: no task has \"predictions\"; export them too, and check that the ground truth "
                       "comes first",
                       reader->input->source ? reader->input->source->name : reader->input->path);
    be_add_note(&reader->dataset->notes, BE_CODE_IMAGES_WITHOUT_ANNOTATIONS, images->count,
                "%zu task%s with no annotation, or only canceled ones (%s); excluded", images->count,
                be_pluralize(images->count), images->text);
    return true;
}

static void release_state(void *context) {
    label_studio_state *state = context;
    be_intern_free(&state->original_names);
    free(state->first_uploads);
}

const be_record_format be_label_studio_format = {
    .name = "label-studio",
    .title = "Label Studio JSON",
    .signature =
        "annotations/result|completions/result|predictions/result|data&annotations|data&predictions&id|"
        "*/rectanglelabels|*/polygonlabels|annotator&annotation_id",
    .ground_truth_keys = "",
    .prediction_keys = "",
    .layout = BE_LAYOUT_XYWHN,
    .state_size = sizeof(label_studio_state),
    .begin_record = begin_task,
    .read_member = read_member,
    .end_record = end_task,
    .end_image = name_upload,
    .finish = finish_tasks,
    .release = release_state,
};
