/* A directory with a Pascal VOC XML file for each image. */
#include <math.h>

#include "base/arctangent.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/path.h"
#include "geometry/obb.h"
#include "report/convert/values.h"

constexpr double RECTANGLE_TOLERANCE = 1e-3; /* of the diagonal */

static bool prepare(be_export *export, boxeval_error *error) {
    const be_eval_set *eval_set = export->eval_set;
    return export->catalog->has_ground_truth || !eval_set->class_count || eval_set->classes->name ||
           be_fail_usage(error,
                         "%s: voc needs class names, and the predictions have only numbers; pass "
                         "--ground-truth GT",
                         eval_set->gt_dataset->path);
}

static void append_class(be_string_buffer *text, const be_export *export, size_t class_index) {
    be_string_append(text, "  <object>\n    <name>");
    be_string_append_xml(text, be_get_class_label(&export->eval_set->classes[class_index]));
    be_string_append(text, "</name>\n    <pose>Unspecified</pose>\n    <truncated>0</truncated>\n");
}

/* Each value is followed by the next of `markup`. */
static void append_values(be_string_buffer *text, const char *const *markup, const double *values,
                          size_t count, int decimals) {
    for (size_t i = 0; i < count; i++) {
        be_string_append(text, markup[i]);
        be_string_append_rounded(text, values[i], decimals);
    }
    be_string_append(text, markup[count]);
}

static double compute_length(double x, double y) {
    return sqrt(x * x + y * y);
}

/* Within the rounding of exported corners: its diagonals have one midpoint and one length. */
static bool is_rectangle(const be_point corners[static 4]) {
    const be_point *p = corners;
    const double diagonal = compute_length(p[2].x - p[0].x, p[2].y - p[0].y);
    return compute_length(p[0].x + p[2].x - p[1].x - p[3].x, p[0].y + p[2].y - p[1].y - p[3].y) +
               fabs(compute_length(p[3].x - p[1].x, p[3].y - p[1].y) - diagonal) <=
           RECTANGLE_TOLERANCE * diagonal;
}

static void append_geometry(be_export_writer *writer, size_t row) {
    static const char *const box_markup[] = {"    <bndbox>\n      <xmin>", "</xmin>\n      <ymin>",
                                             "</ymin>\n      <xmax>", "</xmax>\n      <ymax>",
                                             "</ymax>\n    </bndbox>\n"};
    /* roLabelImg's */
    static const char *const rotated_markup[] = {"    <robndbox>\n      <cx>", "</cx>\n      <cy>",
                                                 "</cy>\n      <w>",           "</w>\n      <h>",
                                                 "</h>\n      <angle>",        "</angle>\n    </robndbox>\n"};
    const be_shape *quad = be_get_exported_shape(writer->export, BE_SHAPE_QUAD, row);
    be_point corners[4];
    be_get_pixel_quad(writer->export->eval_set, writer->export->rows, row, corners);
    if (quad && is_rectangle(corners)) {
        const be_point side = {corners[1].x - corners[0].x, corners[1].y - corners[0].y};
        const double radians =
            fabs(side.x) > 1e-12 * fabs(side.y) ? be_compute_arctangent(side.y / side.x) : M_PI_2;
        append_values(&writer->text, rotated_markup,
                      (double[]){(corners[0].x + corners[2].x) / 2, (corners[0].y + corners[2].y) / 2,
                                 compute_length(side.x, side.y),
                                 compute_length(corners[2].x - corners[1].x, corners[2].y - corners[1].y),
                                 radians < 0 ? radians + M_PI : radians},
                      5, BE_PIXEL_DECIMALS);
        return;
    }
    writer->counts.unwritten_quads += quad != NULL;
    const be_box box = writer->export->rows->box[row];
    append_values(&writer->text, box_markup, (double[]){box.x, box.y, box.x + box.w, box.y + box.h}, 4,
                  BE_PIXEL_DECIMALS);
}

static void append_object(be_export_writer *writer, size_t row) {
    const be_instances *rows = writer->export->rows;
    be_string_buffer *text = &writer->text;
    const uint8_t flags = rows->is_ground_truth ? rows->flags[row] : 0;
    be_string_append(text, writer->export->class_texts[rows->class_index[row]]);
    /* Other tools know only this flag, which also makes them ignore the object. */
    be_string_append(text, flags & (BE_DIFFICULT | BE_CROWD | BE_IGNORE) ? "    <difficult>1</difficult>\n"
                                                                         : "    <difficult>0</difficult>\n");
    be_string_append(text, flags & BE_CROWD ? "    <iscrowd>1</iscrowd>\n" : "");
    be_string_append(text, flags & BE_IGNORE ? "    <ignore>1</ignore>\n" : "");
    be_string_append(text, flags & BE_IGNORE_REGION ? "    <ignore_region>1</ignore_region>\n" : "");
    if (!rows->is_ground_truth) {
        be_string_append(text, "    <score>");
        be_string_append_double(text, rows->score[row]);
        be_string_append(text, "</score>\n");
    }
    append_geometry(writer, row);
    be_string_append(text, "  </object>\n");
}

static bool append_image(be_export_writer *writer) {
    static const char *const size_markup[] = {"  <size>\n    <width>", "</width>\n    <height>",
                                              "</height>\n    <depth>3</depth>\n  </size>\n"};
    const be_export *export = writer->export;
    const be_image *image = &export->eval_set->images[writer->image];
    const be_span span = export->spans[writer->image];
    be_string_buffer *text = &writer->text;
    be_string_append(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<annotation>\n  <filename>");
    be_string_append_xml(text, be_get_basename(export->catalog->file_names[writer->image]));
    be_string_append(text, "</filename>\n");
    if (be_has_image_size(image))
        append_values(text, size_markup, (double[]){image->width, image->height}, 2, BE_PIXEL_DECIMALS);
    for (size_t row = span.first; row < span.first + span.count; row++)
        append_object(writer, row);
    be_string_append(text, "</annotation>\n");
    return true;
}

const be_export_format be_voc_export_format = {
    .name = "voc",
    .extension = ".xml",
    .features = BE_EXPORT_FLAGS,
    .shape_kinds = 1U << BE_SHAPE_QUAD,
    .prepare = prepare,
    .append_class = append_class,
    .append_image = append_image,
};
