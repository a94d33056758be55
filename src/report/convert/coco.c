/* A COCO dataset, or an array of COCO results. */
#include <math.h>

#include "base/decimal.h"
#include "base/error.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/string_reserve.h"
#include "geometry/obb.h"
#include "geometry/oks.h"
#include "geometry/quadrilateral.h"
#include "report/convert/values.h"
#include "report/writers/json.h"

constexpr size_t PREFETCH_BYTES = 384; /* a polygon of about 20 vertices */

static void append_id(be_string_buffer *text, const char *prefix, be_catalog_id id) {
    be_string_append(text, prefix);
    double fraction; /* in quotes, it would sort as text */
    if (!id.is_text && strpbrk(id.value, ".eE") && be_parse_double(id.value, strlen(id.value), &fraction))
        be_string_append(text, be_format_double(fraction).text);
    else
        be_string_append_json_id(text, id.value, id.is_text);
}

static void append_string(be_string_buffer *text, const char *prefix, const char *value) {
    append_id(text, prefix, (be_catalog_id){value, true});
}

static void append_number(be_string_buffer *text, const char *prefix, double value) {
    be_string_append(text, prefix);
    be_string_append_double(text, value);
}

static void append_class_list(be_string_buffer *text, const be_export *export, const char *key,
                              be_span list) {
    be_string_appendf(text, ",\"%s\":[", key);
    for (size_t i = 0; i < list.count; i++)
        append_id(text, i ? "," : "",
                  export->catalog->class_ids[export->eval_set->class_lists[list.first + i]]);
    be_string_append(text, "]");
}

static void append_image_record(be_string_buffer *text, const be_export *export, size_t index) {
    const be_image *image = &export->eval_set->images[index];
    append_id(text, index ? ",\n{\"id\":" : "\n{\"id\":", export->catalog->image_ids[index]);
    if (image->name || image->stem)
        append_string(text, ",\"file_name\":", export->catalog->file_names[index]);
    if (be_has_image_size(image)) {
        append_number(text, ",\"width\":", image->width);
        append_number(text, ",\"height\":", image->height);
    }
    if (image->sequence)
        append_id(text, ",\"video_id\":", (be_catalog_id){.value = image->sequence});
    if (image->has_class_lists) {
        append_class_list(text, export, "neg_category_ids", image->negative_classes);
        append_class_list(text, export, "not_exhaustive_category_ids", image->not_exhaustive_classes);
    }
    be_string_append(text, "}");
}

static void append_skeleton(be_string_buffer *text, const be_export *export, const be_class *category) {
    const be_skeleton *skeleton =
        category->skeleton ? category->skeleton : &export->eval_set->gt_dataset->skeleton;
    be_string_append(text, ",\"keypoints\":[");
    for (size_t i = 0; i < export->keypoint_count; i++)
        append_string(text, i ? "," : "",
                      skeleton->names && i < skeleton->keypoint_count ? skeleton->names[i]
                                                                      : be_format_double((double)i).text);
    be_string_append(text, "],\"skeleton\":[");
    for (size_t i = 0; i < skeleton->edge_count; i++)
        be_string_appendf(text, "%s[%u,%u]", i ? "," : "", skeleton->edges[i].from + 1,
                          skeleton->edges[i].to + 1);
    be_string_append(text, "]");
}

static void append_header(be_string_buffer *text, const be_export *export) {
    const be_eval_set *eval_set = export->eval_set;
    if (!export->rows->is_ground_truth) {
        be_string_append(text, "[\n");
        return;
    }
    /* pycocotools' loadRes needs "info". */
    be_string_append(text, "{\"info\":{},\"licenses\":[],\n\"categories\":[");
    for (size_t i = 0; i < eval_set->class_count; i++) {
        const be_class *category = &eval_set->classes[i];
        append_id(text, i ? ",\n{\"id\":" : "\n{\"id\":", export->catalog->class_ids[i]);
        append_string(text, ",\"name\":", be_get_class_label(category));
        if (category->frequency)
            be_string_appendf(text, ",\"frequency\":\"%c\"", category->frequency);
        if (export->keypoint_count)
            append_skeleton(text, export, category);
        be_string_append(text, "}");
    }
    be_string_append(text, "\n],\n\"images\":[");
    for (size_t i = 0; i < eval_set->image_count; i++)
        append_image_record(text, export, i);
    be_string_append(text, "\n],\n\"annotations\":[\n");
}

static void append_footer(be_string_buffer *text, const be_export *export) {
    if (export->rows->count > export->omitted_count && !text->failed)
        text->length -= strlen(",\n");
    be_string_append(text, export->rows->is_ground_truth ? "\n]}\n" : "\n]\n");
}

/* A result also names its image and class where the ground truth lacks the id, so that it joins with both the
 * original and the converted labels. */
static void append_class(be_string_buffer *text, const be_export *export, size_t class_index) {
    const be_catalog *catalog = export->catalog;
    const char *name = export->eval_set->classes[class_index].name;
    if (catalog->class_ids[class_index].value)
        append_id(text, ",\"category_id\":", catalog->class_ids[class_index]);
    if (name && !export->rows->is_ground_truth && (catalog->has_new_class_ids || !catalog->has_ground_truth))
        append_string(text, ",\"category_name\":", name);
}

static void append_image_keys(be_string_buffer *text, const be_export *export, size_t index) {
    const be_catalog *catalog = export->catalog;
    append_id(text, "{\"image_id\":", catalog->image_ids[index]);
    if (!export->rows->is_ground_truth &&
        (catalog->has_new_image_ids || (!catalog->has_ground_truth && export->eval_set->images[index].name)))
        append_string(text, ",\"file_name\":", catalog->file_names[index]);
}

/* A number that the input has in pixels keeps all of its digits. */
static char *write_coordinate(char *cursor, char separator, double value, bool is_exact) {
    *cursor++ = separator;
    return is_exact ? be_write_double(cursor, value) : be_write_rounded(cursor, value, BE_PIXEL_DECIMALS);
}

static void append_coordinate(be_string_buffer *text, char separator, double value, bool is_exact) {
    char *cursor = be_string_reserve(text, 1 + BE_DECIMAL_CAPACITY);
    if (cursor)
        be_string_commit(text, write_coordinate(cursor, separator, value, is_exact));
}

static void append_polygons(be_export_writer *writer, const be_shape *mask) {
    const be_polygon_list polygons = be_get_exported_polygons(writer, mask);
    be_string_append(&writer->text, ",\"segmentation\":[");
    for (size_t part = 0, end; part < polygons.value_count; part = end) {
        end = be_skip_polygon_part(polygons.values, part);
        be_string_append(&writer->text, part ? "," : "");
        char *cursor = be_string_reserve(&writer->text, (end - part) * (1 + BE_DECIMAL_CAPACITY));
        if (!cursor)
            return;
        for (size_t i = part + 1; i < end; i++)
            cursor =
                write_coordinate(cursor, i == part + 1 ? '[' : ',',
                                 polygons.values[i] * ((i - part) % 2 ? polygons.x_scale : polygons.y_scale),
                                 !(mask->flags & BE_SHAPE_NORMALIZED));
        be_string_commit(&writer->text, cursor);
        be_string_append(&writer->text, end > part + 1 ? "]" : "[]");
    }
    be_string_append(&writer->text, "]");
}

static bool append_rle(be_export_writer *writer) {
    be_runs *runs = &writer->runs;
    const size_t length = be_encode_rle_string(runs, NULL);
    char *counts = be_reserve_scratch(runs, length + 1);
    if (!counts)
        return be_fail_memory(&writer->error);
    counts[be_encode_rle_string(runs, counts)] = '\0';
    append_number(&writer->text, ",\"segmentation\":{\"size\":[", runs->size.height);
    append_number(&writer->text, ",", runs->size.width);
    append_string(&writer->text, "],\"counts\":", counts);
    be_string_append(&writer->text, "}");
    return true;
}

/* Results are RLEs, as benchmark servers require. Sets `*area` if the row needs one. */
static bool append_mask(be_export_writer *writer, size_t row, const be_shape *mask, double *area) {
    const be_export *export = writer->export;
    const bool has_size = be_has_image_size(&export->eval_set->images[writer->image]);
    const bool is_rle = be_get_rle(mask) || (has_size && !export->rows->is_ground_truth);
    const bool needs_area = isnan(*area) && (is_rle || has_size);
    if ((is_rle || needs_area) && !be_decode_exported_mask(writer, row))
        return false;
    if (needs_area)
        *area = be_compute_mask_extent(&writer->runs).area;
    if (!is_rle)
        append_polygons(writer, mask);
    return !is_rle || append_rle(writer);
}

static void append_keypoints(be_export_writer *writer, const be_keypoints *keypoints) {
    const bool is_object = writer->export->rows->is_ground_truth;
    const size_t count = keypoints ? keypoints->count : writer->export->keypoint_count;
    be_string_append(&writer->text, ",\"keypoints\":");
    for (size_t i = 0; i < count; i++) {
        double visibility = 0;
        const be_point point =
            keypoints ? be_get_exported_keypoint(writer, keypoints, i, &visibility) : (be_point){};
        const bool is_exact = !be_layouts[writer->export->layout].is_normalized;
        append_coordinate(&writer->text, i ? ',' : '[', point.x, is_exact);
        append_coordinate(&writer->text, ',', point.y, is_exact);
        append_number(&writer->text, ",", visibility);
    }
    be_string_append(&writer->text, count ? "]" : "[]");
    if (is_object)
        append_number(&writer->text, ",\"num_keypoints\":",
                      !keypoints                             ? 0
                      : keypoints->declared_count != BE_NONE ? keypoints->declared_count
                                                             : be_count_labeled_keypoints(keypoints));
}

/* "obb" makes that the default IoU type, and "poly" does not. Returns the area. */
static double append_quad(be_export_writer *writer, size_t row) {
    const be_export *export = writer->export;
    const bool is_rotated = export->shapes.rotated_count || export->options->iou_types.count;
    be_point corners[4];
    be_get_pixel_quad(export->eval_set, export->rows, row, corners);
    be_string_append(&writer->text, is_rotated ? ",\"obb\":" : ",\"poly\":");
    for (size_t i = 0; i < 4; i++) {
        append_coordinate(&writer->text, i ? ',' : '[', corners[i].x, false);
        append_coordinate(&writer->text, ',', corners[i].y, false);
    }
    be_string_append(&writer->text, "]");
    return be_is_self_intersecting(corners) ? NAN : be_make_quadrilateral(corners).area;
}

static void append_object_fields(be_string_buffer *text, const be_instances *rows, size_t row, double area) {
    const uint8_t flags = rows->flags[row];
    append_number(text, ",\"id\":", (double)row + 1);
    be_string_append(text, ",\"area\"");
    append_coordinate(text, ':', area > 0 ? area : rows->area[row], !(flags & BE_COMPUTED_AREA));
    be_string_append(text, flags & BE_CROWD ? ",\"iscrowd\":1" : ",\"iscrowd\":0");
    be_string_append(text, flags & BE_IGNORE ? ",\"ignore\":1" : "");
    be_string_append(text, flags & BE_DIFFICULT ? ",\"difficult\":1" : "");
    be_string_append(text, flags & BE_IGNORE_REGION ? ",\"ignore_region\":1" : "");
}

static bool append_record(be_export_writer *writer, size_t row) {
    const be_export *export = writer->export;
    const be_instances *rows = export->rows;
    const be_shape *mask = be_get_exported_shape(export, BE_SHAPE_MASK, row),
                   *keypoints = be_get_exported_shape(export, BE_SHAPE_KEYPOINTS, row);
    be_string_buffer *text = &writer->text;
    const be_box box = rows->box[row];
    be_string_append_bytes(text, writer->scratch.bytes, writer->scratch.length);
    be_string_append(text, export->class_texts[rows->class_index[row]]);
    /* Whether a result has a box decides its area in pycocotools. */
    const unsigned shape_flags = (mask ? mask->flags : 0U) | (keypoints ? keypoints->flags : 0U);
    if (rows->is_ground_truth || !(shape_flags & BE_SHAPE_REPLACES_BOX) ||
        be_writes_shapes(export, BE_SHAPE_QUAD)) {
        const double values[] = {box.x, box.y, box.w, box.h};
        be_string_append(text, ",\"bbox\":");
        for (size_t i = 0; i < BE_COUNT(values); i++)
            append_coordinate(text, i ? ',' : '[', values[i], export->layout == BE_LAYOUT_XYWH);
        be_string_append(text, "]");
    }
    double area = rows->is_ground_truth && (rows->flags[row] & (BE_COMPUTED_AREA | BE_NO_AREA)) ? NAN : 0;
    if (be_writes_shapes(export, BE_SHAPE_KEYPOINTS) && (keypoints || rows->is_ground_truth)) {
        append_keypoints(writer, (const be_keypoints *)keypoints);
        area = isnan(area) ? BE_POSE_AREA_FACTOR * box.w * box.h : area;
    }
    if (mask && !append_mask(writer, row, mask, &area))
        return false;
    if (be_get_exported_shape(export, BE_SHAPE_QUAD, row)) {
        const double quad_area = append_quad(writer, row);
        area = isnan(area) ? quad_area : area;
    }
    if (rows->is_ground_truth)
        append_object_fields(text, rows, row, area);
    else
        append_number(text, ",\"score\":", rows->score[row]);
    be_string_append(text, "},\n");
    return true;
}

static bool append_image(be_export_writer *writer) {
    const be_span span = writer->export->spans[writer->image];
    /* Shapes are stored in the file's order, so each is a cache miss. */
    for (size_t row = span.first; row < span.first + span.count; row++) {
        const uintptr_t mask = (uintptr_t)be_get_exported_shape(writer->export, BE_SHAPE_MASK, row);
        for (size_t offset = 0; mask && offset < PREFETCH_BYTES; offset += BE_CACHE_LINE)
            __builtin_prefetch((const void *)(mask + offset)); // NOLINT(performance-no-int-to-ptr)
    }
    append_image_keys(&writer->scratch, writer->export, writer->image);
    for (size_t row = span.first; row < span.first + span.count; row++)
        if (be_is_row_exported(writer->export, row) && !append_record(writer, row))
            return false;
    return true;
}

static bool prepare(be_export *export, boxeval_error *) {
    const be_catalog *catalog = export->catalog;
    const be_eval_set *eval_set = export->eval_set;
    const be_skeleton *skeleton = &eval_set->gt_dataset->skeleton;
    const bool is_dataset = export->rows->is_ground_truth;
    if (!catalog->has_ground_truth)
        be_add_note(export->notes, BE_CODE_IDS_CHANGED,
                    catalog->has_new_image_ids || catalog->has_new_class_ids,
                    "the ids come from the predictions' file names and class indices; --ground-truth gives a "
                    "dataset's own, which pycocotools and benchmark servers need");
    be_add_note(export->notes, BE_CODE_FIELDS_NOT_WRITTEN,
                is_dataset && skeleton->sigmas && be_writes_shapes(export, BE_SHAPE_KEYPOINTS),
                "coco cannot store the OKS sigmas; pass --sigmas when you evaluate");
    be_add_note(export->notes, BE_CODE_EXTENSIONS_ASSUMED,
                is_dataset && catalog->has_new_image_ids ? catalog->assumed_extension_count : 0,
                "%zu image%s no known file, so the file name ends in .jpg; --image-dir finds the images",
                catalog->assumed_extension_count, catalog->assumed_extension_count == 1 ? " has" : "s have");
    return true;
}

const be_export_format be_coco_export_format = {
    .name = "coco",
    .features = BE_EXPORT_FLAGS | BE_EXPORT_METADATA | BE_EXPORT_CLASS_LIST,
    .shape_kinds = 1U << BE_SHAPE_MASK | 1U << BE_SHAPE_KEYPOINTS | 1U << BE_SHAPE_QUAD,
    .prepare = prepare,
    .append_class = append_class,
    .append_image = append_image,
    .append_header = append_header,
    .append_footer = append_footer,
};
