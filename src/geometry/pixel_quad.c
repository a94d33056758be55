#include "geometry/pixel_quad.h"

void be_get_pixel_quad(const be_eval_set *eval_set, const be_instances *instances, size_t row,
                       be_point corners[static 4]) {
    const be_shape *shape = be_get_shape(instances, BE_SHAPE_QUAD, row);
    if (!shape || (shape->flags & BE_SHAPE_INVALID)) {
        const be_box box = be_get_box(instances, row);
        for (size_t i = 0; i < 4; i++)
            corners[i] = (be_point){i == 1 || i == 2 ? box.x + box.w : box.x, i < 2 ? box.y : box.y + box.h};
        return;
    }
    be_get_quad_corners(shape, corners);
    if (!(shape->flags & BE_SHAPE_NORMALIZED))
        return;
    const be_image *image = &eval_set->images[instances->image[row]];
    const bool has_size = be_has_image_size(image);
    for (size_t i = 0; i < 4; i++) {
        corners[i].x *= has_size ? image->width : BE_NOMINAL_IMAGE_SIZE;
        corners[i].y *= has_size ? image->height : BE_NOMINAL_IMAGE_SIZE;
    }
}
