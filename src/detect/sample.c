#include "detect/sample.h"

#include <math.h>

static uint64_t compute_gcd(uint64_t a, uint64_t b) {
    return b ? compute_gcd(b, a % b) : a;
}

uint64_t be_get_sampling_stride(size_t count) {
    constexpr double inverse_golden_ratio = 0.6180339887498949;
    uint64_t stride = (uint64_t)(inverse_golden_ratio * (double)count + 0.5);
    while (compute_gcd(stride, count) != 1)
        stride++;
    return stride;
}

bool be_add_sampled_image(be_overlap_sample *sample, uint32_t image, size_t object_count,
                          size_t prediction_count) {
    const size_t capacity = BE_OVERLAP_SAMPLE_SIZE - sample->object_count;
    if (!capacity ||
        (sample->object_count >= BE_MIN_SAMPLE_SIZE && sample->pair_count >= BE_OVERLAP_PAIR_BUDGET))
        return false;
    const size_t top_count = BE_MIN(prediction_count, BE_PREDICTIONS_PER_OBJECT * (object_count + 1));
    const size_t image_limit = BE_MAX(BE_OBJECTS_PER_IMAGE, BE_OVERLAP_SAMPLE_SIZE / sample->image_count);
    const size_t budget_limit = BE_MAX(BE_MIN_SAMPLE_SIZE, BE_OVERLAP_PAIR_BUDGET / top_count);
    const size_t count = BE_MIN(BE_MIN(object_count, capacity), BE_MIN(image_limit, budget_limit));
    sample->sampled_images[sample->sampled_image_count++] =
        (struct be_sampled_image){image, (uint32_t)count, (uint32_t)top_count};
    sample->object_count += count;
    sample->prediction_count += top_count;
    sample->pair_count += count * top_count;
    /* The predictions are spread over all objects of the image, including those that are not sampled. */
    sample->findable_count += BE_MIN(count, (count * top_count + object_count - 1) / object_count);
    return true;
}

/* Along one axis. `extent` is 0 if the image size is unknown. */
static bool is_out_of_bounds(double start, double length, double extent, double pixel_size) {
    const double tolerance = BE_BOUNDS_TOLERANCE * length + BE_BOUNDS_TOLERANCE_PIXELS * pixel_size;
    return start < -tolerance || (extent > 0 && start + length > extent + tolerance);
}

static void add_box(be_box_statistics *boxes, be_box values, be_layout layout, const be_image *image) {
    const double array[] = {values.x, values.y, values.w, values.h};
    bool is_large = false, is_fractional = false;
    for (size_t i = 0; i < BE_COUNT(array); i++) {
        is_large |= fabs(array[i]) > BE_MAX_NORMALIZED_VALUE;
        is_fractional |= array[i] != trunc(array[i]);
    }
    const bool is_normalized = be_layouts[layout].is_normalized;
    const double pixel_size = is_normalized ? 1.0 / BE_NOMINAL_IMAGE_SIZE : 1;
    const be_box box = be_convert_box(values, layout, 1, 1);
    const bool is_negative = box.w < 0 || box.h < 0;
    boxes->row_count++;
    boxes->large_count += is_large;
    boxes->fractional_count += is_fractional;
    boxes->negative_count += is_negative;
    boxes->zero_size_count += box.w == 0 || box.h == 0;
    boxes->out_of_bounds_count +=
        is_negative || is_out_of_bounds(box.x, box.w, is_normalized ? 1 : image->width, pixel_size) ||
        is_out_of_bounds(box.y, box.h, is_normalized ? 1 : image->height, pixel_size);
    boxes->offset_count += box.x > box.w || box.y > box.h;
    boxes->max_x = fmax(boxes->max_x, box.x);
    boxes->min_width = fmin(boxes->min_width, box.w);
}

be_box_statistics be_compute_box_statistics(const be_overlap_sample *sample, be_input_id input,
                                            be_box_format format) {
    const be_instances *rows = &sample->rows[input];
    const size_t count = BE_MIN(rows->count, BE_BOX_SAMPLE_SIZE);
    be_box_statistics boxes = {.min_width = INFINITY};
    for (size_t i = 0; i < count; i++) {
        const size_t row = i * rows->count / count;
        const uint32_t image = input == BE_INPUT_GT ? rows->image[row] : sample->image_map[rows->image[row]];
        if (image == BE_NONE)
            continue;
        add_box(&boxes, be_get_row_values(rows, row, format.score_first), format.layout,
                &sample->images[image]);
        const double score = input == BE_INPUT_GT ? 0 : be_get_row_score(rows, row, format.score_first);
        boxes.has_invalid_score |= score < 0 || score > 1;
    }
    return boxes;
}

be_box_statistics be_compute_prediction_statistics(const be_eval_set *eval_set) {
    const be_instances *rows = &eval_set->predictions;
    const size_t count = BE_MIN(rows->count, BE_BOX_SAMPLE_SIZE);
    const uint64_t stride =
        count ? be_get_sampling_stride(rows->count) : 0; /* the rows are ordered by score */
    be_box_statistics boxes = {.min_width = INFINITY};
    for (size_t i = 0; i < count; i++) {
        const size_t row = i * stride % rows->count;
        const be_image *image = &eval_set->images[rows->image[row]];
        const be_box box = be_get_box(rows, row),
                     extent = be_convert_to_pixels((be_box){0, 0, 1, 1}, BE_LAYOUT_XYWHN, image);
        add_box(&boxes, (be_box){box.x / extent.w, box.y / extent.h, box.w / extent.w, box.h / extent.h},
                BE_LAYOUT_XYWHN, image);
    }
    return boxes;
}

be_overlap_statistics be_compute_overlap_statistics(const be_overlap_sample *sample,
                                                    const be_box_format *formats) {
    return be_compute_partial_overlap(sample, formats, NULL);
}

be_overlap_statistics be_compute_partial_overlap(const be_overlap_sample *sample,
                                                 const be_box_format *formats, const bool *is_skipped) {
    const be_box_format format = formats[BE_INPUT_PRED];
    const uint32_t *row = sample->prediction_rows[format.score_first];
    be_overlap_statistics overlap = {.findable_count = sample->findable_count};
    be_box objects[BE_OVERLAP_SAMPLE_SIZE];
    for (size_t index = 0; index < sample->sampled_image_count; index++) {
        const struct be_sampled_image sampled = sample->sampled_images[index];
        const be_image *image = &sample->images[sampled.image];
        struct be_sampled_match *matches = overlap.matches + overlap.count;
        for (size_t i = 0; i < sampled.object_count; i++) {
            matches[i] = (struct be_sampled_match){sample->object_rows[overlap.count++], BE_NONE, 0};
            objects[i] = be_convert_to_pixels(be_get_box(sample->objects, matches[i].object),
                                              formats[BE_INPUT_GT].layout, image);
        }
        const uint32_t *end = row + sampled.prediction_count;
        for (row = is_skipped && is_skipped[index] ? end : row; row < end; row++) {
            const be_box box = be_convert_to_pixels(
                be_get_row_values(&sample->rows[BE_INPUT_PRED], *row, format.score_first), format.layout,
                image);
            for (size_t i = 0; i < sampled.object_count; i++) {
                const double iou = be_compute_iou(&box, &objects[i]);
                if (iou >= BE_MATCH_IOU && matches[i].prediction == BE_NONE)
                    matches[i].prediction = *row;
                matches[i].iou = BE_MAX(matches[i].iou, iou);
            }
        }
    }
    for (size_t i = 0; i < overlap.count; i++)
        overlap.close_count += overlap.matches[i].iou >= BE_CLOSE_IOU;
    return overlap;
}

bool be_may_overlap(const be_overlap_sample *sample, const be_box_format *formats) {
    const be_layout gt = formats[BE_INPUT_GT].layout, pred = formats[BE_INPUT_PRED].layout;
    if (!gt || !pred || !sample->image_count ||
        (be_layouts[gt].is_normalized != be_layouts[pred].is_normalized &&
         !be_has_image_size(sample->images)))
        return true;
    const be_overlap_statistics overlap = be_compute_overlap_statistics(sample, formats);
    return be_exceeds_chance(&overlap);
}

/* 0 if the object is not sampled. The search starts at `first_index`. */
static double find_iou(const be_overlap_statistics *overlap, uint32_t object, size_t first_index) {
    for (size_t i = 0; i < overlap->count; i++) {
        const struct be_sampled_match *match = &overlap->matches[(first_index + i) % overlap->count];
        if (match->object == object)
            return match->iou;
    }
    return 0;
}

static bool is_win(const be_overlap_statistics *overlap, size_t index,
                   const be_overlap_statistics *alternative) {
    const struct be_sampled_match match = overlap->matches[index];
    return match.iou >= BE_MATCH_IOU &&
           match.iou > find_iou(alternative, match.object, index) + BE_WIN_MARGIN;
}

be_overlap_comparison be_compare_overlap(const be_overlap_statistics *overlap,
                                         const be_overlap_statistics *alternative) {
    be_overlap_comparison result = {.findable_count = overlap->findable_count};
    for (size_t i = 0; i < overlap->count; i++)
        if (is_win(overlap, i, alternative)) {
            result.wins++;
            result.close_wins += overlap->matches[i].iou >= BE_CLOSE_IOU;
            result.exact_wins += overlap->matches[i].iou >= BE_EXACT_IOU;
        }
    for (size_t i = 0; i < alternative->count; i++)
        result.losses += is_win(alternative, i, overlap);
    return result;
}
