/* The metadata.jsonl of a Hugging Face image directory. "objects" has a list for each column, or is a list of
 * boxes. The library prescribes no layout, so it is detected. */
#include <math.h>

#include "base/error.h"
#include "formats/coco/keypoints.h"
#include "formats/coco/masks.h"
#include "formats/coco/row.h"
#include "formats/records/fields.h"
#include "formats/records/record_formats.h"
#include "formats/split_directories.h"

#define CLASS_KEYS "category|categories|category_id|label|labels"

enum {
    BOX,
    SCORE,
    AREA,
    MASK,
    KEYPOINTS,
    IS_CROWD,
    CLASS,
    COLUMN_COUNT
};
static const char *const column_keys[COLUMN_COUNT] = {
    "bbox|bboxes|boxes", "score|scores|confidence", "area",    "segmentation|segmentations",
    "keypoints",         "iscrowd|is_crowd",        CLASS_KEYS};
static const be_json_schema schema = {{{"bbox", 4},
                                       {"score", 1},
                                       {"area", 1},
                                       {"segmentation", 0},
                                       {"keypoints", 0},
                                       {"iscrowd", 0},
                                       {"category", 0},
                                       {"category_id", 0},
                                       {"label", 0}}};

typedef struct hugging_face_state {
    /* In `reader->numbers`, for this record. A class is its index, and a flag is its bit. */
    struct column {
        size_t first, count;
        bool is_present;
    } columns[COLUMN_COUNT];
    be_window mask_column, keypoint_column; /* the text of these columns */
    be_coco_mask_reader mask_reader;
    be_json_record keypoint_record; /* only BE_COCO_KEYPOINTS is set */
    bool has_names, has_numbers;
    const char *split_kind; /* of the images' directories */
} hugging_face_state;

static uint32_t get_class(be_record_reader *reader, const char *key, be_json_value value) {
    hugging_face_state *state = reader->state;
    const bool is_number = be_json_is_number(value);
    if (value.length && (is_number ? state->has_names : state->has_numbers)) {
        (void)be_fail(reader->error, "\"%s\" has both names and numbers; write one of the two", key);
        return BE_NONE;
    }
    state->has_numbers |= is_number;
    state->has_names |= be_json_is_string(value);
    if (!is_number)
        return be_get_named_class(reader, key, value);
    double number = NAN;
    (void)be_json_parse_number(value.bytes, &number);
    reader->dataset->class_id_kind = BE_CLASS_ID_INDEX;
    return be_get_numbered_class(reader, key, number, (be_json_value){"", 0});
}

/* Both values have COCO's syntax, and may be empty or null. */
static bool add_shapes(be_record_reader *reader, be_json_value mask, be_json_value keypoints) {
    hugging_face_state *state = reader->state;
    be_instances *instances = &reader->dataset->instances;
    const be_dataset *ground_truth = reader->input->ground_truth;
    state->mask_reader.runs.isa = reader->options->runtime.isa;
    state->keypoint_record.values[BE_COCO_KEYPOINTS] = keypoints;
    be_skeleton *skeleton = &reader->dataset->skeleton;
    if (keypoints.length && be_is_ground_truth(reader) && !skeleton->observed_count)
        skeleton->observed_count = be_coco_count_keypoints(&state->keypoint_record);
    return ((!mask.length || *mask.bytes == 'n' || !be_stores_shape(reader, BE_SHAPE_MASK) ||
             be_coco_read_mask(&state->mask_reader, instances, instances->count, mask, 0)) &&
            (!keypoints.length || !be_stores_shape(reader, BE_SHAPE_KEYPOINTS) ||
             be_coco_read_keypoints(instances, &state->keypoint_record,
                                    ground_truth ? &ground_truth->skeleton : NULL, 0))) ||
           be_fail_memory(reader->error);
}

static bool add_row(be_record_reader *reader, uint32_t class_index, be_box box, double value, uint8_t flags) {
    /* An area that is not positive is a placeholder, so the join computes it. */
    const bool lacks_area = be_is_ground_truth(reader) && value <= 0;
    return be_add_record_row(reader, class_index, box, lacks_area ? NAN : value, flags);
}

static bool read_box(be_record_reader *reader, const be_json_record *record) {
    unsigned field = CLASS;
    while (schema.fields[field + 1].key && !(record->present >> field & 1))
        field++;
    be_box box;
    double value, area;
    uint8_t flags = 0;
    if (!be_get_box_array(reader, &schema, record, BOX, &box) ||
        !be_get_score(reader, &schema, record, SCORE, &value) ||
        !be_get_flag(reader, "iscrowd", be_json_get_field(record, IS_CROWD), BE_CROWD, &flags))
        return false;
    if (be_is_ground_truth(reader) && be_json_get_number(record, AREA, &area) && isfinite(area))
        value = area;
    return add_shapes(reader, be_json_get_field(record, MASK), be_json_get_field(record, KEYPOINTS)) &&
           add_row(reader, get_class(reader, "category", be_json_get_field(record, field)), box, value,
                   flags);
}

static bool append_elements(be_record_reader *reader, const char *key, be_json_value list, bool is_class) {
    if (*list.bytes != '[')
        return be_fail(reader->error, "\"%s\" is not a list; write one value for each box", key);
    if (!BE_RESERVE(reader->numbers, reader->number_capacity, reader->number_count + list.length / 2 + 1))
        return be_fail_memory(reader->error);
    for (be_json_value element = {}; be_json_next_element(list, &element);) {
        uint8_t flags = 0;
        const uint32_t class_index = is_class ? get_class(reader, key, element) : 0;
        if (is_class ? class_index == BE_NONE : !be_get_flag(reader, key, element, BE_CROWD, &flags))
            return false;
        reader->numbers[reader->number_count++] = is_class ? class_index : flags;
    }
    return true;
}

/* Copies the text, since the shapes are added with their rows. */
static bool store_shape_column(be_record_reader *reader, const char *key, be_json_value list,
                               unsigned index) {
    hugging_face_state *state = reader->state;
    if (*list.bytes != '[')
        return be_fail(reader->error, "\"%s\" is not a list; write one value for each box", key);
    struct column *column = &state->columns[index];
    for (be_json_value element = {}; be_json_next_element(list, &element);)
        column->count++;
    column->is_present = column->count != 0; /* exports of boxes alone write [] */
    return be_window_load(index == MASK ? &state->mask_column : &state->keypoint_column, reader->json.source,
                          reader->json.offset - list.length, list.length, reader->error);
}

static bool store_column(be_record_reader *reader, const char *key, be_json_value list, unsigned index) {
    struct column *column = &((hugging_face_state *)reader->state)->columns[index];
    if (column->is_present)
        return be_fail(reader->error, "\"%s\" is a second column among %s; keep one", key,
                       column_keys[index]);
    if (index == MASK || index == KEYPOINTS)
        return store_shape_column(reader, key, list, index);
    const size_t first_number = reader->number_count;
    if (!(index >= IS_CROWD ? append_elements(reader, key, list, index == CLASS)
                            : be_append_numbers(reader, key, list, index == BOX ? 4 : 0)))
        return false;
    *column =
        (struct column){first_number, (reader->number_count - first_number) / (index == BOX ? 4 : 1), true};
    return true;
}

static bool read_column(be_record_reader *reader, const char *key, char first) {
    unsigned index = 0;
    while (index < COLUMN_COUNT && !be_is_listed_key(key, column_keys[index]))
        index++;
    const size_t offset = reader->json.offset;
    be_json_value list;
    if (!be_json_read_value(&reader->json, &list, reader->error))
        return false;
    if (index == COLUMN_COUNT || first == 'n' || reader->record.is_excluded ||
        (be_is_ground_truth(reader) ? index == SCORE : index == AREA || index == IS_CROWD))
        return true;
    if (store_column(reader, key, list, index))
        return true;
    reader->record.is_excluded = true;
    return be_reject_record(reader, offset);
}

static bool add_columns(be_record_reader *reader) {
    const hugging_face_state *state = reader->state;
    const struct column *columns = state->columns;
    const unsigned value_column = be_is_ground_truth(reader) ? AREA : SCORE;
    for (unsigned i = 0; i < COLUMN_COUNT; i++)
        if (columns[i].count != columns[BOX].count &&
            (columns[i].is_present || i == CLASS || (i == SCORE && i == value_column)))
            return be_fail(
                reader->error,
                "\"objects\" has %zu value%s of \"%s\" and %zu of \"bbox\"; write one for each box%s",
                columns[i].count, be_pluralize(columns[i].count), schema.fields[i].key, columns[BOX].count,
                i == SCORE ? ", and check that the ground truth comes first" : "");
    const double *numbers = reader->numbers;
    be_json_value mask = {}, keypoints = {};
    for (size_t i = 0; i < columns[BOX].count; i++) {
        if (columns[MASK].is_present)
            be_json_next_element((be_json_value){state->mask_column.bytes, state->mask_column.length}, &mask);
        if (columns[KEYPOINTS].is_present)
            be_json_next_element((be_json_value){state->keypoint_column.bytes, state->keypoint_column.length},
                                 &keypoints);
        const double *box = numbers + columns[BOX].first + 4 * i;
        if (!add_shapes(reader, mask, keypoints) ||
            !add_row(reader, (uint32_t)numbers[columns[CLASS].first + i],
                     (be_box){box[0], box[1], box[2], box[3]},
                     columns[value_column].is_present ? numbers[columns[value_column].first + i] : NAN,
                     columns[IS_CROWD].is_present ? (uint8_t)numbers[columns[IS_CROWD].first + i] : 0))
            return false;
    }
    return true;
}

static bool read_member(be_record_reader *reader, const char *key, char first) {
    if (strcmp(key, "objects") != 0)
        return be_read_other_member(reader, key);
    if (first != '{')
        return be_read_boxes(reader, key, first, &schema, read_box);
    hugging_face_state *state = reader->state;
    const size_t offset = reader->json.offset;
    memset(state->columns, 0, sizeof state->columns);
    reader->number_count = 0;
    return be_read_nested_object(reader, first, read_column) &&
           (reader->record.is_excluded || add_columns(reader) || be_reject_record(reader, offset));
}

/* One file may list the images of every split's directory. */
static bool check_single_split(be_record_reader *reader) {
    hugging_face_state *state = reader->state;
    const be_image_record *record = &reader->record;
    const char *kind =
        record->name.length && !record->is_excluded ? be_find_split_in_path(record->name.bytes) : NULL;
    state->split_kind = state->split_kind ? state->split_kind : kind;
    return !kind || kind == state->split_kind || !be_is_ground_truth(reader) ||
           reader->dataset->split_name_count ||
           be_fail(
               reader->error,
               "the images are in the directories of two splits, %s and %s; keep the lines of one, or add "
               "\"split\" to each line",
               state->split_kind, kind);
}

static void release_state(void *context) {
    hugging_face_state *state = context;
    be_window_free(&state->mask_column);
    be_window_free(&state->keypoint_column);
    be_coco_mask_reader_free(&state->mask_reader);
}

const be_record_format be_hugging_face_format = {
    .name = "hugging-face",
    .title = "Hugging Face's metadata.jsonl",
    .signature = "file_name&objects|objects/bbox|objects/categories",
    .name_keys = "file_name",
    .id_key = "image_id",
    .ground_truth_keys = "objects",
    .prediction_keys = "objects",
    .layout = BE_LAYOUT_AUTO,
    .state_size = sizeof(hugging_face_state),
    .read_member = read_member,
    .end_record = check_single_split,
    .release = release_state,
};
