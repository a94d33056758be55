/* An object or prediction that is assembled from several XML elements. */
#ifndef BE_FORMATS_XML_OBJECT_H
#define BE_FORMATS_XML_OBJECT_H

#include "model/dataset.h"
#include "model/quad.h"

typedef struct be_xml_object {
    uint32_t class_index; /* BE_NONE until known */
    double corners[4];    /* left, top, right, bottom; NaN until known */
    double score;         /* the same */
    double angle;         /* clockwise, about the center of `corners` */
    be_angle_unit angle_unit;
    uint8_t flags;
    bool is_ground_truth;
    bool has_unread_score; /* of a ground truth */
    bool is_invalid;       /* after an error that was recorded */
} be_xml_object;

be_xml_object be_make_xml_object(const be_dataset *dataset);
/* Whether be_set_xml_property reads `name`. */
bool be_is_xml_property(const char *name);
/* Depending on `name`, sets a prediction's score or a flag, or checks a rotation. */
[[nodiscard]] bool be_set_xml_property(be_xml_object *object, const char *name, const char *text,
                                       boxeval_error *error);
/* A multiple of 180 degrees leaves the box axis-aligned. */
void be_set_cvat_rotation(be_xml_object *object, double degrees);
/* Fails for a non-zero angle, whose unit is unknown. Other text is a user-defined attribute, such as "front".
 */
[[nodiscard]] bool be_check_xml_rotation(const char *name, const char *text, boxeval_error *error);
/* Fails if a field is missing. */
[[nodiscard]] bool be_check_xml_object(const be_xml_object *object, boxeval_error *error);
/* Adds an object that be_check_xml_object accepts. */
[[nodiscard]] bool be_add_xml_object(be_dataset *dataset, uint32_t image, const be_xml_object *object,
                                     boxeval_error *error);

#endif
