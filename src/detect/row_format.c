#include "detect/row_format.h"

#include "base/memory.h"

static bool is_near_box(const double *box, const double *point) {
    return fabs(point[0] - box[0]) <= BE_MAX_KEYPOINT_OFFSET * box[2] &&
           fabs(point[1] - box[1]) <= BE_MAX_KEYPOINT_OFFSET * box[3];
}

static bool is_central(double value, be_value_range range) {
    return fabs(value - (range.min + range.max) / 2) < BE_POSE_CENTER_OFFSET_LIMIT * (range.max - range.min);
}

static void fit_keypoints(be_pose_fit *fit, const double *numbers, size_t count, size_t step) {
    be_value_range x = BE_EMPTY_RANGE, y = BE_EMPTY_RANGE;
    for (const double *point = numbers + 4; point < numbers + count; point += step)
        if (point[0] != 0 || point[1] != 0) {
            fit->near_count += is_near_box(numbers, point);
            be_extend_range(&x, point[0]);
            be_extend_range(&y, point[1]);
        }
    fit->point_count += x.count;
    /* A polygon's first vertex is on its edge and its second is near that, unlike a box's center and size. */
    fit->non_polygon_count +=
        !is_near_box(numbers, numbers + 2) || (is_central(numbers[0], x) && is_central(numbers[1], y));
}

/* Whether the keypoints end in visibility flags that no polygon could have. */
static bool has_visibility_flags(const double *numbers, size_t count) {
    if (count < 7 || (count - 4) % 3)
        return false;
    bool is_certain = count % 2;
    for (size_t i = 6; i < count; i += 3) {
        if (numbers[i] != 0 && numbers[i] != 1 && numbers[i] != 2)
            return false;
        is_certain |= numbers[i] == 2;
    }
    return is_certain;
}

static void add_pose_row(be_pose_statistics *poses, const double *numbers, size_t count) {
    if (count < 6)
        return;
    if (!poses->row_count++)
        poses->length = count;
    poses->same_length_count += count == poses->length;
    poses->flagged_count += has_visibility_flags(numbers, count);
    for (size_t step = 2; step <= 3; step++)
        if ((count - 4) % step == 0)
            fit_keypoints(&poses->fits[step - 2], numbers, count, step);
}

static bool is_good_fit(const be_pose_statistics *poses, const be_pose_fit *fit) {
    return fit->point_count >= BE_MIN_POSE_POINTS &&
           be_reaches_fraction(fit->near_count, fit->point_count, BE_MIN_NEAR_POINT_FRACTION) &&
           !be_is_majority(poses->row_count - fit->non_polygon_count, poses->row_count);
}

/* The number of values for each keypoint, or 0 if the rows are not poses. */
static size_t detect_keypoint_stride(const be_pose_statistics *poses, const be_row_format *format) {
    if (!poses->row_count || poses->same_length_count != poses->row_count)
        return 0;
    const size_t value_count = poses->length - 4;
    for (size_t stride = 2; stride <= 3; stride++)
        if (value_count == stride * format->expected_keypoint_count)
            return stride;
    if (format->is_ground_truth && poses->flagged_count == poses->row_count)
        return 3;
    const be_pose_fit *pairs = &poses->fits[0], *triples = &poses->fits[1];
    const bool is_declared = format->task == BE_TASK_POSE,
               fits_pairs = is_declared ? value_count % 2 == 0 : is_good_fit(poses, pairs),
               fits_triples = is_declared ? value_count % 3 == 0 : is_good_fit(poses, triples);
    if (fits_pairs && fits_triples)
        return pairs->near_count * triples->point_count > triples->near_count * pairs->point_count ? 2 : 3;
    return fits_pairs ? 2 : fits_triples ? 3 : 0;
}

/* A tracker adds an integer after the score. */
static size_t count_without_track_id(const double *numbers, size_t count) {
    const double last = count > 5 ? numbers[count - 1] : 0;
    return count - (last >= 1 && last == floor(last) && (last > 1 || count % 2 == 0));
}

void be_add_text_row(be_row_statistics *statistics, bool has_class_index, const double *numbers,
                     size_t count) {
    statistics->row_count++;
    statistics->max_number_count = BE_MAX(statistics->max_number_count, count);
    statistics->indexed_count += has_class_index;
    if (!has_class_index || !be_is_normalized(numbers, 4))
        return;
    statistics->normalized_count++;
    statistics->integer_last_count += count == 5 && numbers[4] == floor(numbers[4]);
    statistics->track_id_count += count == 5 && numbers[4] > 1;
    add_pose_row(&statistics->unscored, numbers, count);
    add_pose_row(&statistics->scored, numbers, count_without_track_id(numbers, count) - 1);
}

static be_row_defect find_defect(const be_row_statistics *rows, const be_row_format *format) {
    if (!format->keypoint_value_count && detect_keypoint_stride(&rows->unscored, format))
        return BE_ROW_DEFECT_ENDS_IN_KEYPOINTS;
    return rows->track_id_count && rows->integer_last_count == rows->normalized_count
               ? BE_ROW_DEFECT_ENDS_IN_TRACK_IDS
               : BE_ROW_DEFECT_NONE;
}

be_row_format_choice be_detect_row_format(const be_row_statistics *rows, be_row_format declared,
                                          be_layout layout) {
    be_row_format format = declared;
    const bool is_in_pixels =
        be_is_majority(rows->indexed_count - rows->normalized_count, rows->indexed_count);
    const size_t named_count = rows->row_count - rows->indexed_count;
    /* Among names, in pixels, a class called "7" is a name too. */
    format.has_class_indices =
        format.is_yolo || !named_count || !(is_in_pixels || be_is_majority(named_count, rows->row_count));
    format.is_normalized = format.has_class_indices &&
                           (layout ? be_layouts[layout].is_normalized : format.is_yolo || !is_in_pixels);
    format.has_keypoints =
        format.keypoint_value_count && rows->max_number_count >= 4 + format.keypoint_value_count;
    if (!format.is_normalized)
        return (be_row_format_choice){format, BE_ROW_DEFECT_NONE};
    const be_pose_statistics *long_rows = format.is_ground_truth ? &rows->unscored : &rows->scored;
    /* A data.yaml would have had `kpt_shape`. */
    if (!format.keypoint_value_count && !format.is_yolo &&
        (format.keypoint_stride = detect_keypoint_stride(long_rows, &format))) {
        format.keypoint_value_count = long_rows->length - 4;
        format.has_keypoints = true;
    }
    format.has_polygons =
        !format.keypoint_value_count && be_is_majority(long_rows->row_count, rows->normalized_count);
    return (be_row_format_choice){format,
                                  format.is_ground_truth ? BE_ROW_DEFECT_NONE : find_defect(rows, &format)};
}

bool be_is_box_label(const be_row_format *format, const double *numbers, size_t count) {
    return count == 4 || count == 4 + format->keypoint_value_count ||
           (format->is_normalized && !format->keypoint_value_count && has_visibility_flags(numbers, count));
}

/* With keypoints the row's length decides, since a score of 1 or a visibility flag looks like a track id. */
size_t be_count_prediction_numbers(const be_row_format *format, const double *numbers, size_t count) {
    const size_t scored_count = 5 + format->keypoint_value_count;
    if (!format->is_normalized ||
        (format->keypoint_value_count &&
         (count == scored_count - 1 || (count == scored_count && numbers[count - 1] <= 1))))
        return count;
    return format->keypoint_value_count && count == scored_count + 1 && numbers[count - 1] == 1
               ? scored_count
               : count_without_track_id(numbers, count);
}
