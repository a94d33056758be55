#include "formats/xml/object.h"

#include <math.h>
#include <string.h>

#include "base/ascii.h"
#include "base/error.h"
#include "formats/reader.h"
#include "formats/xml/xml.h"
#include "model/ignore_regions.h"

#define CVAT_UNSET_VALUE "__undefined__"

be_xml_object be_make_xml_object(const be_dataset *dataset) {
    return (be_xml_object){.class_index = BE_NONE,
                           .corners = {NAN, NAN, NAN, NAN},
                           .score = NAN,
                           .angle_unit = BE_ANGLE_DEGREES,
                           .is_ground_truth = dataset->instances.is_ground_truth};
}

typedef enum property_kind : uint8_t {
    SCORE,
    ROTATION,
    FLAG
} property_kind;

static const struct property {
    char name[14];
    property_kind kind;
    uint8_t flags;
} properties[] = {{"score", SCORE, 0},          {"confidence", SCORE, 0},
                  {"rotation", ROTATION, 0},    {"iscrowd", FLAG, BE_CROWD},
                  {"is_crowd", FLAG, BE_CROWD}, {"difficult", FLAG, BE_DIFFICULT},
                  {"ignore", FLAG, BE_IGNORE},  {"ignore_region", FLAG, BE_IGNORE_REGION_FLAGS}};

/* This runs for every attribute, and the first letter rules out most. */
static const struct property *find_property(const char *name) {
#pragma GCC unroll 8
    for (size_t i = 0; i < BE_COUNT(properties); i++)
        if ((*name | 0x20) == *properties[i].name && be_casecmp(name, properties[i].name) == 0)
            return &properties[i];
    return NULL;
}

bool be_is_xml_property(const char *name) {
    return find_property(name);
}

static bool read_score(be_xml_object *object, const char *name, const char *text, boxeval_error *error) {
    const double previous = object->score;
    return be_xml_parse_number(name, text, &object->score, error) &&
           (isnan(previous) || previous == object->score ||
            be_fail(error, "the prediction has two scores, %g and %g; keep one", previous, object->score));
}

bool be_set_xml_property(be_xml_object *object, const char *name, const char *text, boxeval_error *error) {
    const struct property *property = find_property(name);
    if (!property || !*text || (*text == '_' && strcmp(text, CVAT_UNSET_VALUE) == 0))
        return true;
    if (property->kind == SCORE) {
        object->has_unread_score = object->is_ground_truth;
        return object->is_ground_truth || read_score(object, name, text, error);
    }
    if (property->kind == ROTATION)
        return be_check_xml_rotation(name, text, error);
    bool is_set = false;
    if (!be_parse_flag(text, &is_set, error))
        return be_fail_at(error, "`%s`", name);
    object->flags |= is_set ? property->flags : 0;
    return true;
}

void be_set_cvat_rotation(be_xml_object *object, double degrees) {
    if (degrees == 0 || fmod(degrees, 180) == 0)
        return;
    object->angle = degrees;
    object->angle_unit = BE_ANGLE_DEGREES;
}

bool be_check_xml_rotation(const char *name, const char *text, boxeval_error *error) {
    double angle;
    boxeval_error unused;
    return !be_xml_parse_number(name, text, &angle, &unused) || fmod(angle, 180) == 0 ||
           be_fail(error,
                   "a rotated box (`%.60s` is %g) of unknown unit and direction; write it as roLabelImg's "
                   "<robndbox> or CVAT's <box rotation=\"DEGREES\">, or rename `%.60s` if it is unrelated",
                   name, angle, name);
}

bool be_check_xml_object(const be_xml_object *object, boxeval_error *error) {
    const double *corners = object->corners;
    if (object->class_index == BE_NONE)
        return be_fail(error, "the object that ends here has no class name; add one or remove the object");
    if (isnan(corners[0]) || isnan(corners[1]) || isnan(corners[2]) || isnan(corners[3]))
        return be_fail(error,
                       "the object that ends here lacks xmin, ymin, xmax or ymax; complete or remove it");
    return object->is_ground_truth || !isnan(object->score) ||
           be_fail(error, "the prediction has no `score`, so it cannot be ranked; add scores, and check that "
                          "the ground truth comes first");
}

static bool add_rotated_box(be_instances *instances, const be_xml_object *object, be_box *box,
                            boxeval_error *error) {
    const be_rotated_box rotated = {(box->x + box->w) / 2, (box->y + box->h) / 2, box->w - box->x,
                                    box->h - box->y,       object->angle,         object->angle_unit};
    return be_add_rotated_box(instances, instances->count, &rotated, BE_SHAPE_REPLACES_BOX, BE_LAYOUT_XYXY,
                              box, error);
}

bool be_add_xml_object(be_dataset *dataset, uint32_t image, const be_xml_object *object,
                       boxeval_error *error) {
    be_instances *instances = &dataset->instances;
    const double *corners = object->corners;
    be_box box = {corners[0], corners[1], corners[2], corners[3]};
    dataset->scored_row_count += object->has_unread_score;
    return (object->angle == 0 || add_rotated_box(instances, object, &box, error)) &&
           be_instances_add(instances, image, object->class_index, box,
                            instances->is_ground_truth ? NAN : object->score, object->flags, error);
}
