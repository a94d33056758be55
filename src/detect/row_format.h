/* Detecting the row format of per-image text files. One row is ambiguous, so a sample is used. `numbers` is
 * always a row without its class. */
#ifndef BE_DETECT_ROW_FORMAT_H
#define BE_DETECT_ROW_FORMAT_H

#include <stdint.h>

#include "detect/statistics.h"
#include "detect/thresholds.h"
#include "model/box.h"

/* The kind of model that wrote a dump. */
typedef enum be_yolo_task : uint8_t {
    BE_TASK_UNKNOWN,
    BE_TASK_SEGMENT,
    BE_TASK_POSE,
    BE_TASK_OBB,
} be_yolo_task;

typedef struct be_row_format {
    /* Declared */
    bool is_ground_truth;
    bool is_yolo;       /* part of a YOLO dataset, so that other kinds of row are errors */
    size_t class_count; /* 0 if no list of classes is known */
    size_t
        keypoint_value_count; /* the numbers after the box in a pose row, from `kpt_shape`; 0 if undeclared */
    size_t keypoint_stride;   /* the values for each keypoint: 2 or 3 if `keypoint_value_count` is set */
    size_t expected_keypoint_count; /* of predictions: the ground truth's, or 0 */
    be_yolo_task task;
    bool is_dota;            /* the rows are those of labelTxt, and nothing is detected */
    unsigned skipped_shapes; /* as in be_options */

    /* Detected */
    bool has_class_indices; /* and not names */
    bool is_normalized;     /* with class indices, and in YOLO's layout */
    bool has_polygons;      /* in most rows */
    bool has_keypoints;     /* `keypoint_value_count` is then set even where it was undeclared */
} be_row_format;

/* How well rows fit keypoints with one number of values. */
typedef struct be_pose_fit {
    size_t point_count, near_count; /* visible keypoints, and those near the box */
    size_t non_polygon_count;       /* rows */
} be_pose_fit;

/* Of the rows with over five numbers. */
typedef struct be_pose_statistics {
    size_t row_count;
    size_t length, same_length_count; /* the first row's count of numbers, and the rows that share it */
    size_t flagged_count;             /* rows whose keypoints end in visibility flags */
    be_pose_fit fits[2];              /* for two and three values a keypoint */
} be_pose_statistics;

/* Initialize with {}. */
typedef struct be_row_statistics {
    size_t row_count, indexed_count, normalized_count, max_number_count;
    size_t integer_last_count, track_id_count; /* of five-number rows */
    be_pose_statistics unscored, scored;       /* taking the rows as without a score, and as with one */
} be_row_statistics;

/* `count` is at least 4. */
void be_add_text_row(be_row_statistics *statistics, bool has_class_index, const double *numbers,
                     size_t count);

/* Evidence that predictions cannot be scored. */
typedef enum be_row_defect : uint8_t {
    BE_ROW_DEFECT_NONE,
    BE_ROW_DEFECT_ENDS_IN_KEYPOINTS,
    BE_ROW_DEFECT_ENDS_IN_TRACK_IDS,
} be_row_defect;

typedef struct be_row_format_choice {
    be_row_format format;
    be_row_defect defect;
} be_row_format_choice;

/* `layout` is the user's, or BE_LAYOUT_AUTO. */
be_row_format_choice be_detect_row_format(const be_row_statistics *statistics, be_row_format declared,
                                          be_layout layout);

static inline bool be_is_normalized(const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fabs(numbers[i]) > BE_MAX_NORMALIZED)
            return false;
    return true;
}

/* For one axis of a normalized label. */
static inline bool be_is_outside_image(double center, double length) {
    return fabs(center - 0.5) - length / 2 > 0.5 + BE_LABEL_POSITION_TOLERANCE;
}

/* Whether a label row starts with a box, and is not a polygon. */
bool be_is_box_label(const be_row_format *format, const double *numbers, size_t count);
/* The numbers of a prediction row up to its score, without any track id. */
size_t be_count_prediction_numbers(const be_row_format *format, const double *numbers, size_t count);

#endif
