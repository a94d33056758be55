#include "analysis/convert/lone_predictions.h"

#include "base/error.h"
#include "detect/box_format_rules.h"

bool be_derive_ground_truth(be_dataset *ground_truth, const be_dataset *predictions, boxeval_error *error) {
    ground_truth->path = predictions->path;
    ground_truth->format = predictions->format;
    ground_truth->layout = BE_LAYOUT_XYWH;
    ground_truth->class_id_kind = predictions->class_id_kind;
    for (size_t i = 0; i < predictions->image_count; i++) {
        const be_interned key = predictions->image_keys.items[i];
        if (be_dataset_intern_image(ground_truth, key.bytes, key.length, error) == BE_NONE)
            return false;
        ground_truth->images[i] = predictions->images[i];
        ground_truth->images[i].is_declared = true;
    }
    for (size_t i = 0; i < predictions->class_count; i++) {
        const be_interned key = predictions->class_keys.items[i];
        if (be_dataset_intern_class(ground_truth, key.bytes, key.length, error) == BE_NONE)
            return false;
        ground_truth->classes[i] = predictions->classes[i];
        ground_truth->classes[i].is_declared = true;
    }
    return true;
}

bool be_check_row_reading(const be_eval_set *eval_set, const be_options *options, boxeval_error *error) {
    if (!eval_set->prediction_dataset->score_may_be_first || options->score_column ||
        !be_layouts[eval_set->pred_layout].is_normalized)
        return true;
    const be_box_statistics boxes = be_compute_prediction_statistics(eval_set);
    return be_are_bounds_trusted(boxes) ||
           be_fail(
               error,
               "%s: %zu of %zu sampled boxes reach outside their images, so the rows may have another order; "
               "pass --ground-truth GT, which shows it, or state --score-column and --pred-layout",
               eval_set->prediction_dataset->path, boxes.out_of_bounds_count, boxes.row_count);
}
