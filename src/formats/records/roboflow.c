/* Responses of Roboflow's inference server and Python package. */
#include <math.h>

#include "base/error.h"
#include "formats/coco/masks.h"
#include "formats/records/fields.h"
#include "formats/records/record_formats.h"

enum {
    BOX,
    SCORE = 4,
    CLASS_NAME,
    CLASS_ALIAS,
    CLASS_ID,
    POINTS,
    RLE,
    KEYPOINTS,
    IMAGE_PATH
};
static const be_json_schema schema = {{{"x", 1},
                                       {"y", 1},
                                       {"width", 1},
                                       {"height", 1},
                                       {"confidence", 1},
                                       {"class", 0},
                                       {"class_name", 0},
                                       {"class_id", 1},
                                       {"points", 0},
                                       {"rle", 0},
                                       {"keypoints", 0},
                                       {"image_path", 0}}};

enum {
    POINT_X,
    POINT_Y,
    POINT_INDEX
};
static const be_json_schema point_schema = {{{"x", 1}, {"y", 1}, {"class_id", 1}}};

/* Stores the point's x and y at `offset` in `reader->numbers`. Any gap before it is filled with 0. */
static bool store_point(be_record_reader *reader, const be_json_record *point, size_t offset) {
    if (!BE_RESERVE(reader->numbers, reader->number_capacity, offset + 2))
        return be_fail_memory(reader->error);
    while (reader->number_count < offset + 2)
        reader->numbers[reader->number_count++] = 0;
    return be_json_get_number(point, POINT_X, &reader->numbers[offset]) &&
           be_json_get_number(point, POINT_Y, &reader->numbers[offset + 1]);
}

static bool append_vertex(void *context, const be_json_record *point) {
    be_record_reader *reader = context;
    return store_point(reader, point, reader->number_count);
}

/* A response omits the keypoints below a confidence threshold, so `class_id` gives the position. */
static bool store_keypoint(void *context, const be_json_record *point) {
    double index;
    return be_json_get_number(point, POINT_INDEX, &index) && index >= 0 && index < BE_MAX_KEYPOINTS &&
           index == floor(index) && store_point(context, point, 2 * (size_t)index);
}

/* A malformed list becomes an invalid shape, with `message`. */
static bool scan_points(be_record_reader *reader, be_json_value list, be_shape_kind kind, const char *message,
                        bool *is_valid) {
    be_json_scan_state state = {.schema = &point_schema,
                                .visit = kind == BE_SHAPE_MASK ? append_vertex : store_keypoint,
                                .context = reader,
                                .cursor = be_json_skip_space(list.bytes + 1),
                                .limit = list.bytes + list.length};
    reader->error->status = BOXEVAL_OK;
    *is_valid = *list.bytes == '[' &&
                (*state.cursor == ']' ||
                 BE_CHOOSE_KERNEL(be_json_scan, reader->options->runtime.isa)(&state) == BE_JSON_CLOSED);
    be_instances *instances = &reader->dataset->instances;
    return *is_valid || (reader->error->status == BOXEVAL_OK &&
                         be_add_invalid_shape(instances, kind, instances->count, message));
}

/* The functions for shapes return false if memory runs out. */

static bool add_mask(be_record_reader *reader, const be_json_record *record) {
    const be_json_value rle = be_json_get_field(record, RLE), points = be_json_get_field(record, POINTS);
    be_instances *instances = &reader->dataset->instances;
    if (rle.length) {
        be_coco_mask_reader *mask_reader = reader->state;
        mask_reader->runs.isa = reader->options->runtime.isa;
        return be_coco_read_mask(mask_reader, instances, instances->count, rle, 0);
    }
    if (!points.length)
        return true;
    bool is_valid;
    reader->number_count = 1; /* the vertex count comes first */
    if (!BE_RESERVE(reader->numbers, reader->number_capacity, 1) ||
        !scan_points(reader, points, BE_SHAPE_MASK,
                     "\"points\" is not a list of objects with \"x\" and \"y\"; fix it", &is_valid))
        return false;
    reader->numbers[0] = (double)(reader->number_count - 1) / 2;
    return !is_valid || be_add_polygons(instances, instances->count, BE_MASK_POLYGONS, reader->numbers,
                                        reader->number_count, 0);
}

static bool add_keypoints(be_record_reader *reader, be_json_value points) {
    if (!points.length)
        return true;
    const be_dataset *ground_truth = reader->input->ground_truth;
    const size_t expected_count =
        ground_truth ? BE_MAX(ground_truth->skeleton.keypoint_count, ground_truth->skeleton.observed_count)
                     : 0;
    reader->number_count = 2 * BE_MIN(expected_count, BE_MAX_KEYPOINTS);
    if (!BE_RESERVE(reader->numbers, reader->number_capacity, reader->number_count + 1))
        return false;
    memset(reader->numbers, 0, reader->number_count * sizeof *reader->numbers);
    bool is_valid;
    be_instances *instances = &reader->dataset->instances;
    return scan_points(reader, points, BE_SHAPE_KEYPOINTS,
                       "\"keypoints\" is not a list of objects with \"x\", \"y\" and the keypoint's index as "
                       "\"class_id\"; fix it",
                       &is_valid) &&
           (!is_valid || be_add_keypoints(instances, instances->count, reader->numbers,
                                          reader->number_count / 2, 2, BE_NONE, 0));
}

/* The Python package names the image in each prediction. */
static bool apply_image_path(be_record_reader *reader, be_json_value path) {
    be_string_buffer *name = &reader->record.name;
    if (!be_json_is_string(path) || (name->length == path.length - 2 && name->length &&
                                     memcmp(name->bytes, path.bytes + 1, name->length) == 0))
        return true;
    be_json_text text;
    be_json_to_text(path, &text);
    if (reader->dataset->instances.count > reader->record.first_row && name->length &&
        strcmp(name->bytes, text.bytes) != 0)
        return be_fail(reader->error,
                       "\"image_path\" is \"%.200s\", but \"%.200s\" earlier in the response; write one "
                       "response for each image",
                       text.bytes, name->bytes);
    name->length = 0;
    be_string_append_bytes(name, text.bytes, text.length);
    return !name->failed || be_fail_memory(reader->error);
}

static uint32_t get_class(be_record_reader *reader, const be_json_record *record) {
    const be_json_value name =
        be_json_get_field(record, record->present >> CLASS_NAME & 1 ? CLASS_NAME : CLASS_ALIAS);
    double number;
    return be_json_get_number(record, CLASS_ID, &number)
               ? be_get_numbered_class(reader, "class_id", number, name)
               : be_get_named_class(reader, "class", name);
}

static bool read_box(be_record_reader *reader, const be_json_record *record) {
    be_box box;
    double score;
    if (!be_get_box_fields(reader, &schema, record, BOX, &box) ||
        !be_get_score(reader, &schema, record, SCORE, &score) ||
        !apply_image_path(reader, be_json_get_field(record, IMAGE_PATH)))
        return false;
    if ((be_stores_shape(reader, BE_SHAPE_MASK) && !add_mask(reader, record)) ||
        (be_stores_shape(reader, BE_SHAPE_KEYPOINTS) &&
         !add_keypoints(reader, be_json_get_field(record, KEYPOINTS))))
        return be_fail_memory(reader->error);
    return be_add_record_row(reader, get_class(reader, record), box, score, 0);
}

static bool read_image_member(be_record_reader *reader, const char *key, char) {
    return be_read_other_member(reader, key);
}

static bool read_member(be_record_reader *reader, const char *key, char first) {
    if (first == '{' && strcmp(key, "original_image") == 0) {
        (void)be_fail(reader->error,
                      "the response has \"original_image\", so its coordinates are not those of the "
                      "image; request masks at the image's resolution");
        return be_source_fail_at(reader->json.source, reader->json.offset, reader->error);
    }
    return first == '{' && strcmp(key, "image") == 0 ? be_read_nested_object(reader, first, read_image_member)
                                                     : be_read_other_member(reader, key);
}

/* The package's empty responses have no "image_path". */
static bool end_record(be_record_reader *reader) {
    be_image_record *record = &reader->record;
    record->is_excluded |=
        !record->name.length && !reader->file_name && reader->dataset->instances.count == record->first_row;
    return true;
}

static void release_state(void *state) {
    be_coco_mask_reader_free(state);
}

const be_record_format be_roboflow_format = {
    .name = "roboflow",
    .title = "Roboflow inference JSON",
    .signature = "predictions/x&predictions/confidence|predictions&image/width|predictions&inference_id",
    .name_keys = "image_path|file_name|filename|image_name|image",
    .prediction_keys = "predictions",
    .layout = BE_LAYOUT_CXCYWH,
    .class_id_kind = BE_CLASS_ID_INDEX,
    .state_size = sizeof(be_coco_mask_reader),
    .schema = &schema,
    .read_box = read_box,
    .read_member = read_member,
    .end_record = end_record,
    .release = release_state,
};
