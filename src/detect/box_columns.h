/* Detecting the role of each column in a table of boxes. */
#ifndef BE_DETECT_BOX_COLUMNS_H
#define BE_DETECT_BOX_COLUMNS_H

#include "detect/column_names.h"
#include "model/options.h"
#include "model/quad.h"

typedef enum be_box_column : uint8_t {
    BE_COLUMN_IMAGE,
    BE_COLUMN_IMAGE_ID,
    BE_COLUMN_FRAME,
    BE_COLUMN_VIDEO,
    BE_COLUMN_SPLIT,
    BE_COLUMN_CLASS_NAME,
    BE_COLUMN_CLASS_INDEX,
    BE_COLUMN_CATEGORY_ID,
    BE_COLUMN_SCORE,
    BE_COLUMN_LEFT,
    BE_COLUMN_TOP,
    BE_COLUMN_RIGHT,
    BE_COLUMN_BOTTOM,
    BE_COLUMN_CENTER_X,
    BE_COLUMN_CENTER_Y,
    BE_COLUMN_WIDTH,
    BE_COLUMN_HEIGHT,
    BE_COLUMN_IMAGE_WIDTH,
    BE_COLUMN_IMAGE_HEIGHT,
    BE_COLUMN_CROWD,
    BE_COLUMN_DIFFICULT,
    BE_COLUMN_IGNORE,
    BE_COLUMN_IGNORE_REGION,
    BE_BOX_COLUMN_COUNT,
} be_box_column;

/* The names of each column, in the syntax of be_table_open. */
extern const char *const be_box_column_names[BE_BOX_COLUMN_COUNT + 1];

/* Column indices; BE_NO_COLUMN for one that the table lacks. */
typedef struct be_box_columns {
    size_t indices[BE_BOX_COLUMN_COUNT];
    size_t box_indices[4];
    size_t corner_indices[8]; /* x and y of a rotated box's corners: all or none */
    size_t angle_column;      /* of a rotation about the center */
    be_angle_unit angle_unit;
    bool is_counterclockwise;
    size_t image_column;                  /* the file name, the id or the frame number */
    size_t class_column, class_id_column; /* the second is an id that accompanies a class name */
    size_t group_column, sequence_column; /* for --slice and --group-by */
    be_layout layout;
    bool is_per_image; /* set before detection: each file is one image, so the image column is optional */
} be_box_columns;

/* Whether the header alone identifies a table of boxes. */
bool be_is_box_header(be_header header);
/* Fails if a required column is missing. */
[[nodiscard]] bool be_detect_box_columns(be_box_columns *columns, be_header header, bool is_ground_truth,
                                         const be_options *options, boxeval_error *error);
/* Whether the column is an angle or corner, or has any of the roles in `indices`. */
bool be_is_box_column(const be_box_columns *columns, size_t column);
/* The layout of a table whose coordinates are normalized. */
be_layout be_get_normalized_layout(const be_box_columns *columns, be_header header);
/* With xyxy columns, `width` and `height` are the image's in TensorFlow's CSV, and the box's in other
 * tables. */
bool be_is_box_size(double size, double low, double high);

#endif
