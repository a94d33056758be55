/* Ultralytics' NDJSON: a line for the dataset, then one for each image, with the rows of its YOLO label file.
 */
#include <math.h>

#include "base/error.h"
#include "formats/records/fields.h"
#include "formats/records/record_formats.h"
#include "formats/text/duplicate_labels.h"
#include "formats/text/row_shapes.h"

typedef struct ndjson_state {
    be_row_format format;
    be_row_set sorted_rows;
    size_t repeated_row_count, sigma_count;
    bool is_pose_list;
} ndjson_state;

static bool fail_in_header(be_record_reader *reader) {
    return reader->error->status == BOXEVAL_ERROR_INPUT &&
           be_source_fail_at(reader->json.source, reader->record.offset, reader->error);
}

/* `key` is "" in a list of names. */
static bool read_class_name(void *context, const char *key, char, boxeval_error *error) {
    be_record_reader *reader = context;
    be_dataset *dataset = reader->dataset;
    be_row_format *format = &((ndjson_state *)reader->state)->format;
    int64_t number = (int64_t)format->class_count;
    be_json_value value;
    if (!be_json_read_value(&reader->json, &value, error))
        return false;
    if (*key && !be_parse_integer(key, 0, BE_MAX_CLASSES - 1, &number))
        return be_fail(error, "\"class_names\" has the key \"%.60s\"; write integers from 0 to %d", key,
                       BE_MAX_CLASSES - 1) ||
               fail_in_header(reader);
    /* Classes are listed by number, including any that have no name. */
    for (; format->class_count <= (size_t)number; format->class_count++)
        if (be_add_numbered_class(dataset, format->class_count, error) == BE_NONE)
            return fail_in_header(reader);
    be_json_text name;
    be_json_to_text(value, &name);
    dataset->classes_declared = true;
    const uint32_t index = be_add_numbered_class(dataset, (size_t)number, error);
    return (index != BE_NONE &&
            (dataset->classes[index].name = be_dataset_copy_name(dataset, name.bytes, name.length, error))) ||
           fail_in_header(reader);
}

static void declare_keypoints(be_record_reader *reader, size_t count, size_t stride) {
    be_row_format *format = &((ndjson_state *)reader->state)->format;
    reader->dataset->skeleton.keypoint_count = (uint32_t)count;
    reader->dataset->skeleton.values_per_keypoint = (uint32_t)stride;
    format->keypoint_stride = stride;
    format->keypoint_value_count = reader->dataset->keypoint_value_count = count * stride;
    format->has_keypoints = true;
}

static bool read_keypoint_shape(be_record_reader *reader, be_json_value value) {
    reader->number_count = 0;
    if (!be_append_numbers(reader, "kpt_shape", value, 0))
        return false;
    const double *shape = reader->numbers;
    if (reader->number_count != 2 || !(shape[0] >= 1 && shape[0] <= BE_MAX_KEYPOINTS) ||
        shape[0] != floor(shape[0]) || (shape[1] != 2 && shape[1] != 3))
        return be_fail(reader->error, "\"kpt_shape\" is %.*s; write the number of keypoints, then 2 or 3",
                       BE_JSON_FORMAT_ARGS(value));
    declare_keypoints(reader, (size_t)shape[0], (size_t)shape[1]);
    return true;
}

static bool read_sigmas(be_record_reader *reader, be_json_value value) {
    reader->number_count = 0;
    if (!be_append_numbers(reader, "kpt_oks_sigmas", value, 0))
        return false;
    double *sigmas = be_arena_alloc(&reader->dataset->arena, reader->number_count, sizeof *sigmas);
    if (!sigmas)
        return be_fail_memory(reader->error);
    reader->dataset->skeleton.sigmas = memcpy(sigmas, reader->numbers, reader->number_count * sizeof *sigmas);
    ((ndjson_state *)reader->state)->sigma_count = reader->number_count;
    return true;
}

static bool read_task(be_record_reader *reader, be_json_value value) {
    be_row_format *format = &((ndjson_state *)reader->state)->format;
    format->task = be_json_equals(value, "\"segment\"") ? BE_TASK_SEGMENT
                   : be_json_equals(value, "\"pose\"")  ? BE_TASK_POSE
                   : be_json_equals(value, "\"obb\"")   ? BE_TASK_OBB
                                                        : BE_TASK_UNKNOWN;
    return format->task || be_json_equals(value, "\"detect\"") ||
           be_fail(reader->error,
                   "\"task\" is %.*s, which has no boxes; give a dataset for detect, segment, pose or obb",
                   BE_JSON_FORMAT_ARGS(value));
}

static bool apply_header_value(be_record_reader *reader, const char *key, be_json_value value) {
    if (strcmp(key, "task") == 0)
        return read_task(reader, value);
    if (strcmp(key, "kpt_shape") == 0)
        return read_keypoint_shape(reader, value);
    if (strcmp(key, "kpt_oks_sigmas") == 0)
        return !be_stores_shape(reader, BE_SHAPE_KEYPOINTS) || read_sigmas(reader, value);
    return strcmp(key, "file") != 0 ||
           be_fail(reader->error,
                   "the first line describes an image; start the file with the line of type \"dataset\"");
}

static bool read_header_member(be_record_reader *reader, const char *key, char first) {
    boxeval_error *error = reader->error;
    if (strcmp(key, "class_names") == 0 && (first == '{' || first == '['))
        return (first == '{' ? be_json_read_object : be_json_read_array)(&reader->json, read_class_name,
                                                                         reader, error);
    be_json_value value;
    if (!be_json_read_value(&reader->json, &value, error))
        return false;
    return first == 'n' || apply_header_value(reader, key, value) || fail_in_header(reader);
}

/* Without "kpt_shape", the first row decides: triples if each ends in a visibility flag, else pairs. */
static bool infer_keypoints(be_record_reader *reader, const double *values, size_t count) {
    bool has_flags = count % 3 == 0;
    for (size_t i = 2; i < count; i += 3)
        has_flags &= values[i] == 0 || values[i] == 1 || values[i] == 2;
    if ((!has_flags && (count % 3 == 0 || count % 2)) || count > 2 * (size_t)BE_MAX_KEYPOINTS)
        return be_fail(
            reader->error,
            "%zu keypoint values do not determine the skeleton; add \"kpt_shape\" to the first line", count);
    declare_keypoints(reader, count / (has_flags ? 3 : 2), has_flags ? 3 : 2);
    return true;
}

static bool add_row(be_record_reader *reader, be_json_value value) {
    ndjson_state *state = reader->state;
    be_instances *instances = &reader->dataset->instances;
    reader->number_count = 0;
    if (!be_append_numbers(reader, "annotations", value, 0))
        return false;
    if (!reader->number_count)
        return true;
    char name[32] = "";
    const be_text_row row = {name,
                             BE_MIN(strcspn(value.bytes + 1, ",]"), sizeof name),
                             reader->numbers[0],
                             reader->numbers + 1,
                             reader->number_count - 1,
                             0,
                             false};
    memcpy(name, value.bytes + 1, row.name_length);
    be_row_content content;
    if ((state->is_pose_list && !state->format.keypoint_value_count && row.count > 4 &&
         !infer_keypoints(reader, row.numbers + 4, row.count - 4)) ||
        !be_read_text_row(&state->format, &row, &content, reader->error) ||
        ((content.is_polygon || content.geometry_count > 4) &&
         !be_add_row_shapes(instances, &state->format, row.numbers, &content, reader->error)))
        return false;
    return be_add_record_row(reader,
                             be_get_numbered_class(reader, "class", row.class_number, (be_json_value){"", 0}),
                             content.box, be_hash_label_row(row.numbers, row.count), 0);
}

static bool read_row(void *context, const char *, char, boxeval_error *error) {
    be_record_reader *reader = context;
    const size_t offset = reader->json.offset;
    be_json_value value;
    if (!be_json_read_value(&reader->json, &value, error))
        return false;
    if (add_row(reader, value))
        return true;
    be_discard_rows(reader, reader->dataset->instances.count);
    return be_reject_record(reader, offset);
}

static bool read_rows(be_record_reader *reader, const char *key, char first) {
    if (first != '[')
        return be_read_boxes(reader, key, first, NULL, NULL);
    const size_t offset = reader->json.offset, previous_count = reader->dataset->instances.count;
    ((ndjson_state *)reader->state)->is_pose_list = strcmp(key, "pose") == 0;
    if (!be_json_read_array(&reader->json, read_row, reader, reader->error))
        return false;
    return previous_count == reader->record.first_row || previous_count == reader->dataset->instances.count ||
           be_fail(reader->error,
                   "\"%s\" is a second list in \"annotations\"; keep the one for the dataset's task", key) ||
           be_reject_record(reader, offset);
}

static bool read_member(be_record_reader *reader, const char *key, char first) {
    if (!reader->record_count)
        return read_header_member(reader, key, first);
    if (strcmp(key, "annotations") != 0 || reader->record.is_excluded)
        return be_read_other_member(reader, key);
    return first == '{' ? be_read_nested_object(reader, first, read_rows) : read_rows(reader, key, first);
}

static bool end_record(be_record_reader *reader) {
    ndjson_state *state = reader->state;
    if (reader->record_count == 1) {
        be_row_format *format = &state->format;
        format->is_ground_truth = format->is_yolo = format->has_class_indices = format->is_normalized = true;
        be_apply_iou_types(format, reader->options);
        reader->dataset->skeleton.is_yolo = reader->record.is_excluded = true;
    }
    size_t count = 0;
    const bool ok = reader->record.is_excluded ||
                    be_remove_duplicate_labels(&state->sorted_rows, &reader->dataset->instances,
                                               reader->record.first_row, &count, reader->error);
    state->repeated_row_count += count;
    return ok;
}

/* Ultralytics names the images that it downloads by this index; the dataset's record is 0. */
static bool set_position(be_record_reader *reader, uint32_t image) {
    reader->dataset->images[image].position = (uint32_t)(reader->record_count - 1);
    return true;
}

static bool finish_dataset(be_record_reader *reader) {
    const ndjson_state *state = reader->state;
    const be_skeleton *skeleton = &reader->dataset->skeleton;
    if (skeleton->sigmas && state->sigma_count != skeleton->keypoint_count)
        return be_fail(
            reader->error,
            "%s: \"kpt_oks_sigmas\" has %zu numbers, but the skeleton has %u keypoints; fix or remove it",
            reader->input->path, state->sigma_count, skeleton->keypoint_count);
    const size_t count = state->repeated_row_count;
    be_add_note(&reader->dataset->notes, BE_CODE_REPEATED_LABELS, count,
                "%zu repeated label row%s; identical rows count as one object, as in YOLO", count,
                be_pluralize(count));
    return true;
}

static void release_state(void *state) {
    free(((ndjson_state *)state)->sorted_rows.items);
}

const be_record_format be_ndjson_format = {
    .name = "ndjson",
    .title = "Ultralytics NDJSON",
    .signature = "class_names&type|task&type|file&split&type",
    .name_keys = "file",
    .ground_truth_keys = "",
    .layout = BE_LAYOUT_CXCYWHN,
    .class_id_kind = BE_CLASS_ID_INDEX,
    .state_size = sizeof(ndjson_state),
    .read_member = read_member,
    .end_record = end_record,
    .end_image = set_position,
    .finish = finish_dataset,
    .release = release_state,
};
