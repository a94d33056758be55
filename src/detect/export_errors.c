#include "detect/export_errors.h"

#include <math.h>

#include "base/sort.h"
#include "geometry/iou_type.h"
#include "geometry/obb.h"
#include "model/ignore_regions.h"

typedef enum resize_mode : uint8_t {
    STRETCH,
    PAD_END,       /* scaled by the longer side, and not shifted */
    PAD_TO_SQUARE, /* centered */
    PAD_TO_STRIDE, /* centered */
    RESIZE_MODE_COUNT,
} resize_mode;

static const double input_sizes[] = {640, 1280, 1024, 512, 416, 320, 300, 384,
                                     448, 608,  768,  800, 896, 960, 1536};

/* The bounds of keypoints can be much smaller than the object, or a line, and a stray pixel makes those of a
 * mask much larger. So they are compared with a margin of one pixel, by the intersection over the smaller
 * area. */
static double compute_containment(be_box a, be_box b) {
    const be_box first = {a.x, a.y, a.w + 1, a.h + 1}, second = {b.x, b.y, b.w + 1, b.h + 1};
    const double intersection = be_compute_intersection(&first, &second);
    return intersection > 0 ? intersection / fmin(first.w * first.h, second.w * second.h) : 0;
}

be_best_object be_find_best_object(const be_eval_set *eval_set, size_t image, const be_box *box) {
    const be_span objects = be_get_object_rows(eval_set, image);
    be_best_object best = {};
    for (uint32_t row = objects.first; row < objects.first + objects.count; row++) {
        const be_box object = be_get_box(&eval_set->objects, row);
        const double iou = be_compute_iou(box, &object);
        if (iou > best.iou && !be_has_flag(&eval_set->objects, row, BE_IGNORE_REGION))
            best = (be_best_object){iou, row};
    }
    return best;
}

static bool scores_quads(const be_eval_set *eval_set) {
    return eval_set->iou_types.count && eval_set->iou_types.items[0]->shape_kind == BE_SHAPE_QUAD;
}

/* The "bbox" beside a rotated box may be the rectangle before its rotation. */
static be_box get_scored_bounds(const be_eval_set *eval_set, const be_instances *instances, size_t row) {
    if (!scores_quads(eval_set))
        return be_get_box(instances, row);
    be_point corners[4];
    be_get_pixel_quad(eval_set, instances, row, corners);
    return be_compute_corner_bounds(corners, BE_LAYOUT_XYWH);
}

static double find_max_quad_iou(const be_eval_set *eval_set, be_span objects, be_box box) {
    double max_iou = 0;
    for (size_t row = objects.first; row < objects.first + objects.count; row++) {
        if (be_has_flag(&eval_set->objects, row, BE_IGNORE_REGION) ||
            compute_containment(box, be_get_box(&eval_set->objects, row)) == 0)
            continue;
        const be_box bounds = get_scored_bounds(eval_set, &eval_set->objects, row);
        max_iou = fmax(max_iou, be_compute_iou(&box, &bounds));
    }
    return max_iou;
}

static double find_max_iou(const be_eval_set *eval_set, size_t image, be_box box) {
    const be_span objects = be_get_object_rows(eval_set, image);
    if (scores_quads(eval_set))
        return find_max_quad_iou(eval_set, objects, box);
    const bool has_loose_bounds = be_has_keypoint_boxes(&eval_set->predictions) ||
                                  be_has_keypoint_boxes(&eval_set->objects) ||
                                  (eval_set->pred_layout == BE_LAYOUT_XYWH &&
                                   be_has_shape_boxes(&eval_set->predictions, BE_SHAPE_MASK));
    if (!has_loose_bounds)
        return be_find_best_object(eval_set, image, &box).iou;
    double max_iou = 0;
    for (size_t row = objects.first; row < objects.first + objects.count; row++) {
        const double iou = compute_containment(box, be_get_box(&eval_set->objects, row));
        max_iou = BE_MAX(max_iou, iou);
    }
    return max_iou;
}

/* An image's objects are sorted by class. */
static bool has_class(const be_eval_set *eval_set, be_span objects, uint32_t class_index) {
    const uint32_t *classes = eval_set->objects.class_index + objects.first;
    size_t low = 0, high = objects.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (classes[middle] < class_index)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < objects.count && classes[low] == class_index; low++)
        if (!be_has_flag(&eval_set->objects, objects.first + low, BE_IGNORE_REGION))
            return true;
    return false;
}

static size_t get_image_limit(const be_eval_set *eval_set, size_t image) {
    const size_t limit = BE_MAX(BE_PREDICTIONS_PER_IMAGE, BE_MIN_SAMPLE_SIZE / eval_set->image_count);
    return BE_MIN(limit,
                  BE_MIN(be_count_plain_objects(&eval_set->objects, be_get_object_rows(eval_set, image)),
                         be_get_prediction_rows(eval_set, image).count));
}

/* Appends the image's top-scoring predictions. With `by_class`, only those of classes that the image has, so
 * that a model of a few classes is not measured on the other images. */
static void sample_image(const be_eval_set *eval_set, size_t image, bool by_class,
                         be_prediction_sample *sample) {
    const be_span objects = be_get_object_rows(eval_set, image),
                  rows = be_get_prediction_rows(eval_set, image);
    const size_t limit = BE_MIN(sample->count + get_image_limit(eval_set, image), BE_PREDICTION_SAMPLE_SIZE);
    for (uint32_t row = rows.first; row < rows.first + rows.count && sample->count < limit; row++)
        if (!by_class || has_class(eval_set, objects, eval_set->predictions.class_index[row]))
            sample->items[sample->count++] = (struct be_sampled_prediction){
                row, find_max_iou(eval_set, image, get_scored_bounds(eval_set, &eval_set->predictions, row))};
}

void be_sample_top_predictions(const be_eval_set *eval_set, bool by_class, be_prediction_sample *sample) {
    const uint64_t stride = be_get_sampling_stride(eval_set->image_count);
    size_t pair_count = 0;
    sample->count = 0;
    for (size_t step = 0; step < eval_set->image_count && sample->count < BE_PREDICTION_SAMPLE_SIZE &&
                          (pair_count < BE_PREDICTION_PAIR_BUDGET || sample->count < BE_MIN_SAMPLE_SIZE);
         step++) {
        const size_t image = step * stride % eval_set->image_count, previous_count = sample->count;
        sample_image(eval_set, image, by_class, sample);
        pair_count += (sample->count - previous_count) * be_get_object_rows(eval_set, image).count;
    }
}

bool be_evaluates_shapes(const be_iou_types *types, be_shape_kind kind) {
    for (size_t i = 0; i < types->count; i++)
        if (types->items[i]->shape_kind == kind)
            return true;
    return false;
}

static size_t count_matches(const be_prediction_sample *sample, double min_iou) {
    size_t count = 0;
    for (size_t i = 0; i < sample->count; i++)
        count += sample->items[i].iou >= min_iou;
    return count;
}

static double get_padding(double length, double input_size, resize_mode mode) {
    if (mode == PAD_TO_STRIDE)
        return (ceil(round(length) / BE_NETWORK_STRIDE) * BE_NETWORK_STRIDE - round(length)) / 2;
    return mode == PAD_TO_SQUARE ? (input_size - length) / 2 : 0;
}

static be_box undo_resize(be_box box, const be_image *image, double input_size, resize_mode mode) {
    const double longer_side = fmax(image->width, image->height);
    const double scale_x = input_size / (mode == STRETCH ? image->width : longer_side);
    const double scale_y = input_size / (mode == STRETCH ? image->height : longer_side);
    return (be_box){(box.x - get_padding(image->width * scale_x, input_size, mode)) / scale_x,
                    (box.y - get_padding(image->height * scale_y, input_size, mode)) / scale_y,
                    box.w / scale_x, box.h / scale_y};
}

/* The predictions that match an object better once the resize is undone; 0 unless they are decisive. */
static size_t count_resize_wins(const be_eval_set *eval_set, const be_prediction_sample *sample,
                                double input_size, resize_mode mode) {
    size_t wins = 0, losses = 0;
    for (size_t i = 0; i < sample->count && BE_DECISIVE_FACTOR * losses <= sample->count; i++) {
        const struct be_sampled_prediction item = sample->items[i];
        const uint32_t image = eval_set->predictions.image[item.row];
        if (!be_has_image_size(&eval_set->images[image]))
            continue;
        const be_box box = undo_resize(get_scored_bounds(eval_set, &eval_set->predictions, item.row),
                                       &eval_set->images[image], input_size, mode);
        const double iou = find_max_iou(eval_set, image, box);
        wins += iou >= BE_MATCH_IOU && iou > item.iou + BE_RESIZE_WIN_MARGIN;
        losses += item.iou >= BE_MATCH_IOU && item.iou > iou + BE_RESIZE_WIN_MARGIN;
    }
    return be_are_resize_wins_decisive(wins, losses, sample->count) ? wins : 0;
}

/* Covers every image, so that the result is independent of their order, but stops once the matches suffice
 * for any content of the remaining images. */
static be_missing_overlap measure_match_rate(const be_eval_set *eval_set, bool by_class) {
    size_t max_sample_count = 0;
    for (size_t image = 0; image < eval_set->image_count; image++)
        max_sample_count += get_image_limit(eval_set, image);
    be_missing_overlap result = {};
    be_prediction_sample sample;
    for (size_t image = 0; image < eval_set->image_count &&
                           !be_reaches_fraction(result.match_count, max_sample_count, BE_MIN_MATCH_RATE);
         image++) {
        sample.count = 0;
        sample_image(eval_set, image, by_class, &sample);
        result.sample_count += sample.count;
        result.match_count += count_matches(&sample, BE_MATCH_IOU);
    }
    if (result.sample_count >= BE_MIN_SAMPLED_PREDICTIONS &&
        !be_reaches_fraction(result.match_count, result.sample_count, BE_MIN_MATCH_RATE))
        result.kind = BE_OVERLAP_MISSING;
    return result;
}

/* Models without a box head write [0, 0, 0, 0] beside each mask, which is harmless if only masks are scored.
 */
static bool has_unused_placeholder_boxes(const be_eval_set *eval_set) {
    for (size_t i = 0; i < eval_set->iou_types.count; i++)
        if (eval_set->iou_types.items[i]->shape_kind != BE_SHAPE_MASK)
            return false;
    for (size_t row = 0; row < eval_set->predictions.count; row++)
        if (be_get_box(&eval_set->predictions, row).w != 0 || be_get_box(&eval_set->predictions, row).h != 0)
            return false;
    return eval_set->iou_types.count;
}

be_missing_overlap be_detect_missing_overlap(const be_eval_set *eval_set) {
    if (has_unused_placeholder_boxes(eval_set))
        return (be_missing_overlap){};
    be_prediction_sample sample;
    be_sample_top_predictions(eval_set, true, &sample);
    const bool by_class = sample.count >= BE_MIN_SAMPLED_PREDICTIONS;
    if (!by_class)
        be_sample_top_predictions(eval_set, false, &sample);
    size_t max_wins = 0;
    if (!be_exceeds_fraction(count_matches(&sample, BE_CLOSE_IOU), sample.count, BE_UNRESIZED_CLOSE_FRACTION))
        for (size_t i = 0; i < BE_COUNT(input_sizes); i++)
            for (resize_mode mode = 0; mode < RESIZE_MODE_COUNT; mode++) {
                const size_t wins = count_resize_wins(eval_set, &sample, input_sizes[i], mode);
                max_wins = BE_MAX(max_wins, wins);
            }
    if (max_wins)
        return (be_missing_overlap){BE_OVERLAP_RESIZED, max_wins, sample.count};
    return count_matches(&sample, BE_MATCH_IOU) >= BE_DECISIVE_MATCH_COUNT
               ? (be_missing_overlap){}
               : measure_match_rate(eval_set, by_class);
}

/* Estimates how many of the `row_count` predictions with score 1, or of the others, copy an object. */
static size_t estimate_copy_count(const be_eval_set *eval_set, bool has_score_1, size_t row_count) {
    const be_instances *rows = &eval_set->predictions;
    const size_t sample_count = BE_MIN(row_count, BE_COPY_SAMPLE_SIZE);
    size_t copy_count = 0;
    for (size_t row = 0, index = 0, sample_index = 0; sample_index < sample_count; row++) {
        if ((rows->score[row] == 1) != has_score_1 || index++ != sample_index * row_count / sample_count)
            continue;
        copy_count +=
            find_max_iou(eval_set, rows->image[row], get_scored_bounds(eval_set, rows, row)) >= BE_COPY_IOU;
        sample_index++;
    }
    return sample_count ? copy_count * row_count / sample_count : 0;
}

size_t be_detect_copied_labels(const be_eval_set *eval_set) {
    bool has_top_score_1 = false;
    for (size_t image = 0; !has_top_score_1 && image < eval_set->image_count; image++) {
        const be_span rows = be_get_prediction_rows(eval_set, image);
        has_top_score_1 = rows.count && eval_set->predictions.score[rows.first] == 1;
    }
    size_t score_1_count = 0;
    for (size_t row = 0; has_top_score_1 && row < eval_set->predictions.count; row++)
        score_1_count += eval_set->predictions.score[row] == 1;
    const size_t copy_count = estimate_copy_count(eval_set, true, score_1_count);
    if (copy_count < BE_MIN_COPY_ROWS ||
        !be_reaches_fraction(copy_count, be_count_distinct_objects(&eval_set->objects),
                             BE_COPIED_OBJECT_FRACTION))
        return 0;
    const size_t other_count = eval_set->predictions.count - score_1_count;
    const size_t model_count = other_count - estimate_copy_count(eval_set, false, other_count);
    return model_count >= BE_MIN_COPY_ROWS && be_reaches_fraction(model_count, copy_count, BE_MODEL_ROW_RATIO)
               ? copy_count
               : 0;
}

be_score_findings be_detect_score_errors(const be_instances *predictions, double min_score,
                                         double min_score_option) {
    if (predictions->count < BE_MIN_SCORE_ROWS)
        return (be_score_findings){};
    be_sort_item sample[2 * BE_SCORE_SAMPLE_SIZE];
    const size_t count = BE_MIN(predictions->count, BE_SCORE_SAMPLE_SIZE);
    for (size_t i = 0; i < count; i++)
        sample[i] =
            (be_sort_item){.key = be_make_descending_key(predictions->score[i * predictions->count / count])};
    be_sort(sample, sample + count, count);
    size_t distinct_count = 1;
    for (size_t i = 1; i < count; i++)
        distinct_count += sample[i].key != sample[i - 1].key;
    const bool is_truncated = min_score >= BE_HIGH_MIN_SCORE && !(min_score_option >= BE_HIGH_MIN_SCORE) &&
                              be_get_key_value(sample[0].key) <= 1 && distinct_count > 1;
    return (be_score_findings){!be_exceeds_fraction(distinct_count, count, BE_TIED_SCORE_FRACTION),
                               is_truncated, distinct_count, count};
}
