#include "formats/xml/cvat_objects.h"

#include <math.h>

#include "base/error.h"
#include "formats/class_name_variants.h"
#include "formats/xml/cvat_masks.h"
#include "model/keypoints.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_by_group(const void *left, const void *right) {
    const be_cvat_shape *a = left, *b = right;
    return a->group_id != b->group_id ? COMPARE(a->group_id, b->group_id)
           : a->label != b->label     ? COMPARE(a->label, b->label)
                                      : COMPARE(a->position, b->position);
}

static int compare_by_object(const void *left, const void *right) {
    const be_cvat_shape *a = left, *b = right;
    return a->object_position != b->object_position ? COMPARE(a->object_position, b->object_position)
           : a->type != b->type                     ? COMPARE(a->type, b->type)
                                                    : COMPARE(a->position, b->position);
}

/* Sets `*last` to the last shape of this type, if there is one. */
static size_t count_shapes(be_cvat_shape *shapes, size_t count, be_cvat_shape_type type,
                           be_cvat_shape **last) {
    size_t match_count = 0;
    for (size_t i = 0; i < count; i++)
        if (shapes[i].type == type) {
            *last = &shapes[i];
            match_count++;
        }
    return match_count;
}

/* Groups also relate separate objects, such as a rider and a horse, or several boxes. */
static void link_group(be_cvat_shape *shapes, size_t count) {
    be_cvat_shape *box, *skeleton;
    /* A skeleton's label admits no other shape, so its box has another label. */
    if (count_shapes(shapes, count, BE_CVAT_BOX, &box) == 1 &&
        count_shapes(shapes, count, BE_CVAT_SKELETON, &skeleton) == 1 && box->object.angle == 0)
        memcpy(skeleton->object.corners, box->object.corners, sizeof box->object.corners);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && shapes[end].label == shapes[first].label)
            end++;
        if (count_shapes(shapes + first, end - first, BE_CVAT_BOX, &box) > 1 ||
            count_shapes(shapes + first, end - first, BE_CVAT_SKELETON, &skeleton) > 1)
            continue;
        for (size_t i = first; i < end; i++)
            shapes[i].object_position = shapes[first].position;
    }
}

/* False if memory runs out. */
static bool set_labels(const be_dataset *dataset, be_cvat_shape *shapes, size_t count) {
    be_intern spellings = {};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const uint32_t index = shapes[i].object.class_index;
        shapes[i].label = shapes[i].group_id != 0 && be_merges_case_variants(dataset)
                              ? be_intern_class_spelling(&spellings, dataset->classes[index].name)
                              : index;
        ok = shapes[i].label != BE_NONE;
    }
    be_intern_free(&spellings);
    return ok;
}

/* Makes the shapes of each object adjacent, in order of type. Objects keep the file's order. False if memory
 * runs out. */
static bool sort_by_object(const be_dataset *dataset, be_cvat_shape *shapes, size_t count) {
    bool has_group = false;
    for (size_t i = 0; i < count; i++) {
        shapes[i].position = shapes[i].object_position = i;
        has_group |= shapes[i].group_id != 0;
    }
    if (!has_group)
        return true;
    if (!set_labels(dataset, shapes, count))
        return false;
    qsort(shapes, count, sizeof *shapes, compare_by_group);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && shapes[end].group_id == shapes[first].group_id)
            end++;
        if (shapes[first].group_id != 0)
            link_group(shapes + first, end - first);
    }
    qsort(shapes, count, sizeof *shapes, compare_by_object);
    return true;
}

/* The box is the drawn one, or else the bounds of all shapes. */
static be_xml_object merge_properties(const be_cvat_shape *shapes, size_t count) {
    be_xml_object object = shapes->object;
    for (size_t i = 1; i < count; i++) {
        const be_xml_object *part = &shapes[i].object;
        object.flags |= part->flags;
        object.score = fmax(object.score, part->score);
        for (size_t axis = 0; shapes->type != BE_CVAT_BOX && axis < 2; axis++) {
            object.corners[axis] = fmin(object.corners[axis], part->corners[axis]);
            object.corners[axis + 2] = fmax(object.corners[axis + 2], part->corners[axis + 2]);
        }
    }
    return object;
}

/* For the obb IoU type: a polygon of four vertices, or the rectangle that is tangent to an ellipse at the
 * ends of its axes. Only `quad_flags` declare a rotated box. */
static bool add_quad(be_instances *instances, const be_cvat_shape *shape, const double *values,
                     boxeval_error *error) {
    double corners[8];
    if (shape->type == BE_CVAT_ELLIPSE) {
        const size_t quarter = shape->value_count / 4;
        if (values[0] == values[2 * quarter] || values[1] == values[2 * quarter + 1])
            return true; /* axis-aligned, so that rectangle is its box */
        for (size_t i = 0; i < 8; i++) {
            const double *axis = values + i % 2, center = (axis[0] + axis[2 * quarter]) / 2;
            corners[i] = axis[i / 2 * quarter] + (axis[(i / 2 + 1) % 4 * quarter] - center);
        }
    } else if (shape->type == BE_CVAT_POLYGON && shape->value_count == BE_COUNT(corners)) {
        memcpy(corners, values, sizeof corners);
    } else {
        return true;
    }
    return be_add_quad(instances, instances->count, corners, shape->quad_flags, BE_LAYOUT_XYXY, &(be_box){},
                       error);
}

static bool add_object(be_dataset *dataset, uint32_t image_index, const be_cvat_image *image,
                       const be_cvat_shape *shapes, size_t count, boxeval_error *error) {
    be_instances *instances = &dataset->instances;
    const be_xml_object object = merge_properties(shapes, count);
    const be_cvat_shape *shape = shapes + (shapes->type == BE_CVAT_BOX), *end = shapes + count;
    if (shape < end && shape->type == BE_CVAT_SKELETON) {
        if (!(image->skipped_shapes & 1U << BE_SHAPE_KEYPOINTS) &&
            !be_add_keypoints(instances, instances->count, image->values + shape->first_value,
                              shape->value_count / 3, 3, BE_NONE, 0))
            return be_fail_memory(error);
        shape++;
    }
    if (shape < end && !(image->skipped_shapes & 1U << BE_SHAPE_MASK) &&
        !(image->mask_error && end[-1].type == BE_CVAT_MASK
              ? be_add_invalid_shape(instances, BE_SHAPE_MASK, instances->count, image->mask_error) ||
                    be_fail_memory(error)
              : be_add_cvat_mask(instances, &dataset->images[image_index], shape, (size_t)(end - shape),
                                 image->values, error)))
        return false;
    return (count > 1 || !shapes->value_count || image->skipped_shapes & 1U << BE_SHAPE_QUAD ||
            add_quad(instances, shapes, image->values + shapes->first_value, error)) &&
           be_add_xml_object(dataset, image_index, &object, error);
}

bool be_add_cvat_objects(be_dataset *dataset, uint32_t image_index, be_cvat_image *image,
                         boxeval_error *error) {
    be_cvat_shape *shapes = image->shapes;
    const size_t count = image->shape_count;
    image->shape_count = image->value_count = 0;
    if (!sort_by_object(dataset, shapes, count))
        return be_fail_memory(error);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && shapes[end].object_position == shapes[first].object_position)
            end++;
        image->merged_count += end - first > 1;
        if (!add_object(dataset, image_index, image, shapes + first, end - first, error)) {
            be_truncate_shapes(&dataset->instances, dataset->instances.count);
            return be_fail_at(error, "shape %zu of the image that ends here", shapes[first].position + 1);
        }
    }
    return true;
}

void be_add_grouped_shapes_note(be_dataset *dataset, const be_cvat_image *image) {
    be_add_note(&dataset->notes, BE_CODE_GROUPED_SHAPES, image->merged_count,
                "%zu group%s of shapes with one `group_id` and label; each is one object",
                image->merged_count, be_pluralize(image->merged_count));
}
