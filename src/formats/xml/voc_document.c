#include "formats/xml/voc_document.h"

#include <math.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/number.h"
#include "base/path.h"
#include "formats/reader.h"
#include "formats/xml/object.h"
#include "formats/xml/scanner.h"

#define OBJECT_PATH "object/"
#define PART_PATH OBJECT_PATH "part/"
#define ATTRIBUTE_PATH OBJECT_PATH "attributes/attribute"
constexpr size_t MAX_VALUE_BYTES = 128;
constexpr double MAX_RADIANS = 6.3; /* a full turn, rounded up */

typedef enum element_kind : uint8_t {
    IGNORED,
    OBJECT,
    CLASS_NAME,
    X_MIN,
    Y_MIN,
    X_MAX,
    Y_MAX,
    CENTER_X,
    CENTER_Y,
    ROTATED_WIDTH,
    ROTATED_HEIGHT,
    ROTATED_BOX,
    RADIANS,
    FILE_NAME,
    IMAGE_WIDTH,
    IMAGE_HEIGHT,
    ATTRIBUTE, /* from here on, kinds with several paths */
    OTHER_ANGLE,
    PROPERTY,
    IMAGE_FIELD,
    MISPLACED_OBJECT,
} element_kind;

static const char *const element_paths[ATTRIBUTE] = {
    [OBJECT] = "object",
    [CLASS_NAME] = "object/name",
    [X_MIN] = "object/bndbox/xmin",
    [Y_MIN] = "object/bndbox/ymin",
    [X_MAX] = "object/bndbox/xmax",
    [Y_MAX] = "object/bndbox/ymax",
    [CENTER_X] = "object/robndbox/cx",
    [CENTER_Y] = "object/robndbox/cy",
    [ROTATED_WIDTH] = "object/robndbox/w",
    [ROTATED_HEIGHT] = "object/robndbox/h",
    [ROTATED_BOX] = "object/robndbox",
    [RADIANS] = "object/robndbox/angle",
    [FILE_NAME] = "filename",
    [IMAGE_WIDTH] = "size/width",
    [IMAGE_HEIGHT] = "size/height",
};

typedef struct voc_reader {
    be_dataset *dataset;
    const be_options *options;
    uint32_t image;
    bool is_named_by_file; /* false for standard input */
    be_xml_object object;
    double center_size[4];                                                  /* of a <robndbox> */
    char attribute_name[32], attribute_value[MAX_VALUE_BYTES + BE_PADDING]; /* of CVAT's <attribute> */
} voc_reader;

static bool is_angle(const char *path) {
    const char *name = be_get_basename(path);
    return strncmp(path, "part/", strlen("part/")) != 0 &&
           (strcmp(name, "angle") == 0 || strcmp(name, "theta") == 0 || strcmp(name, "rotation") == 0);
}

/* Of a path that is not in `element_paths`. The box of a <part> is not an object. */
static bool is_misplaced_object(const char *path) {
    const char *name = be_get_basename(path);
    return strncmp(path, PART_PATH, strlen(PART_PATH)) != 0 &&
           (strcmp(name, "object") == 0 || strcmp(name, "bndbox") == 0 || strcmp(name, "robndbox") == 0) &&
           strcmp(path, OBJECT_PATH "bndbox") != 0;
}

static int classify_element(void *context, const char *path) {
    const voc_reader *reader = context;
    for (element_kind kind = OBJECT; kind < ATTRIBUTE; kind++)
        if (strcmp(path, element_paths[kind]) == 0)
            return kind;
    if (is_misplaced_object(path))
        return MISPLACED_OBJECT;
    if (strncmp(path, OBJECT_PATH, strlen(OBJECT_PATH)) != 0)
        return be_is_image_field(be_get_basename(path), reader->options) ? IMAGE_FIELD : IGNORED;
    if (strncmp(path, ATTRIBUTE_PATH, strlen(ATTRIBUTE_PATH)) == 0)
        return ATTRIBUTE;
    path += strlen(OBJECT_PATH);
    return is_angle(path) ? OTHER_ANGLE : be_is_xml_property(path) ? PROPERTY : IGNORED;
}

static bool on_start(void *context, const be_xml_element *element, const char **, boxeval_error *error) {
    voc_reader *reader = context;
    if (element->kind == MISPLACED_OBJECT)
        return be_fail(error,
                       "annotation/%.80s is misplaced; put each box directly in an <object>, and "
                       "each <object> directly in <annotation>",
                       element->path);
    if (element->kind != OBJECT)
        return true;
    reader->object = be_make_xml_object(reader->dataset);
    for (size_t i = 0; i < BE_COUNT(reader->center_size); i++)
        reader->center_size[i] = NAN;
    return true;
}

/* <filename> goes stale when files are renamed, so it counts only where it agrees with the XML file's name.
 */
static bool apply_file_name(voc_reader *reader, const char *text, boxeval_error *error) {
    be_image *image = &reader->dataset->images[reader->image];
    const char *name = be_get_basename(text), *stem = image->stem ? be_get_basename(image->stem) : "";
    const size_t length = (size_t)(be_get_extension(name) - name);
    if (!be_path_is_image(name) ||
        (reader->is_named_by_file && (strlen(stem) != length || be_ncasecmp(stem, name, length) != 0)))
        return true;
    if (reader->is_named_by_file)
        name = be_make_path(&reader->dataset->arena, "%s%s", image->stem, be_get_extension(name));
    image->name = be_dataset_copy_name(reader->dataset, name, strlen(name), error);
    image->stem = image->name ? NULL : image->stem;
    return image->name != NULL;
}

/* CVAT writes an object's rotation, flags and score as pairs of <name> and <value>. */
static bool end_attribute_element(voc_reader *reader, const char *path, const char *text,
                                  boxeval_error *error) {
    if (strcmp(path, "/name") == 0)
        be_format(reader->attribute_name, sizeof reader->attribute_name, "%s", text);
    else if (strcmp(path, "/value") == 0)
        be_format(reader->attribute_value, MAX_VALUE_BYTES, "%s", text);
    if (*path)
        return true;
    double degrees;
    const bool is_rotation =
        strcmp(reader->attribute_name, "rotation") == 0 &&
        be_parse_double(reader->attribute_value, strlen(reader->attribute_value), &degrees);
    if (is_rotation)
        be_set_cvat_rotation(&reader->object, degrees);
    const bool ok = is_rotation || be_set_xml_property(&reader->object, reader->attribute_name,
                                                       reader->attribute_value, error);
    *reader->attribute_name = *reader->attribute_value = '\0';
    return ok;
}

/* roLabelImg writes clockwise radians. */
static bool read_radians(be_xml_object *object, const char *text, boxeval_error *error) {
    object->angle_unit = BE_ANGLE_RADIANS;
    return be_xml_parse_number("angle", text, &object->angle, error) &&
           (fabs(object->angle) <= MAX_RADIANS ||
            be_fail(error, "`angle` is %g, over a full turn, but <robndbox> takes radians; convert degrees",
                    object->angle));
}

/* roLabelImg's box. */
static bool end_rotated_box(voc_reader *reader, boxeval_error *error) {
    const double *box = reader->center_size;
    if (isnan(box[0] + box[1] + box[2] + box[3]))
        return be_fail(error, "the rotated box lacks cx, cy, w or h; complete or remove it");
    for (size_t axis = 0; axis < 2; axis++) {
        reader->object.corners[axis] = box[axis] - box[axis + 2] / 2;
        reader->object.corners[axis + 2] = box[axis] + box[axis + 2] / 2;
    }
    return true;
}

static bool read_coordinate(const char *name, const char *text, double *value, boxeval_error *error) {
    const double previous = *value;
    return be_xml_parse_number(name, text, value, error) &&
           (isnan(previous) || previous == *value ||
            be_fail(error, "the object has a second box; give each box its own <object>"));
}

static bool read_class_name(voc_reader *reader, const char *text, boxeval_error *error) {
    const uint32_t previous = reader->object.class_index;
    reader->object.class_index = be_add_named_class(reader->dataset, text, strlen(text), error);
    return reader->object.class_index != BE_NONE &&
           (previous == BE_NONE || previous == reader->object.class_index ||
            be_fail(error, "the object has a second <name>, \"%.60s\"; keep only its class", text));
}

/* `*side` is 0 until it is known. */
static bool read_image_side(const char *name, const char *text, double *side, boxeval_error *error) {
    const double previous = *side;
    return be_xml_parse_number(name, text, side, error) &&
           (!(previous > 0) || previous == *side ||
            be_fail(error, "`%s` is both %g and %g; keep only the image's size", name, previous, *side));
}

static bool is_text_read(const be_xml_element *element, be_xml_content content) {
    switch (element->kind) {
    case OBJECT:
    case ROTATED_BOX:
    case MISPLACED_OBJECT:
        return false;
    case ATTRIBUTE:
        return strcmp(element->path, ATTRIBUTE_PATH "/name") == 0 ||
               strcmp(element->path, ATTRIBUTE_PATH "/value") == 0;
    case OTHER_ANGLE:
    case IMAGE_FIELD: /* a user-defined container may have the same name */
        return content == BE_XML_MIXED;
    default:
        return true;
    }
}

static bool on_end(void *context, const be_xml_element *element, be_xml_content content, const char *text,
                   boxeval_error *error) {
    if (content != BE_XML_TEXT && is_text_read(element, content))
        return be_check_xml_text(element, content, error);
    voc_reader *reader = context;
    be_xml_object *object = &reader->object;
    be_image *image = &reader->dataset->images[reader->image];
    const char *path = element->path;
    switch (element->kind) {
    case OBJECT:
        return object->is_invalid || (be_check_xml_object(object, error) &&
                                      be_add_xml_object(reader->dataset, reader->image, object, error));
    case CLASS_NAME:
        return !*text || read_class_name(reader, text, error);
    case X_MIN:
    case Y_MIN:
    case X_MAX:
    case Y_MAX:
        return read_coordinate(path + strlen("object/bndbox/"), text, &object->corners[element->kind - X_MIN],
                               error);
    case CENTER_X:
    case CENTER_Y:
    case ROTATED_WIDTH:
    case ROTATED_HEIGHT:
        return read_coordinate(be_get_basename(path), text, &reader->center_size[element->kind - CENTER_X],
                               error);
    case ROTATED_BOX:
        return end_rotated_box(reader, error);
    case RADIANS:
        return !*text || read_radians(object, text, error);
    case FILE_NAME:
        return apply_file_name(reader, text, error);
    case IMAGE_WIDTH:
        return !*text || read_image_side(path, text, &image->width, error);
    case IMAGE_HEIGHT:
        return !*text || read_image_side(path, text, &image->height, error);
    case ATTRIBUTE:
        return end_attribute_element(reader, path + strlen(ATTRIBUTE_PATH), text, error);
    case OTHER_ANGLE:
        return be_check_xml_rotation(be_get_basename(path), text, error);
    case MISPLACED_OBJECT:
        return true;
    case PROPERTY:
        return be_set_xml_property(object, path + strlen(OBJECT_PATH), text, error);
    default:
        return be_apply_image_field(reader->dataset, reader->image, be_get_basename(path), text,
                                    reader->options, error);
    }
}

static void on_record_error(void *context) {
    ((voc_reader *)context)->object.is_invalid = true;
}

bool be_read_voc_document(be_dataset *dataset, const be_voc_document *document, const be_options *options,
                          boxeval_error *error) {
    voc_reader reader = {.dataset = dataset,
                         .options = options,
                         .image = be_add_image_for_label_file(dataset, document->name, error),
                         .is_named_by_file = strcmp(document->name, "-") != 0};
    const be_xml_reader xml_reader = {"annotation", "Pascal VOC", classify_element,    on_start,
                                      on_end,       &reader,      options->error_list, on_record_error};
    return (reader.image != BE_NONE || be_fail_at(error, "%s", document->path)) &&
           be_dataset_begin_source_file(dataset, document->path, error) &&
           (document->source
                ? be_read_xml(document->source, &xml_reader, error)
                : be_read_loaded_xml(document->content, document->path, document->cache, &xml_reader, error));
}
