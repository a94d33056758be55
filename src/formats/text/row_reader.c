#include "formats/text/row_reader.h"

#include <math.h>

#include "base/error.h"
#include "formats/reader.h"

bool be_load_text_file(be_window *text, const be_text_file *file, boxeval_error *error) {
    if (!(file->source ? be_window_load(text, file->source, 0, SIZE_MAX, error)
                       : be_load_small_file(text, file->path, error)))
        return false;
    return strlen(text->bytes) == text->length ||
           be_fail(error, "%s: a NUL byte, so this is not text; save the file as UTF-8", file->path);
}

static bool is_recoverable(const boxeval_error *error) {
    return error->status == BOXEVAL_OK || error->status == BOXEVAL_ERROR_INPUT;
}

/* Malformed rows are skipped here, and reported in file order when they are read. */
static bool sample_rows(be_row_statistics *statistics, const be_text_file *files, size_t count,
                        boxeval_error *error) {
    be_window text = {};
    be_text_row row = {};
    error->status = BOXEVAL_OK;
    for (size_t i = 0; i < count && statistics->row_count < BE_TEXT_SAMPLE_ROWS && is_recoverable(error);
         i++) {
        char *rest = be_load_text_file(&text, &files[i], error) ? text.bytes : "";
        for (const size_t max_row_count = statistics->row_count + BE_TEXT_SAMPLE_ROWS_PER_FILE;
             *rest && statistics->row_count < max_row_count && is_recoverable(error);)
            if (be_parse_text_row(&row, &rest, error) && row.count >= 4)
                be_add_text_row(statistics, !isnan(row.class_number), row.numbers, row.count);
    }
    be_window_free(&text);
    be_text_row_free(&row);
    return is_recoverable(error);
}

bool be_find_row_format(be_row_format *format, const be_text_file *files, size_t count,
                        const be_options *options, boxeval_error *error) {
    static const char *const defect_messages[] = {
        [BE_ROW_DEFECT_ENDS_IN_KEYPOINTS] =
            "the rows end in keypoints, not confidences; write them again with save_conf=True",
        [BE_ROW_DEFECT_ENDS_IN_TRACK_IDS] =
            ("the rows end in track ids, not confidences; write them again with save_conf=True, or pass "
             "--score-column last if they are scores"),
    };
    be_row_statistics statistics = {};
    if (!sample_rows(&statistics, files, count, error))
        return false;
    const be_row_format_choice choice = be_detect_row_format(
        &statistics, *format, format->is_ground_truth ? options->gt_layout : options->pred_layout);
    *format = choice.format;
    return !choice.defect || (choice.defect == BE_ROW_DEFECT_ENDS_IN_TRACK_IDS && options->score_column) ||
           be_fail(error, "%s: %s", files[0].path, defect_messages[choice.defect]);
}

static bool check_class(const be_row_format *format, const be_text_row *row, boxeval_error *error) {
    const double number = row->class_number;
    if (!(number >= 0 && number < BE_MAX_CLASSES && number == (double)(int64_t)number))
        return be_fail(error, "the class \"%.*s\" is not an integer from 0 to %d; fix or remove the row",
                       (int)BE_MIN(row->name_length, 60), row->name, BE_MAX_CLASSES - 1);
    if (format->is_ground_truth && format->class_count && number >= (double)format->class_count)
        return be_fail(error, "class %.0f is not among the %zu listed (0 to %zu); fix the row or the names",
                       number, format->class_count, format->class_count - 1);
    return true;
}

static be_box compute_polygon_box(const double *points, size_t count) {
    if (!count)
        return (be_box){}; /* an empty mask */
    const be_box corners = be_compute_bounding_corners(points, count);
    return (be_box){(corners.x + corners.w) / 2, (corners.y + corners.h) / 2, corners.w - corners.x,
                    corners.h - corners.y};
}

static be_box get_leading_box(const be_text_row *row) {
    return (be_box){row->numbers[0], row->numbers[1], row->numbers[2], row->numbers[3]};
}

static bool read_object(const be_row_format *format, const be_text_row *row, be_row_content *content,
                        boxeval_error *error) {
    const size_t count = row->count;
    const bool is_box = be_is_box_label(format, row->numbers, count);
    if (!is_box && (count == 5 || (count == 9 && !format->keypoint_value_count)))
        return be_fail(error,
                       "%zu numbers follow the class, where a label has %zu; if these are predictions with "
                       "scores, give the ground truth first",
                       count, count - 1);
    if (!is_box && (!format->is_normalized || format->keypoint_value_count || count < 6 || count % 2))
        return be_fail(error, "%zu number%s after the class, where a label has 4%s; fix or remove the row",
                       count, be_pluralize(count),
                       format->keypoint_value_count ? " and any keypoints"
                       : format->is_normalized      ? ", or the pairs of a polygon"
                                                    : "");
    *content = (be_row_content){is_box ? get_leading_box(row) : compute_polygon_box(row->numbers, count), NAN,
                                count, !is_box};
    const be_box *box = &content->box;
    if (format->is_normalized && !be_is_normalized(row->numbers, is_box ? 4 : count))
        return be_fail(error, "the box is not normalized to 0..1; divide by the image's size, or pass "
                              "--gt-layout if all rows are in pixels");
    if (format->is_normalized && (box->w < 0 || box->h < 0))
        return be_fail(error, "the width or height is negative; fix or remove the row");
    if (format->is_normalized && (be_is_outside_image(box->x, box->w) || be_is_outside_image(box->y, box->h)))
        return be_fail(
            error, "the box is entirely outside the image, which ranges from 0 to 1; fix or remove the row");
    return true;
}

static bool read_prediction(const be_row_format *format, const be_text_row *row, be_row_content *content,
                            boxeval_error *error) {
    const size_t count = be_count_prediction_numbers(format, row->numbers, row->count);
    const bool is_box = count == 5 || count == 5 + format->keypoint_value_count;
    const bool is_polygon =
        format->is_normalized && !format->keypoint_value_count && (format->has_polygons || count > 5);
    if (is_polygon ? count % 2 : is_box) {
        *content =
            (be_row_content){is_polygon ? compute_polygon_box(row->numbers, count - 1) : get_leading_box(row),
                             row->numbers[count - 1], count - 1, is_polygon};
        return true;
    }
    if (format->keypoint_value_count && count > 5 && count != 4 + format->keypoint_value_count)
        return be_fail(
            error,
            "%zu numbers after the class, where a pose prediction has %zu: a box, %zu keypoint values "
            "and a confidence; check that the model has the dataset's kpt_shape",
            count, 5 + format->keypoint_value_count, format->keypoint_value_count);
    if (count == 4 || (count > 5 && format->is_normalized))
        return be_fail(
            error,
            "the row has no confidence, so predictions cannot be ranked; %s, and check that the ground "
            "truth comes first",
            format->is_normalized ? "write them again with save_txt=True save_conf=True"
                                  : "add a score to each row (in YOLO, save_conf=True)");
    return be_fail(
        error, "%zu number%s after the class, where a prediction has 4 and a score; fix or remove the row",
        count, be_pluralize(count));
}

bool be_read_text_row(const be_row_format *format, const be_text_row *row, be_row_content *content,
                      boxeval_error *error) {
    if (format->has_class_indices && !check_class(format, row, error))
        return false;
    return format->is_ground_truth ? read_object(format, row, content, error)
                                   : read_prediction(format, row, content, error);
}
