/* The coordinates that the tables of `errors` give for a box. */
#ifndef BE_REPORT_ERRORS_REPORTED_BOX_H
#define BE_REPORT_ERRORS_REPORTED_BOX_H

#include <math.h>

#include "model/eval_set.h"

static inline bool be_reports_normalized_boxes(const be_eval_set *eval_set) {
    return !eval_set->sizes_known && be_layouts[eval_set->gt_layout].is_normalized &&
           be_layouts[eval_set->pred_layout].is_normalized;
}

/* Never on the scale of BE_NOMINAL_IMAGE_SIZE. In a table of pixels, a box on that scale is undefined. */
static inline be_box be_get_reported_box(const be_eval_set *eval_set, const be_instances *instances,
                                         uint32_t row) {
    const be_box box = instances->box[row];
    if (eval_set->sizes_known)
        return box;
    const be_image *image = &eval_set->images[instances->image[row]];
    const be_layout layout = instances == &eval_set->objects ? eval_set->gt_layout : eval_set->pred_layout;
    const bool has_size = be_has_image_size(image);
    if (!be_reports_normalized_boxes(eval_set))
        return has_size || !be_layouts[layout].is_normalized ? box : (be_box){NAN, NAN, NAN, NAN};
    const double width = has_size ? image->width : BE_NOMINAL_IMAGE_SIZE,
                 height = has_size ? image->height : BE_NOMINAL_IMAGE_SIZE;
    return (be_box){box.x / width, box.y / height, box.w / width, box.h / height};
}

#endif
