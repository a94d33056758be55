/* LabelMe and X-AnyLabeling. Their shapes and groups mean the same as CVAT's, so that code makes the objects.
 */
#include <math.h>

#include "base/error.h"
#include "formats/records/fields.h"
#include "formats/records/record_formats.h"
#include "formats/xml/cvat_objects.h"

enum {
    LABEL,
    POINTS,
    SHAPE_TYPE,
    GROUP_ID,
    SCORE,
    DIFFICULT,
    FLAGS,
    IS_CROWD,
    IGNORE
};
static const be_json_schema schema = {{{"label", 0},
                                       {"points", 4 | BE_JSON_PAIRS},
                                       {"shape_type", BE_JSON_CONSTANT},
                                       {"group_id", BE_JSON_CONSTANT},
                                       {"score", 1},
                                       {"difficult", 0},
                                       {"flags", BE_JSON_INLINE_OBJECT},
                                       {"iscrowd", 0},
                                       {"ignore", 0}}};

typedef struct labelme_state {
    be_cvat_image contents;
    be_intern group_ids;
    size_t skipped_count;
} labelme_state;

typedef enum shape_type : uint8_t {
    RECTANGLE,
    POLYGON,
    ROTATED_BOX,
    CIRCLE,
    BITMAP,
    NO_AREA
} shape_type;

static const struct shape_name {
    const char *name;
    shape_type type;
} shape_names[] = {
    {"\"rectangle\"", RECTANGLE},   {"\"polygon\"", POLYGON},      {"", POLYGON},
    {"\"quadrilateral\"", POLYGON}, {"\"rotation\"", ROTATED_BOX}, {"\"oriented_rectangle\"", ROTATED_BOX},
    {"\"circle\"", CIRCLE},         {"\"mask\"", BITMAP},
};

static shape_type get_shape_type(be_json_value name) {
    for (size_t i = 0; i < BE_COUNT(shape_names); i++)
        if (be_json_equals(name, shape_names[i].name))
            return shape_names[i].type;
    return NO_AREA;
}

static bool is_axis_aligned(const double *corners) {
    return (corners[1] == corners[3] && corners[2] == corners[4]) ||
           (corners[0] == corners[2] && corners[3] == corners[5]);
}

static bool read_geometry(be_record_reader *reader, shape_type type, const double *points, size_t count,
                          be_cvat_shape *shape) {
    be_cvat_image *contents = &((labelme_state *)reader->state)->contents;
    if (type == POLYGON       ? count < 3
        : type == ROTATED_BOX ? count != 4
                              : count != 2 && (type != RECTANGLE || count != 4))
        return be_fail(reader->error,
                       "the shape has %zu point%s, where its \"shape_type\" has %s; fix or remove it", count,
                       be_pluralize(count),
                       type == POLYGON       ? "3 or more"
                       : type == ROTATED_BOX ? "4"
                       : type == RECTANGLE   ? "2 or 4"
                                             : "2");
    if (type == CIRCLE) {
        const double dx = points[2] - points[0], dy = points[3] - points[1], radius = sqrt(dx * dx + dy * dy);
        shape->type = BE_CVAT_ELLIPSE;
        return (isfinite(radius) ||
                be_fail(reader->error, "the circle's radius is not finite; fix or remove it")) &&
               be_append_cvat_ellipse(contents, (double[]){points[0], points[1], radius, radius}, 0,
                                      shape->object.corners, reader->error);
    }
    be_box bounds = be_compute_bounding_corners(points, 2 * count);
    if (type == BITMAP) { /* the points are the indices of its first and last pixel */
        bounds.w++;
        bounds.h++;
        shape->type = BE_CVAT_MASK;
    }
    memcpy(shape->object.corners, &bounds, sizeof bounds);
    if (type == RECTANGLE || type == BITMAP)
        return true;
    shape->type = BE_CVAT_POLYGON;
    if (type == ROTATED_BOX && (!be_is_ground_truth(reader) || !is_axis_aligned(points)))
        shape->quad_flags = BE_SHAPE_ROTATED | BE_SHAPE_REPLACES_BOX;
    return be_append_cvat_values(contents, points, 2 * count, reader->error);
}

static bool read_points(be_record_reader *reader, shape_type type, const be_json_record *record,
                        be_cvat_shape *shape) {
    if (be_json_is_converted(record, POINTS)) {
        const double *points = record->numbers[POINTS];
        return (isfinite(points[0]) && isfinite(points[1]) && isfinite(points[2]) && isfinite(points[3]))
                   ? read_geometry(reader, type, points, 2, shape)
                   : be_fail(reader->error, "\"points\" has a number that is not finite; fix or remove it");
    }
    reader->number_count = 0;
    return be_append_numbers(reader, "points", be_json_get_field(record, POINTS), 2) &&
           read_geometry(reader, type, reader->numbers, reader->number_count / 2, shape);
}

/* 0 is a valid "group_id", and some tools write text. */
static bool read_group(be_record_reader *reader, be_json_value value, double *group_id) {
    if (!value.length || be_json_equals(value, "\"\""))
        return true;
    be_json_text text;
    be_json_to_text(value, &text);
    const uint32_t index =
        be_intern_add(&((labelme_state *)reader->state)->group_ids, text.bytes, text.length);
    *group_id = (double)index + 1;
    return index != BE_NONE || be_fail_memory(reader->error);
}

static be_cvat_image *get_contents(const be_record_reader *reader) {
    return &((labelme_state *)reader->state)->contents;
}

static void begin_record(be_record_reader *reader) {
    be_cvat_image *contents = get_contents(reader);
    contents->shape_count = contents->value_count = 0;
    contents->skipped_shapes = reader->options->skipped_shapes;
    contents->mask_error = "the shape's \"shape_type\" is \"mask\", whose bitmap is not read; convert it to "
                           "a polygon, or pass --iou-type bbox";
}

static bool read_shape(be_record_reader *reader, const be_json_record *record) {
    const shape_type type = get_shape_type(be_json_get_field(record, SHAPE_TYPE));
    if (type == NO_AREA) {
        ((labelme_state *)reader->state)->skipped_count++;
        return true;
    }
    be_cvat_image *contents = get_contents(reader);
    if (!BE_RESERVE(contents->shapes, contents->shape_capacity, contents->shape_count + 1))
        return be_fail_memory(reader->error);
    be_cvat_shape *shape = &contents->shapes[contents->shape_count];
    be_xml_object *object = &shape->object;
    *shape = (be_cvat_shape){.type = BE_CVAT_BOX, .first_value = contents->value_count};
    if (!read_points(reader, type, record, shape) ||
        !be_get_score(reader, &schema, record, SCORE, &object->score) ||
        (type != ROTATED_BOX && !read_group(reader, be_json_get_field(record, GROUP_ID), &shape->group_id)) ||
        !be_get_flag(reader, "difficult", be_json_get_field(record, DIFFICULT), BE_DIFFICULT,
                     &object->flags) ||
        !be_get_flag(reader, "iscrowd", be_json_get_field(record, IS_CROWD), BE_CROWD, &object->flags) ||
        !be_get_flag(reader, "ignore", be_json_get_field(record, IGNORE), BE_IGNORE, &object->flags) ||
        (object->class_index = be_get_named_class(reader, "label", be_json_get_field(record, LABEL))) ==
            BE_NONE)
        return false;
    shape->value_count = contents->value_count - shape->first_value;
    contents->shape_count++;
    return true;
}

static bool read_member(be_record_reader *reader, const char *key, char) {
    double *side = strcmp(key, "imageWidth") == 0    ? &reader->record.width
                   : strcmp(key, "imageHeight") == 0 ? &reader->record.height
                                                     : NULL;
    return side ? be_read_image_side(reader, side) : be_read_other_member(reader, key);
}

static bool add_rows(be_record_reader *reader, uint32_t image) {
    return be_add_cvat_objects(reader->dataset, image, get_contents(reader), reader->error);
}

static bool add_notes(be_record_reader *reader) {
    const labelme_state *state = reader->state;
    be_add_note(&reader->dataset->notes, BE_CODE_SHAPES_WITHOUT_BOXES, state->skipped_count,
                "%zu shape%s skipped: a line, point, cuboid or unknown \"shape_type\"; rectangles, polygons, "
                "circles and masks count",
                state->skipped_count, be_pluralize(state->skipped_count));
    be_add_grouped_shapes_note(reader->dataset, &state->contents);
    return true;
}

static void release_state(void *context) {
    labelme_state *state = context;
    free(state->contents.shapes);
    free(state->contents.values);
    be_intern_free(&state->group_ids);
}

const be_record_format be_labelme_format = {
    .name = "labelme",
    .title = "LabelMe JSON",
    .signature = "shapes/points|shapes&imagePath|shapes&version|imageData",
    .name_keys = "imagePath",
    .ground_truth_keys = "shapes",
    .prediction_keys = "shapes",
    .is_named_by_file = true,
    .layout = BE_LAYOUT_XYXY,
    .state_size = sizeof(labelme_state),
    .schema = &schema,
    .read_box = read_shape,
    .read_member = read_member,
    .begin_record = begin_record,
    .end_image = add_rows,
    .finish = add_notes,
    .release = release_state,
};
