/* Duplicate ids in a list of images or categories. Annotations refer to the id, so both records must describe
 * one entry. */
#ifndef BE_FORMATS_COCO_REDEFINITION_H
#define BE_FORMATS_COCO_REDEFINITION_H

#include "model/dataset.h"

/* Both fail if `entry` is already declared with different values. */
[[nodiscard]] bool be_coco_check_image_redefinition(const be_image *entry, const be_image *image,
                                                    boxeval_error *error);
[[nodiscard]] bool be_coco_check_class_redefinition(const be_class *entry, const char *name,
                                                    boxeval_error *error);

#endif
