#include "formats/records/label_studio_regions.h"

#include <math.h>

#include "base/error.h"
#include "formats/records/fields.h"
#include "geometry/mask/mask.h"
#include "model/quad.h"

enum {
    BOX,
    HEIGHT = 3,
    ROTATION,
    POINTS,
    SCORE,
    IMAGE_WIDTH,
    IMAGE_HEIGHT,
    TYPE,
    VALUE,
    RECTANGLE_LABELS,
    POLYGON_LABELS,
    LABELS,
    ELLIPSE_LABELS,
    BRUSH_LABELS,
    KEYPOINT_LABELS
};
static const be_json_schema schema = {{{"x", 1},
                                       {"y", 1},
                                       {"width", 1},
                                       {"height", 1},
                                       {"rotation", 1 | BE_JSON_CONSTANT},
                                       {"points", 0},
                                       {"score", 1},
                                       {"original_width", 1 | BE_JSON_CONSTANT},
                                       {"original_height", 1 | BE_JSON_CONSTANT},
                                       {"type", BE_JSON_CONSTANT},
                                       {"value", BE_JSON_INLINE_OBJECT},
                                       {"rectanglelabels", 0},
                                       {"polygonlabels", 0},
                                       {"labels", 0},
                                       {"ellipselabels", 0},
                                       {"brushlabels", 0},
                                       {"keypointlabels", 0},
                                       /* Not read. */
                                       {"image_rotation", BE_JSON_CONSTANT},
                                       {"from_name", BE_JSON_CONSTANT},
                                       {"to_name", BE_JSON_CONSTANT},
                                       {"origin", BE_JSON_CONSTANT}}};

static bool has_field(const be_json_record *record, unsigned field) {
    return record->present >> field & 1;
}

static uint32_t get_class(be_record_reader *reader, const be_json_record *record, unsigned field) {
    const be_json_value list = be_json_get_field(record, field);
    be_json_value name = {};
    if (*list.bytes == '[' && be_json_next_element(list, &name) &&
        *be_json_skip_space(name.bytes + name.length) == ']')
        return be_get_named_class(reader, schema.fields[field].key, name);
    (void)be_fail(reader->error, "\"%s\" is %.*s; give the region exactly one label",
                  schema.fields[field].key, BE_JSON_FORMAT_ARGS(list));
    return BE_NONE;
}

/* The rotation is clockwise about the top left corner, in pixels. */
static bool add_rotated_box(be_record_reader *reader, double degrees, be_box *box) {
    const double width = reader->record.width, height = reader->record.height;
    if (!(width > 0 && height > 0))
        return be_fail(
            reader->error,
            "the rotated region has no \"original_width\" and \"original_height\"; add the image's size");
    const be_direction direction = be_compute_direction(degrees, BE_ANGLE_DEGREES);
    double corners[8];
    for (size_t i = 0; i < 4; i++) {
        const double dx = i == 1 || i == 2 ? box->w * width : 0, dy = i >= 2 ? box->h * height : 0;
        corners[2 * i] = box->x + (dx * direction.cosine - dy * direction.sine) / width;
        corners[2 * i + 1] = box->y + (dx * direction.sine + dy * direction.cosine) / height;
    }
    be_instances *instances = &reader->dataset->instances;
    const uint8_t flags =
        BE_SHAPE_NORMALIZED | BE_SHAPE_REPLACES_BOX | (fmod(degrees, 180) != 0 ? BE_SHAPE_ROTATED : 0);
    return be_add_quad(instances, instances->count, corners, flags, BE_LAYOUT_XYWHN, box, reader->error);
}

static bool read_rectangle(be_record_reader *reader, const be_json_record *record, be_box *box) {
    double degrees = 0;
    if (!be_get_box_fields(reader, &schema, record, BOX, box))
        return false;
    *box = (be_box){box->x / 100, box->y / 100, box->w / 100, box->h / 100};
    if (be_json_get_number(record, ROTATION, &degrees) ? !isfinite(degrees)
                                                       : be_json_get_field(record, ROTATION).length != 0)
        return be_fail(reader->error, "\"rotation\" is not a finite number; write degrees");
    return degrees == 0 || add_rotated_box(reader, degrees, box);
}

static bool read_polygon(be_record_reader *reader, const be_json_record *record, be_box *box) {
    reader->number_count = 1; /* the vertex count comes first */
    if (!be_append_numbers(reader, "points", be_json_get_field(record, POINTS), 2))
        return false;
    const size_t count = reader->number_count - 1;
    double *values = reader->numbers;
    if (count < 6)
        return be_fail(reader->error, "the polygon has fewer than 3 points; fix or remove it");
    values[0] = (double)count / 2;
    for (size_t i = 1; i <= count; i++)
        values[i] /= 100;
    *box = be_convert_box(be_compute_bounding_corners(values + 1, count), BE_LAYOUT_XYXY, 1, 1);
    be_instances *instances = &reader->dataset->instances;
    return !be_stores_shape(reader, BE_SHAPE_MASK) ||
           be_add_polygons(instances, instances->count, BE_MASK_POLYGONS, values, count + 1,
                           BE_SHAPE_NORMALIZED) ||
           be_fail_memory(reader->error);
}

static bool is_object_type(be_json_value type) {
    return be_json_equals(type, "\"rectangle\"") || be_json_equals(type, "\"rectanglelabels\"") ||
           be_json_equals(type, "\"polygon\"") || be_json_equals(type, "\"polygonlabels\"");
}

static bool read_region(be_record_reader *reader, const be_json_record *record) {
    be_region_counts *counts = reader->state;
    double width, height;
    if (be_json_get_number(record, IMAGE_WIDTH, &width) &&
        be_json_get_number(record, IMAGE_HEIGHT, &height) && isfinite(width + height)) {
        reader->record.width = width;
        reader->record.height = height;
    }
    unsigned label_field = RECTANGLE_LABELS;
    while (label_field <= KEYPOINT_LABELS && !has_field(record, label_field))
        label_field++;
    const bool is_polygon = has_field(record, POINTS), is_rectangle = has_field(record, HEIGHT);
    if (label_field > KEYPOINT_LABELS) { /* also a region's choices or text, which repeat its geometry */
        const be_json_value type = be_json_get_field(record, TYPE);
        counts->unlabeled_count += type.length ? is_object_type(type) : is_polygon || is_rectangle;
        return true;
    }
    if (label_field > LABELS || (label_field == LABELS && !is_polygon && !is_rectangle)) {
        counts->skipped_count++;
        return true;
    }
    counts->separate_label_count += label_field == LABELS;
    be_box box;
    double score;
    return (is_polygon ? read_polygon(reader, record, &box) : read_rectangle(reader, record, &box)) &&
           be_get_score(reader, &schema, record, SCORE, &score) &&
           be_add_record_row(reader, get_class(reader, record, label_field), box, score, 0);
}

bool be_read_regions(be_record_reader *reader, const char *key, char first) {
    return be_read_boxes(reader, key, first, &schema, read_region);
}
