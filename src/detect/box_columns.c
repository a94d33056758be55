#include "detect/box_columns.h"

#include <math.h>

#include "base/error.h"
#include "detect/thresholds.h"

const char *const be_box_column_names[BE_BOX_COLUMN_COUNT + 1] = {
    [BE_COLUMN_IMAGE] = BE_IMAGE_COLUMN,
    [BE_COLUMN_IMAGE_ID] = (BE_IMAGE_ID_COLUMN "|patientId"),
    [BE_COLUMN_FRAME] = "frame|frame_id|frame_number|frame_num|frame_no|frame_index|frame_idx",
    [BE_COLUMN_VIDEO] =
        ("video_id|sequence_id|seq_id|sequence|seq|sequence_name|video|video_name|video_file|video_path|"
         "clip|clip_id|clip_name"),
    [BE_COLUMN_SPLIT] = BE_SPLIT_COLUMN,
    [BE_COLUMN_CLASS_NAME] = "class_name|label_name|category_name|label|class|category|name|cls|labels",
    [BE_COLUMN_CLASS_INDEX] = "class_id|label_id|class_index|class_idx|cls_id",
    [BE_COLUMN_CATEGORY_ID] = "category_id",
    [BE_COLUMN_SCORE] = "score|confidence|conf|probability|prob|scores",
    [BE_COLUMN_LEFT] = "xmin|x1|left|xtl|bbox_x|x|x0",
    [BE_COLUMN_TOP] = "ymin|y1|top|ytl|bbox_y|y|y0",
    [BE_COLUMN_RIGHT] = "xmax|x2|right|xbr",
    [BE_COLUMN_BOTTOM] = "ymax|y2|bottom|ybr",
    [BE_COLUMN_CENTER_X] = "cx|xc|x_center|center_x|x_centre|centre_x",
    [BE_COLUMN_CENTER_Y] = "cy|yc|y_center|center_y|y_centre|centre_y",
    [BE_COLUMN_WIDTH] = "bbox_width|bbox_w|box_width|w|width",
    [BE_COLUMN_HEIGHT] = "bbox_height|bbox_h|box_height|h|height",
    [BE_COLUMN_IMAGE_WIDTH] = BE_IMAGE_WIDTH_COLUMN,
    [BE_COLUMN_IMAGE_HEIGHT] = BE_IMAGE_HEIGHT_COLUMN,
    [BE_COLUMN_CROWD] = "iscrowd|IsGroupOf|crowd|group_of",
    [BE_COLUMN_DIFFICULT] = "difficult|is_difficult",
    [BE_COLUMN_IGNORE] = "ignore|ignored|is_ignore|is_ignored",
    [BE_COLUMN_IGNORE_REGION] = "ignore_region",
};

static size_t match_names(be_box_columns *columns, be_header header) {
    size_t count = 0;
    for (size_t i = 0; i < BE_BOX_COLUMN_COUNT; i++)
        count +=
            (columns->indices[i] = be_find_header_column(header, be_box_column_names[i])) != BE_NO_COLUMN;
    return count;
}

static void find_corner_columns(be_box_columns *columns, be_header header) {
    static const char *const names[] = {"x0", "y0", "x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4"};
    const size_t first = be_find_header_column(header, "x4") == BE_NO_COLUMN ? 0 : 2;
    bool is_complete = true;
    for (size_t i = 0; i < 8; i++)
        is_complete &=
            (columns->corner_indices[i] = be_find_header_column(header, names[first + i])) != BE_NO_COLUMN;
    for (size_t i = 0; !is_complete && i < 8; i++)
        columns->corner_indices[i] = BE_NO_COLUMN;
}

/* The name must state the unit, and the box its center: tools rotate other layouts about different points. */
static void find_angle_column(be_box_columns *columns, be_header header) {
    static const char *const quantities[] = {"angle", "rotation", "theta"};
    static const char *const units[][2] = {[BE_ANGLE_DEGREES] = {"deg", "degrees"},
                                           [BE_ANGLE_RADIANS] = {"rad", "radians"}};
    columns->angle_column = BE_NO_COLUMN;
    for (size_t i = BE_COLUMN_CENTER_X; i <= BE_COLUMN_HEIGHT; i++)
        if (columns->indices[i] == BE_NO_COLUMN)
            return;
    for (size_t i = 0; i < BE_COUNT(quantities); i++)
        for (size_t unit = BE_ANGLE_DEGREES; unit < BE_COUNT(units); unit++)
            for (size_t is_counterclockwise = 0; is_counterclockwise < 2; is_counterclockwise++) {
                const char *suffix = is_counterclockwise ? "ccw" : "";
                char names[64];
                be_format(names, sizeof names, "%s%s%s|%s%s%s", quantities[i], units[unit][0], suffix,
                          quantities[i], units[unit][1], suffix);
                columns->angle_column = be_find_header_column(header, names);
                columns->angle_unit = (be_angle_unit)unit;
                columns->is_counterclockwise = is_counterclockwise;
                if (columns->angle_column != BE_NO_COLUMN)
                    return;
            }
}

static bool choose_layout(be_box_columns *columns) {
    static const struct {
        be_box_column columns[4];
        be_layout layout;
    } choices[] = {
        {{BE_COLUMN_LEFT, BE_COLUMN_TOP, BE_COLUMN_RIGHT, BE_COLUMN_BOTTOM}, BE_LAYOUT_XYXY},
        {{BE_COLUMN_CENTER_X, BE_COLUMN_CENTER_Y, BE_COLUMN_WIDTH, BE_COLUMN_HEIGHT}, BE_LAYOUT_CXCYWH},
        {{BE_COLUMN_LEFT, BE_COLUMN_TOP, BE_COLUMN_WIDTH, BE_COLUMN_HEIGHT}, BE_LAYOUT_XYWH}};
    for (size_t i = 0; i < BE_COUNT(choices); i++) {
        if (columns->angle_column != BE_NO_COLUMN && choices[i].layout != BE_LAYOUT_CXCYWH)
            continue;
        size_t present_count = 0;
        for (size_t k = 0; k < 4; k++)
            present_count +=
                (columns->box_indices[k] = columns->indices[choices[i].columns[k]]) != BE_NO_COLUMN;
        if (present_count == 4) {
            columns->layout = choices[i].layout;
            return true;
        }
    }
    return false;
}

/* Corners may be numbered from 0, so that x1 is the right side. */
static void allow_corners_from_zero(be_box_columns *columns, be_header header) {
    const size_t left = be_find_header_column(header, "x0"), top = be_find_header_column(header, "y0");
    if (left == BE_NO_COLUMN || columns->indices[BE_COLUMN_RIGHT] != BE_NO_COLUMN ||
        columns->indices[BE_COLUMN_LEFT] == left)
        return;
    columns->indices[BE_COLUMN_RIGHT] = columns->indices[BE_COLUMN_LEFT];
    columns->indices[BE_COLUMN_BOTTOM] = columns->indices[BE_COLUMN_TOP];
    columns->indices[BE_COLUMN_LEFT] = left;
    columns->indices[BE_COLUMN_TOP] = top;
}

static size_t get_first_present(size_t first, size_t second) {
    return first != BE_NO_COLUMN ? first : second;
}

bool be_detect_box_columns(be_box_columns *columns, be_header header, bool is_ground_truth,
                           const be_options *options, boxeval_error *error) {
    const char *name = header.source_name;
    size_t *indices = columns->indices;
    match_names(columns, header);
    allow_corners_from_zero(columns, header);
    find_corner_columns(columns, header);
    find_angle_column(columns, header);
    columns->image_column = get_first_present(
        indices[BE_COLUMN_IMAGE], get_first_present(indices[BE_COLUMN_IMAGE_ID], indices[BE_COLUMN_FRAME]));
    if ((columns->image_column == BE_NO_COLUMN && !columns->is_per_image) || !choose_layout(columns))
        return be_fail(error,
                       "%s: a table of boxes needs a header with the image and the box, such as "
                       "image,class,xmin,ymin,xmax,ymax,score or image,class,x,y,w,h,score",
                       name);
    if (!is_ground_truth && indices[BE_COLUMN_SCORE] == BE_NO_COLUMN)
        return be_fail(
            error,
            "%s: there is no `score` column, so predictions cannot be ranked; add or rename it, and "
            "check that the ground truth comes first",
            name);
    if (columns->layout == BE_LAYOUT_XYXY &&
        indices[BE_COLUMN_IMAGE_WIDTH] == BE_NO_COLUMN) { /* as in TensorFlow's CSV */
        indices[BE_COLUMN_IMAGE_WIDTH] = be_find_header_column(header, "width");
        indices[BE_COLUMN_IMAGE_HEIGHT] = be_find_header_column(header, "height");
    }
    const size_t number_column =
        get_first_present(indices[BE_COLUMN_CATEGORY_ID], indices[BE_COLUMN_CLASS_INDEX]);
    columns->class_column = get_first_present(indices[BE_COLUMN_CLASS_NAME], number_column);
    columns->class_id_column = indices[BE_COLUMN_CLASS_NAME] != BE_NO_COLUMN ? number_column : BE_NO_COLUMN;
    columns->group_column = be_find_header_column(header, options->image_field);
    columns->sequence_column = be_find_header_column(header, options->group_field);
    return true;
}

bool be_is_box_header(be_header header) {
    return match_names(&(be_box_columns){.angle_unit = BE_ANGLE_DEGREES}, header) >= BE_MIN_BOX_TABLE_COLUMNS;
}

bool be_is_box_column(const be_box_columns *columns, size_t column) {
    for (size_t i = 0; i < BE_BOX_COLUMN_COUNT; i++)
        if (columns->indices[i] == column)
            return true;
    for (size_t i = 0; i < BE_COUNT(columns->corner_indices); i++)
        if (columns->corner_indices[i] == column)
            return true;
    return columns->angle_column == column;
}

/* Normalized x and y are as often YOLO's center as a corner, so the join detects that layout. */
be_layout be_get_normalized_layout(const be_box_columns *columns, be_header header) {
    if (columns->layout == BE_LAYOUT_XYWH)
        return be_find_header_column(header, "x") == columns->indices[BE_COLUMN_LEFT] ? BE_LAYOUT_AUTO
                                                                                      : BE_LAYOUT_XYWHN;
    return columns->layout == BE_LAYOUT_XYXY ? BE_LAYOUT_XYXYN : BE_LAYOUT_CXCYWHN;
}

bool be_is_box_size(double size, double low, double high) {
    return fabs(size - (high - low)) <= BE_BOX_SIZE_TOLERANCE * size || size == high - low + 1;
}
