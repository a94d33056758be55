/* The steps of the join that concern masks. */
#include "detect/contours.h"
#include "detect/mask_errors.h"
#include "geometry/iou_type.h"
#include "geometry/mask/mask.h"
#include "join/context.h"
#include "model/quad.h"

bool be_get_boxless_mask_bounds(const be_instances *instances, size_t row, be_box *bounds) {
    const be_shape *mask = be_get_shape(instances, BE_SHAPE_MASK, row);
    if (!mask || (mask->flags & (BE_SHAPE_REPLACES_BOX | BE_SHAPE_NORMALIZED | BE_SHAPE_INVALID)) !=
                     BE_SHAPE_REPLACES_BOX)
        return false;
    const be_box box = be_compute_mask_bounds(mask);
    /* Such a polygon may be normalized, as the layout says. */
    if (!be_get_rle(mask) && BE_MAX(box.x + box.w, box.y + box.h) <= BE_MAX_NORMALIZED_VALUE)
        return false;
    *bounds = box;
    return true;
}

void be_normalize_mask_bounds(const be_join_context *join, be_instances *predictions) {
    const be_layout layout = join->options->pred_layout;
    if (!layout || !be_layouts[layout].is_normalized || !predictions->shapes)
        return;
    for (size_t row = 0; row < predictions->count; row++) {
        const uint32_t image = join->image_map[predictions->image[row]];
        be_box bounds;
        if (image == BE_NONE || !be_get_boxless_mask_bounds(predictions, row, &bounds))
            continue;
        const be_box extent =
            be_convert_to_pixels((be_box){0, 0, 1, 1}, BE_LAYOUT_XYWHN, &join->eval_set->images[image]);
        const be_point start = {bounds.x / extent.w, bounds.y / extent.h},
                       end = {start.x + bounds.w / extent.w, start.y + bounds.h / extent.h};
        predictions->box[row] = be_compute_corner_bounds((be_point[]){start, start, end, end}, layout);
    }
}

static bool has_mask_type(const be_eval_set *eval_set) {
    for (size_t i = 0; i < eval_set->iou_types.count; i++)
        if (eval_set->iou_types.items[i]->shape_kind == BE_SHAPE_MASK)
            return true;
    return false;
}

bool be_choose_polygon_fill(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    be_contour_statistics statistics;
    if (!be_mark_contours(eval_set, &statistics))
        return be_fail_memory(join->error);
    if (!has_mask_type(eval_set))
        return true;
    if (statistics.contour_count)
        be_add_note(&eval_set->notes, BE_CODE_POLYGON_FILL, statistics.contour_count,
                    "the predicted vertices are pixel indices, so each polygon is filled with its outline "
                    "included, as by cv2.fillPoly");
    else
        be_add_note(&eval_set->notes, BE_CODE_POLYGON_FILL, statistics.polygon_count,
                    "the predicted polygons are rasterized like labels, as by pycocotools, since %s",
                    statistics.informative_count
                        ? "their vertices are not pixel indices at these image sizes"
                        : "they copy the labels or have too few decimals to show pixel indices");
    return true;
}

/* The mask IoU types compare sizes themselves. For the others, an RLE matters only if it replaces the box. */
static bool check_boxless_sizes(be_join_context *join) {
    const be_eval_set *eval_set = join->eval_set;
    const be_instances *predictions = &eval_set->predictions;
    if (has_mask_type(eval_set) || !be_may_have_shape_flag(predictions, BE_SHAPE_MASK, BE_SHAPE_REPLACES_BOX))
        return true;
    for (size_t row = 0; row < predictions->count; row++) {
        const be_rle *rle = be_get_rle(be_get_shape(predictions, BE_SHAPE_MASK, row));
        const be_image *image = &eval_set->images[predictions->image[row]];
        if (!rle || !(rle->shape.flags & BE_SHAPE_REPLACES_BOX) || !be_has_image_size(image) ||
            (rle->size.height == image->height && rle->size.width == image->width))
            continue;
        (void)be_fail(
            join->error,
            "the mask that replaces \"bbox\" has size [%u, %u], but image \"%s\" has [%.15g, %.15g] "
            "(height, width); encode every mask at the size of the original image, or correct that size",
            rle->size.height, rle->size.width, be_get_image_label(image), image->height, image->width);
        return be_record_or_fail_at(join, join->predictions, be_get_source_index(predictions, row),
                                    BE_CODE_BAD_SHAPE);
    }
    return true;
}

bool be_check_mask_padding(be_join_context *join) {
    if (!check_boxless_sizes(join))
        return false;
    if (!join->has_sizes_from_masks || !be_layouts[join->eval_set->gt_layout].is_normalized)
        return true;
    const be_sample_finding padded = be_detect_padded_masks(join->eval_set);
    return !padded.count ||
           be_reject_input(
               join, BE_CODE_NO_IMAGE_SIZES,
               "%s: the masks look letterboxed, so their size is not that of the images: %zu of %zu "
               "confident predictions checked fit an object better without padding; encode them at "
               "the size of the original image. If they are, pass --image-size WxH or --image-sizes CSV",
               join->predictions->path, padded.count, padded.sample_count);
}

static const char *const fault_descriptions[] = {
    [BE_MASKS_RESIZED] = "the masks may be resized or letterboxed; encode them at the size of the original "
                         "image, without padding",
    [BE_MASKS_ROW_MAJOR] = "the runs seem row-major, but RLE is column-major; encode "
                           "np.asfortranarray(mask), of shape (height, width)",
    [BE_MASKS_TRANSPOSED] = "the masks seem transposed; encode arrays of shape (height, width)",
};

static void add_box_agreement_notes(be_notes *notes, const be_mask_box_agreement *boxes, const char *input) {
    be_add_note(notes, BE_CODE_MASKS_OUTSIDE_BOXES, boxes->outside_count,
                "the tight boxes of %zu of %zu %s masks checked disagree with their \"bbox\"; %s",
                boxes->outside_count, boxes->checked_count, input, fault_descriptions[boxes->fault]);
}

void be_add_mask_error_notes(be_eval_set *eval_set) {
    if (!has_mask_type(eval_set) && eval_set->prediction_format) /* lint also checks ground truth alone */
        return;
    be_notes *notes = &eval_set->notes;
    const be_mask_box_agreement objects = be_check_object_masks(eval_set);
    const be_mask_errors errors = be_check_predicted_masks(eval_set);
    add_box_agreement_notes(notes, &objects, "ground-truth");
    add_box_agreement_notes(notes, &errors.boxes, "predicted");
    if (errors.overlap == BE_MASK_OVERLAP_ROW_MAJOR)
        be_add_note(notes, BE_CODE_NO_OVERLAP, errors.count,
                    "%zu of %zu confident masks checked are far more compact, or fit an object far better, "
                    "in the other pixel order; %s",
                    errors.count, errors.checked_count, fault_descriptions[BE_MASKS_ROW_MAJOR]);
    else if (errors.overlap == BE_MASK_OVERLAP_FAR)
        be_add_note(notes, BE_CODE_NO_OVERLAP, errors.count,
                    "%zu of %zu confident masks checked are far from their own boxes; %s", errors.count,
                    errors.checked_count, fault_descriptions[errors.boxes.fault]);
    else if (errors.overlap == BE_MASK_OVERLAP_MISSING)
        be_add_note(notes, BE_CODE_NO_OVERLAP, errors.checked_count - errors.count,
                    "of %zu confident predictions checked whose box matches an object, only %zu have a mask "
                    "that fits "
                    "the object's; unless the model is that bad, check that the masks are thresholded and "
                    "placed in the original image",
                    errors.checked_count, errors.count);
}
