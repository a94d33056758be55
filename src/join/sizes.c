/* Boxes in pixels must refer to the ground truth's image size. Normalized boxes need that size: for
 * comparison with boxes in pixels, and for the area ranges. */
#include "join/sizes.h"

#include "join/lookup.h"

/* Stretching, letterboxing and cropping give the same sizes, so the boxes cannot be scaled back. */
bool be_check_declared_sizes(be_join_context *join) {
    const be_dataset *predictions = join->predictions;
    const be_layout layout = join->formats[BE_INPUT_PRED].layout;
    if (layout == BE_LAYOUT_AUTO || be_layouts[layout].is_normalized)
        return true;
    /* The size of an undeclared image in COCO results is that of its RLE masks, which are checked separately.
     */
    const bool has_mask_sizes = predictions->format && strcmp(predictions->format, "coco") == 0;
    size_t count = 0, first_index = 0;
    for (size_t i = 0; i < predictions->image_count; i++) {
        const be_image *predicted = &predictions->images[i];
        if (!be_has_image_size(predicted) || (has_mask_sizes && !predicted->is_declared) ||
            !be_is_valid_index(join->image_map[i]) || !be_has_predictions(join, i))
            continue;
        const be_image *image = &join->eval_set->images[join->image_map[i]];
        if (be_has_image_size(image) &&
            (image->width != predicted->width || image->height != predicted->height) && !count++)
            first_index = i;
    }
    if (!count)
        return true;
    const be_image *predicted = &predictions->images[first_index],
                   *image = &join->eval_set->images[join->image_map[first_index]];
    return be_reject_input(
        join, BE_CODE_BOX_LAYOUT,
        "%s: the predictions declare another size than the ground truth for %zu image%s: \"%.200s\" is "
        "%.15gx%.15g, not %.15gx%.15g; predict on the original images, or scale the boxes and sizes to them. "
        "If the boxes are right, correct the wrong size",
        predictions->path, count, be_pluralize(count), be_get_image_label(image), predicted->width,
        predicted->height, image->width, image->height);
}

bool be_check_sizes(be_join_context *join) {
    /* be_map_images has checked any layout that needed no detection. */
    if (!join->options->pred_layout && !join->predictions->layout && !be_check_declared_sizes(join))
        return false;
    be_eval_set *eval_set = join->eval_set;
    bool *has_predictions =
        be_arena_alloc_zero(&join->scratch, eval_set->image_count, sizeof *has_predictions);
    if (!has_predictions)
        return be_fail_memory(join->error);
    const bool is_gt_normalized = be_layouts[eval_set->gt_layout].is_normalized;
    const bool is_pred_normalized = be_layouts[eval_set->pred_layout].is_normalized;
    eval_set->sizes_known = true;
    if (!is_gt_normalized && !is_pred_normalized)
        return true;
    for (size_t i = 0; i < join->predictions->image_count; i++)
        if (join->image_map[i] != BE_NONE && be_has_predictions(join, i))
            has_predictions[join->image_map[i]] = true;
    be_examples mixed = {};
    size_t unsized_count = 0;
    for (size_t i = 0; i < eval_set->image_count; i++) {
        if (be_has_image_size(&eval_set->images[i]))
            continue;
        const bool has_objects = i < join->gt->image_count && join->gt->spans[i].count;
        unsized_count += (has_objects && is_gt_normalized) || (has_predictions[i] && is_pred_normalized);
        if (has_objects && has_predictions[i] && is_gt_normalized != is_pred_normalized)
            be_examples_add(&mixed, be_get_image_label(&eval_set->images[i]));
    }
    eval_set->sizes_known = !unsized_count;
    if (mixed.count)
        return be_reject_input(
            join, BE_CODE_NO_IMAGE_SIZES,
            "%s: the %s boxes are normalized and the %s are in pixels, but the size of %zu image%s is "
            "unknown (%s); put the images beside their labels, or pass --image-size WxH or "
            "--image-sizes CSV (the first only if all images have one size)",
            join->gt->dataset->path, is_gt_normalized ? "ground truth's" : "predicted",
            is_gt_normalized ? "predictions" : "objects", mixed.count, be_pluralize(mixed.count), mixed.text);
    be_add_note(&eval_set->notes, BE_CODE_NO_IMAGE_SIZES, unsized_count,
                "the size of %zu image%s is unknown, so the metrics for small, medium and large objects are "
                "undefined; --image-size or --image-sizes gives them",
                unsized_count, be_pluralize(unsized_count));
    return true;
}
