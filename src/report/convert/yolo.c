/* A YOLO dataset, or the text files of a YOLO run. A row holds a box, a pose, a polygon or four corners. */
#include <math.h>

#include "base/error.h"
#include "geometry/obb.h"
#include "geometry/outline/mask_border.h"
#include "geometry/outline/simplify.h"
#include "report/convert/values.h"
#include "report/convert/yolo_dataset.h"

/* Ultralytics drops an image whose label has a value further than this outside 0..1. */
constexpr double MAX_OVERHANG = 0.01;
/* Rounds a normalized vertex up. Rasterization rounds halves up, and a coordinate such as 10.3 is on one. */
constexpr double VERTEX_BIAS = 0.499e-12;

static bool prepare(be_export *export, boxeval_error *error) {
    const be_shape_statistics *shapes = &export->shapes;
    const bool is_explicit = export->options->iou_types.count;
    export->is_normalized = true;
    /* A polygon replaces its row's box, so by default it is written only where it is all that a row has. */
    if (!is_explicit && shapes->boxless_count < shapes->row_count)
        export->shape_kinds &= shapes->rotated_count ? ~(1U << BE_SHAPE_MASK) : 1U << BE_SHAPE_KEYPOINTS;
    if (is_explicit && (export->shape_kinds & (export->shape_kinds - 1)))
        return be_fail_usage(error, "--iou-type: a yolo row stores one kind of shape; name only one");
    for (be_shape_kind kind = BE_SHAPE_KIND_COUNT; kind--;)
        if (be_writes_shapes(export, kind))
            export->shape_kinds = 1U << kind;
    const be_dataset *dataset = export->eval_set->gt_dataset;
    be_add_note(export->notes, BE_CODE_IDS_CHANGED,
                !export->rows->is_ground_truth &&
                    (export->options->merge || export->options->classes || export->options->class_agnostic),
                "the class indices are those of the merged or selected classes, so they fit only labels that "
                "are converted with the same options");
    return export->catalog->has_ground_truth || dataset->class_id_kind == BE_CLASS_ID_INDEX ||
           !export->rows->count ||
           be_fail_usage(
               error, "%s: yolo needs the index of each class in the dataset's list; pass --ground-truth GT",
               dataset->path);
}

static void append_class(be_string_buffer *text, const be_export *export, size_t class_index) {
    be_string_append_double(text, export->catalog->class_indices[class_index]);
}

static void append_label_directory(be_string_buffer *text, const be_export *export) {
    be_string_append(text, "labels/");
    if (export->rows->is_ground_truth) {
        be_string_append(text, be_get_yolo_split(export));
        be_string_append(text, "/");
    }
}

static bool is_loadable(const be_export_writer *writer, be_point point) {
    return !writer->export->rows->is_ground_truth ||
           (fabs(point.x / writer->extent.x - 0.5) < 0.5 + MAX_OVERHANG &&
            fabs(point.y / writer->extent.y - 0.5) < 0.5 + MAX_OVERHANG);
}

static be_point clamp_point(const be_export_writer *writer, be_point point) {
    return (be_point){fmin(fmax(point.x, 0), writer->extent.x), fmin(fmax(point.y, 0), writer->extent.y)};
}

/* False if none of the box is in the image. */
static bool append_box(be_export_writer *writer, be_box box, bool *is_clipped) {
    const be_point start = clamp_point(writer, (be_point){box.x, box.y}),
                   end = clamp_point(writer, (be_point){box.x + box.w, box.y + box.h});
    const bool is_outside = writer->export->rows->is_ground_truth &&
                            ((box.w > 0 && start.x == end.x) || (box.h > 0 && start.y == end.y));
    if (is_outside || !is_loadable(writer, (be_point){box.x + box.w / 2, box.y + box.h / 2}) ||
        !is_loadable(writer, (be_point){box.w, box.h})) {
        box = (be_box){start.x, start.y, end.x - start.x, end.y - start.y};
        *is_clipped = true;
    }
    be_append_point(writer, ' ', (be_point){box.x + box.w / 2, box.y + box.h / 2});
    be_append_point(writer, ' ', (be_point){box.w, box.h});
    return !is_outside;
}

static void append_vertex(be_export_writer *writer, be_point point, bool *is_clipped) {
    const bool is_outside = !is_loadable(writer, point);
    be_append_point(writer, ' ', is_outside ? clamp_point(writer, point) : point);
    *is_clipped |= is_outside;
}

static void append_keypoints(be_export_writer *writer, const be_keypoints *keypoints, bool *is_clipped) {
    for (size_t i = 0; i < writer->export->keypoint_count; i++) {
        double visibility = 0;
        const bool exists = keypoints && i < keypoints->count && keypoints->declared_count;
        const be_point point =
            exists ? be_get_exported_keypoint(writer, keypoints, i, &visibility) : (be_point){};
        append_vertex(writer, visibility > 0 ? point : (be_point){}, is_clipped);
        be_string_append(&writer->text, " ");
        be_string_append_double(&writer->text, fmax(visibility, 0));
    }
}

/* One polygon that goes around each ring in turn, and returns along the lines between them. */
static bool append_traced_mask(be_export_writer *writer, size_t row) {
    be_outline *outline = &writer->outline;
    outline->path_count = outline->vertex_count = 0;
    if (!be_decode_exported_mask(writer, row))
        return false;
    if (!be_trace_mask_borders(outline, &writer->runs) ||
        !be_simplify_rings(outline, (be_outline_params){0, SIZE_MAX}))
        return be_fail_memory(&writer->error);
    const be_point scale = {writer->extent.x / writer->runs.size.width,
                            writer->extent.y / writer->runs.size.height};
    for (size_t step = 0; step + 2 < 2 * outline->path_count || step < outline->path_count; step++) {
        const bool is_return = step >= outline->path_count;
        const be_path *ring = &outline->paths[is_return ? 2 * outline->path_count - 2 - step : step];
        for (size_t i = 0; i < (is_return ? 1 : ring->count + (outline->path_count > 1)); i++) {
            const be_point vertex = outline->vertices[ring->first + i % ring->count];
            be_append_point(writer, ' ', (be_point){vertex.x * scale.x, vertex.y * scale.y});
        }
    }
    be_string_append(&writer->text, outline->path_count ? "" : " 0 0 0 0 0 0");
    return true;
}

static bool append_mask(be_export_writer *writer, size_t row, bool *is_clipped) {
    const be_instances *rows = writer->export->rows;
    const be_shape *mask = be_get_shape(rows, BE_SHAPE_MASK, row);
    if (!mask) {
        (void)be_fail(&writer->error, "the row has no mask; add one, or pass --iou-type bbox");
        return be_fail_at_exported_row(writer->export, row, &writer->error);
    }
    const be_polygon_list polygons =
        be_get_rle(mask) ? (be_polygon_list){} : be_get_exported_polygons(writer, mask);
    const bool is_one_polygon =
        polygons.value_count > 6 && be_skip_polygon_part(polygons.values, 0) == polygons.value_count;
    writer->counts.traced += !is_one_polygon;
    /* In a run's text files, vertices at whole pixels would be read as a contour. */
    if (!is_one_polygon || !(rows->is_ground_truth || (mask->flags & BE_SHAPE_NORMALIZED)))
        return append_traced_mask(writer, row);
    for (const double *value = polygons.values + 1; value < polygons.values + polygons.value_count;
         value += 2)
        append_vertex(writer,
                      (be_point){value[0] * polygons.x_scale + VERTEX_BIAS * writer->extent.x,
                                 value[1] * polygons.y_scale + VERTEX_BIAS * writer->extent.y},
                      is_clipped);
    return true;
}

static bool append_row(be_export_writer *writer, size_t row) {
    const be_export *export = writer->export;
    const be_instances *rows = export->rows;
    const size_t start = writer->text.length;
    bool is_clipped = false, is_kept = true;
    be_string_append(&writer->text, export->class_texts[rows->class_index[row]]);
    if (be_writes_shapes(export, BE_SHAPE_QUAD)) {
        be_point corners[4];
        be_get_pixel_quad(export->eval_set, rows, row, corners);
        for (size_t i = 0; i < BE_COUNT(corners); i++)
            append_vertex(writer, corners[i], &is_clipped);
    } else if (be_writes_shapes(export, BE_SHAPE_MASK)) {
        if (!append_mask(writer, row, &is_clipped))
            return false;
    } else {
        is_kept = append_box(writer, rows->box[row], &is_clipped);
        append_keypoints(writer, be_get_keypoints(rows, row), &is_clipped);
    }
    if (!rows->is_ground_truth) {
        be_string_append(&writer->text, " ");
        be_string_append_double(&writer->text, rows->score[row]);
    }
    be_string_append(&writer->text, "\n");
    writer->counts.clipped += is_clipped;
    writer->text.length = is_kept ? writer->text.length : start;
    return true;
}

static int compare_hashes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(uint64_t));
}

static bool append_image(be_export_writer *writer) {
    const be_instances *rows = writer->export->rows;
    const be_span span = writer->export->spans[writer->image];
    be_string_buffer *hashes = &writer->scratch;
    for (size_t row = span.first; row < span.first + span.count; row++) {
        const size_t start = writer->text.length;
        if (rows->is_ground_truth ? rows->flags[row] & (BE_CROWD | BE_IGNORE)
                                  : !be_is_row_exported(writer->export, row))
            continue;
        if (!append_row(writer, row))
            return false;
        if (rows->is_ground_truth && writer->text.length > start)
            be_string_append_bytes(
                hashes, &(uint64_t){be_hash(writer->text.bytes + start, writer->text.length - start)},
                sizeof(uint64_t));
    }
    if (hashes->length)
        qsort(hashes->bytes, hashes->length / sizeof(uint64_t), sizeof(uint64_t), compare_hashes);
    for (size_t offset = sizeof(uint64_t); offset < hashes->length; offset += sizeof(uint64_t))
        writer->counts.repeated +=
            !compare_hashes(hashes->bytes + offset - sizeof(uint64_t), hashes->bytes + offset);
    return true;
}

const be_export_format be_yolo_export_format = {
    .name = "yolo",
    .extension = ".txt",
    .features = BE_EXPORT_CLASS_LIST,
    .shape_kinds = 1U << BE_SHAPE_MASK | 1U << BE_SHAPE_KEYPOINTS | 1U << BE_SHAPE_QUAD,
    .prepare = prepare,
    .append_class = append_class,
    .append_image = append_image,
    .append_label_directory = append_label_directory,
    .add_other_files = be_add_yolo_dataset_files,
};
