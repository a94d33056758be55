#include "detect/mask_errors.h"

#include "geometry/box_overlap.h"
#include "geometry/mask/summary.h"

typedef struct box_statistics {
    be_mask_box_agreement agreement;
    size_t reread_count; /* the masks outside their boxes that were read in the other orders */
    size_t row_major_count, transposed_count; /* of those, the ones that then fit their boxes */
} box_statistics;

static be_box transpose_box(be_box box) {
    return (be_box){box.y, box.x, box.h, box.w};
}

/* The tight box that the runs have if they are row-major. False if `rle` cannot be decoded. */
static bool compute_row_major_box(const be_rle *rle, be_runs *runs, be_box *box) {
    if (!be_decode_mask(runs, &rle->shape, rle->size, &(boxeval_error){}))
        return false;
    runs->size = (be_mask_size){rle->size.width, rle->size.height};
    const be_mask_extent extent = be_compute_mask_extent(runs);
    *box = transpose_box(be_get_tight_box(&extent));
    return true;
}

static double compute_padded_intersection(const be_box *tight_box, const be_box *box) {
    const be_box padded_box = {box->x - BE_MASK_BOX_MARGIN, box->y - BE_MASK_BOX_MARGIN,
                               box->w + 2 * BE_MASK_BOX_MARGIN, box->h + 2 * BE_MASK_BOX_MARGIN};
    return be_compute_intersection(tight_box, &padded_box);
}

static bool fits_box(be_box tight_box, const be_box *box) {
    return compute_padded_intersection(&tight_box, box) >=
           BE_MIN_FRACTION_IN_BOX * be_compute_box_area(&tight_box);
}

/* NULL unless the row has an RLE mask with foreground. */
static const be_rle *get_nonempty_rle(const be_instances *instances, size_t row) {
    const be_shape *mask = be_get_shape(instances, BE_SHAPE_MASK, row);
    if (!mask || (mask->flags & BE_SHAPE_INVALID) ||
        (be_get_mask_summary(mask) && (be_get_mask_summary(mask)->flags & BE_SUMMARY_POLYGONS)))
        return NULL;
    const be_rle *rle = be_get_rle(mask);
    return rle && rle->extent.area ? rle : NULL;
}

static void compare_with_box(box_statistics *statistics, const be_instances *instances, size_t row,
                             be_runs *runs) {
    const be_rle *rle = get_nonempty_rle(instances, row);
    const be_box *box = &instances->box[row];
    if (!rle || (rle->shape.flags & BE_SHAPE_REPLACES_BOX) || !(box->w > 0 && box->h > 0))
        return;
    statistics->agreement.checked_count++;
    const be_box tight_box = be_get_tight_box(&rle->extent);
    if (fits_box(tight_box, box))
        return;
    statistics->agreement.outside_count++;
    statistics->agreement.far_count +=
        compute_padded_intersection(&tight_box, box) <
        BE_FAR_MASK_FRACTION * BE_MIN(be_compute_box_area(&tight_box), be_compute_box_area(box));
    if (statistics->reread_count == BE_PREDICTION_SAMPLE_SIZE)
        return;
    statistics->reread_count++;
    be_box row_major_box;
    statistics->row_major_count +=
        compute_row_major_box(rle, runs, &row_major_box) && fits_box(row_major_box, box);
    statistics->transposed_count += fits_box(transpose_box(tight_box), box);
}

static be_mask_box_agreement summarize_boxes(const box_statistics *statistics) {
    be_mask_box_agreement agreement = statistics->agreement;
    if (!be_exceeds_fraction(agreement.outside_count, agreement.checked_count, BE_MAX_OUTSIDE_BOX_FRACTION))
        agreement.outside_count = 0;
    else if (be_is_majority(statistics->row_major_count, statistics->reread_count))
        agreement.fault = BE_MASKS_ROW_MAJOR;
    else if (be_is_majority(statistics->transposed_count, statistics->reread_count))
        agreement.fault = BE_MASKS_TRANSPOSED;
    return agreement;
}

be_mask_box_agreement be_check_object_masks(const be_eval_set *eval_set) {
    box_statistics statistics = {};
    be_runs runs = {};
    for (size_t row = 0; eval_set->objects.shapes && row < eval_set->objects.count; row++) {
        be_prefetch_shape(&eval_set->objects, BE_SHAPE_MASK, row + 4 * BE_SHAPE_PREFETCH_ROWS,
                          sizeof(be_shape));
        compare_with_box(&statistics, &eval_set->objects, row, &runs);
    }
    be_runs_free(&runs);
    return summarize_boxes(&statistics);
}

/* Whether `box` is a far more plausible tight box than `alternative`. Runs in the wrong order are spread over
 * the image; on a square image they are only transposed, so the objects decide. */
static bool is_more_plausible(const be_eval_set *eval_set, size_t image, const be_box *box,
                              const be_box *alternative) {
    const double area = be_compute_box_area(box), alternative_area = be_compute_box_area(alternative);
    if (BE_MAX(area, alternative_area) >= BE_COMPACT_MASK_FACTOR * BE_MIN(area, alternative_area))
        return area < alternative_area;
    return be_find_best_object(eval_set, image, box).iou >= BE_MATCH_IOU &&
           be_find_best_object(eval_set, image, alternative).iou < BE_MATCH_IOU;
}

static be_mask_errors detect_row_major(const be_eval_set *eval_set, const be_prediction_sample *sample,
                                       be_runs *runs) {
    be_mask_errors result = {};
    size_t losses = 0;
    for (size_t i = 0; i < sample->count && BE_DECISIVE_FACTOR * losses <= sample->count; i++) {
        const be_rle *rle = get_nonempty_rle(&eval_set->predictions, sample->items[i].row);
        be_box row_major_box;
        if (!rle || !compute_row_major_box(rle, runs, &row_major_box))
            continue;
        const be_box tight_box = be_get_tight_box(&rle->extent);
        const size_t image = eval_set->predictions.image[sample->items[i].row];
        result.checked_count++;
        result.count += is_more_plausible(eval_set, image, &row_major_box, &tight_box);
        losses += is_more_plausible(eval_set, image, &tight_box, &row_major_box);
    }
    if (result.count >= BE_MIN_ROW_MAJOR_WINS && result.count >= BE_DECISIVE_FACTOR * losses &&
        be_reaches_fraction(result.count, result.checked_count, BE_ROW_MAJOR_WIN_FRACTION))
        result.overlap = BE_MASK_OVERLAP_ROW_MAJOR;
    return result;
}

static bool decode_row(be_runs *runs, const be_eval_set *eval_set, const be_instances *instances,
                       size_t row) {
    const be_shape *mask = be_get_shape(instances, BE_SHAPE_MASK, row);
    const be_image *image = &eval_set->images[instances->image[row]];
    be_mask_size size = {};
    boxeval_error ignored_error;
    return mask && !(mask->flags & BE_SHAPE_INVALID) &&
           (be_get_rle(mask) || (be_has_image_size(image) &&
                                 be_make_mask_size(image->height, image->width, &size, &ignored_error))) &&
           be_decode_mask(runs, mask, size, &ignored_error);
}

/* Compares each sampled mask with the object that its own box matches, until enough of them overlap. */
static be_mask_errors detect_missing_overlap(const be_eval_set *eval_set, const be_prediction_sample *sample,
                                             double min_iou, be_runs runs[2]) {
    const be_instances *predictions = &eval_set->predictions;
    be_mask_errors result = {};
    for (size_t i = 0;
         i < sample->count && !be_reaches_fraction(result.count, sample->count, BE_MIN_MATCH_RATE); i++) {
        const uint32_t row = sample->items[i].row;
        const be_shape *mask = be_get_shape(predictions, BE_SHAPE_MASK, row);
        if (!mask || (mask->flags & BE_SHAPE_REPLACES_BOX))
            continue;
        const be_best_object object =
            be_find_best_object(eval_set, predictions->image[row], &predictions->box[row]);
        if (object.iou < BE_MATCH_IOU || !decode_row(&runs[0], eval_set, predictions, row) ||
            !decode_row(&runs[1], eval_set, &eval_set->objects, object.row) ||
            !be_is_same_mask_size(runs[0].size, runs[1].size))
            continue;
        const double intersection = be_count_intersection(&runs[0], &runs[1]),
                     area_sum = (double)be_compute_mask_extent(&runs[0]).area +
                                be_compute_mask_extent(&runs[1]).area;
        result.checked_count++;
        result.count += intersection > 0 && intersection >= min_iou * (area_sum - intersection);
    }
    if (result.checked_count >= BE_MIN_SAMPLED_PREDICTIONS &&
        !be_reaches_fraction(result.count, result.checked_count, BE_MIN_MATCH_RATE))
        result.overlap = BE_MASK_OVERLAP_MISSING;
    return result;
}

be_mask_errors be_check_predicted_masks(const be_eval_set *eval_set) {
    be_prediction_sample sample;
    be_sample_top_predictions(eval_set, false, &sample);
    be_runs runs[2] = {};
    box_statistics statistics = {};
    for (size_t i = 0; i < sample.count; i++)
        compare_with_box(&statistics, &eval_set->predictions, sample.items[i].row, runs);
    const be_mask_box_agreement boxes = summarize_boxes(&statistics);
    be_mask_errors result = detect_row_major(eval_set, &sample, runs);
    if (!result.overlap && boxes.checked_count >= BE_MIN_SAMPLED_PREDICTIONS &&
        be_is_majority(boxes.far_count, boxes.checked_count))
        result = (be_mask_errors){
            .overlap = BE_MASK_OVERLAP_FAR, .count = boxes.far_count, .checked_count = boxes.checked_count};
    /* A poor mask stays within its box. One that does not is excused only by a match. */
    const double min_iou =
        be_is_majority(boxes.outside_count, boxes.checked_count) ? BE_MATCH_IOU : BE_MIN_MASK_OVERLAP_IOU;
    if (!result.overlap)
        result = detect_missing_overlap(eval_set, &sample, min_iou, runs);
    be_runs_free(&runs[0]);
    be_runs_free(&runs[1]);
    result.boxes = boxes;
    return result;
}

/* A box's extent along one axis, from the position that padding leaves in place. */
typedef struct interval {
    double start, end;
} interval;

static double compute_interval_iou(interval a, interval b) {
    const double intersection = BE_MIN(a.end, b.end) - BE_MAX(a.start, b.start);
    return intersection > 0 ? intersection / (BE_MAX(a.end, b.end) - BE_MIN(a.start, b.start)) : 0;
}

/* The best IoUs along the padded axis: as they are, and with the objects shrunk or enlarged to fit. */
typedef struct padding_fit {
    double iou, shrunk_iou, enlarged_iou;
} padding_fit;

/* Padding at the top and bottom shrinks an object towards `origin`, by a scale that depends on the unknown
 * aspect ratio. So the scale is fitted, by least squares. */
static void fit_vertical_padding(padding_fit *fit, be_box box, be_box object, double origin) {
    if (compute_interval_iou((interval){box.x, box.x + box.w}, (interval){object.x, object.x + object.w}) <
        BE_CLOSE_IOU)
        return;
    const interval actual = {box.y - origin, box.y + box.h - origin},
                   expected = {object.y - origin, object.y + object.h - origin};
    const double scale = (actual.start * expected.start + actual.end * expected.end) /
                         (expected.start * expected.start + expected.end * expected.end);
    double *fitted_iou = scale < 1 ? &fit->shrunk_iou : &fit->enlarged_iou;
    fit->iou = fmax(fit->iou, compute_interval_iou(actual, expected));
    *fitted_iou = fmax(
        *fitted_iou, compute_interval_iou(actual, (interval){scale * expected.start, scale * expected.end}));
}

typedef enum padded_sides : uint8_t {
    SHORTER_SIDE = 1,
    LONGER_SIDE = 2,
} padded_sides;

typedef struct padding_comparison {
    size_t wins,
        losses; /* noise gains from enlarging as often as from shrinking, but padding only from shrinking */
} padding_comparison;

/* `anchor` is the fraction of the padding that precedes the image. */
static padding_comparison compare_padding(const be_eval_set *eval_set, const be_prediction_sample *sample,
                                          unsigned sides, double anchor, double margin) {
    padding_comparison result = {};
    for (size_t i = 0; i < sample->count; i++) {
        const uint32_t row = sample->items[i].row;
        const be_box box = be_get_box(&eval_set->predictions, row);
        const be_image *image = &eval_set->images[eval_set->predictions.image[row]];
        const be_span objects = be_get_object_rows(eval_set, eval_set->predictions.image[row]);
        const bool is_portrait = image->width < image->height;
        padding_fit fit = {};
        for (size_t index = objects.first; index < objects.first + objects.count; index++) {
            const be_box object = be_get_box(&eval_set->objects, index);
            if (sides & (is_portrait ? LONGER_SIDE : SHORTER_SIDE))
                fit_vertical_padding(&fit, box, object, anchor * image->height);
            if (sides & (is_portrait ? SHORTER_SIDE : LONGER_SIDE))
                fit_vertical_padding(&fit, transpose_box(box), transpose_box(object), anchor * image->width);
        }
        const double min_iou = fmax(BE_CLOSE_IOU, fit.iou + margin);
        result.wins += fit.shrunk_iou >= min_iou && fit.shrunk_iou > fit.enlarged_iou;
        result.losses += fit.enlarged_iou >= min_iou && fit.enlarged_iou > fit.shrunk_iou;
    }
    return result;
}

static bool has_stride_sizes(const be_eval_set *eval_set, const be_prediction_sample *sample) {
    for (size_t i = 0; i < sample->count; i++) {
        const be_image *image = &eval_set->images[eval_set->predictions.image[sample->items[i].row]];
        if (fmod(image->width, BE_NETWORK_STRIDE) != 0 || fmod(image->height, BE_NETWORK_STRIDE) != 0)
            return false;
    }
    return true;
}

static size_t count_padding_wins(const be_eval_set *eval_set, const be_prediction_sample *sample,
                                 double anchor) {
    const padding_comparison wide =
        compare_padding(eval_set, sample, SHORTER_SIDE | LONGER_SIDE, anchor, BE_RESIZE_WIN_MARGIN);
    if (be_are_resize_wins_decisive(wide.wins, wide.losses, sample->count))
        return wide.wins;
    if (!has_stride_sizes(eval_set, sample))
        return 0;
    /* Padding to a multiple of the stride is narrow, and leaves the longer side as a control. */
    const padding_comparison shorter = compare_padding(eval_set, sample, SHORTER_SIDE, anchor,
                                                       BE_NARROW_PADDING_MARGIN),
                             longer = compare_padding(eval_set, sample, LONGER_SIDE, anchor,
                                                      BE_NARROW_PADDING_MARGIN);
    return be_are_resize_wins_decisive(shorter.wins, shorter.losses, sample->count) &&
                   shorter.wins > BE_PADDED_SIDE_FACTOR * longer.wins
               ? shorter.wins
               : 0;
}

/* An object's center, and the offset of its prediction's, as fractions of the image's side. */
typedef struct center_offset {
    double position, offset;
} center_offset;

/* Omits objects at the border, whose predictions can err only inward. Returns the count. */
static size_t measure_center_offsets(center_offset *centers, const be_eval_set *eval_set,
                                     const be_prediction_sample *sample, bool is_horizontal) {
    size_t count = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const uint32_t image = eval_set->predictions.image[sample->items[i].row];
        be_box box = be_get_box(&eval_set->predictions, sample->items[i].row);
        const be_best_object best = be_find_best_object(eval_set, image, &box);
        if (best.iou < BE_MATCH_IOU)
            continue;
        be_box object = be_get_box(&eval_set->objects, best.row);
        object = is_horizontal ? transpose_box(object) : object;
        box = is_horizontal ? transpose_box(box) : box;
        const double side = is_horizontal ? eval_set->images[image].width : eval_set->images[image].height,
                     center = object.y + object.h / 2;
        if (object.y >= 1 && object.y + object.h <= side - 1)
            centers[count++] = (center_offset){center / side, (box.y + box.h / 2 - center) / side};
    }
    return count;
}

/* Padding of a few pixels hardly changes one IoU, but it brings distant predictions closer together than
 * their objects, which a constant shift or a wrong size does not. This is Kendall's test on such pairs.
 * Returns the number of predictions in it, or 0 if they are not contracted. */
static size_t count_contracted_predictions(const be_eval_set *eval_set, const be_prediction_sample *sample,
                                           bool is_horizontal) {
    center_offset centers[BE_PREDICTION_SAMPLE_SIZE];
    const size_t count = measure_center_offsets(centers, eval_set, sample, is_horizontal);
    size_t pair_count = 0, padded_count = 0;
    double sign_sum = 0, square_sum = 0;
    for (size_t i = 0; i < count; i++) {
        double rank = 0;
        for (size_t j = 0; j < count; j++) {
            const double distance = centers[j].position - centers[i].position,
                         contraction = centers[i].offset - centers[j].offset;
            rank += (distance >= BE_MIN_CENTER_DISTANCE) - (distance <= -BE_MIN_CENTER_DISTANCE);
            if (distance < BE_MIN_CENTER_DISTANCE)
                continue;
            pair_count++;
            sign_sum += (contraction > 0) - (contraction < 0);
            padded_count += contraction >= BE_MIN_PADDING_FRACTION * distance;
        }
        square_sum += rank * rank;
    }
    const double deviation = sqrt(((double)pair_count + square_sum) / 3);
    return sign_sum > BE_MIN_PADDING_Z_SCORE * deviation && be_is_majority(padded_count, pair_count) ? count
                                                                                                     : 0;
}

be_sample_finding be_detect_padded_masks(const be_eval_set *eval_set) {
    be_prediction_sample sample;
    be_sample_top_predictions(eval_set, false, &sample);
    const size_t centered_wins = count_padding_wins(eval_set, &sample, 0.5),
                 end_wins = count_padding_wins(eval_set, &sample, 0);
    size_t count = BE_MAX(centered_wins, end_wins);
    for (int is_horizontal = 0; is_horizontal < 2 && !count && has_stride_sizes(eval_set, &sample);
         is_horizontal++)
        count = count_contracted_predictions(eval_set, &sample, is_horizontal);
    return (be_sample_finding){count, sample.count};
}
