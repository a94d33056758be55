/* One table with a row for each box, and for each image of a ground truth that has none. */
#include "base/escape.h"
#include "base/number.h"
#include "formats/tables/ids.h"
#include "geometry/obb.h"
#include "report/convert/values.h"

static const struct {
    uint8_t flag;
    const char *name;
} flag_columns[] = {{BE_CROWD, ",iscrowd"},
                    {BE_IGNORE, ",ignore"},
                    {BE_DIFFICULT, ",difficult"},
                    {BE_IGNORE_REGION, ",ignore_region"}};

static bool has_file_names(const be_eval_set *eval_set) {
    return !eval_set->image_count || eval_set->images->name || eval_set->images->stem;
}

static bool has_size_columns(const be_export *export) {
    return !export->is_normalized && (export->rows->is_ground_truth ||
                                      (!export->catalog->has_ground_truth && export->eval_set->image_count &&
                                       be_has_image_size(export->eval_set->images)));
}

/* A column of integers is read as ids, so names that are all integers need their ids beside them. */
static be_class_columns choose_class_columns(const be_eval_set *eval_set) {
    int64_t number;
    for (const be_class *category = eval_set->classes; category < eval_set->classes + eval_set->class_count;
         category++)
        if (category->name && !be_parse_integer(category->name, INT64_MIN, INT64_MAX, &number))
            return BE_CLASS_NAME_COLUMN;
    if (be_has_distinct_class_ids(eval_set->classes, eval_set->class_count))
        return BE_BOTH_CLASS_COLUMNS;
    return eval_set->class_count ? BE_CLASS_ID_COLUMN : BE_CLASS_NAME_COLUMN;
}

static bool prepare(be_export *export, boxeval_error *) {
    export->class_columns = choose_class_columns(export->eval_set);
    be_add_note(export->notes, BE_CODE_FIELDS_NOT_WRITTEN,
                export->class_columns == BE_CLASS_ID_COLUMN && export->eval_set->classes->name,
                "csv cannot store class names that are all integers, so the classes are written as ids");
    export->is_normalized = be_layouts[export->layout].is_normalized && !export->eval_set->sizes_known &&
                            !be_writes_shapes(export, BE_SHAPE_QUAD);
    return true;
}

static void append_header(be_string_buffer *text, const be_export *export) {
    const be_eval_set *eval_set = export->eval_set;
    be_string_append(text, has_file_names(eval_set) ? "file_name" : "image_id");
    be_string_append(text, has_size_columns(export) ? ",image_width,image_height" : "");
    be_string_append(text, export->class_columns == BE_CLASS_ID_COLUMN ? "" : ",class");
    if (export->class_columns != BE_CLASS_NAME_COLUMN)
        be_string_append(text, eval_set->gt_dataset->class_id_kind == BE_CLASS_ID_INDEX ? ",class_id"
                                                                                        : ",category_id");
    be_string_append(text, be_writes_shapes(export, BE_SHAPE_QUAD) ? ",x1,y1,x2,y2,x3,y3,x4,y4"
                                                                   : ",xmin,ymin,xmax,ymax");
    for (size_t i = 0; i < BE_COUNT(flag_columns); i++)
        be_string_append(text, export->flags & flag_columns[i].flag ? flag_columns[i].name : "");
    be_string_append(text, export->rows->is_ground_truth ? "\n" : ",score\n");
}

static void append_class(be_string_buffer *text, const be_export *export, size_t class_index) {
    be_string_append(text, ",");
    const be_class *category = &export->eval_set->classes[class_index];
    be_string_append_csv(text, be_get_class_label(category));
    if (export->class_columns == BE_BOTH_CLASS_COLUMNS) {
        be_string_append(text, ",");
        be_string_append_csv(text, category->id ? category->id : "");
    }
}

static void append_image_cells(be_string_buffer *text, const be_export *export, size_t index) {
    const be_image *image = &export->eval_set->images[index];
    be_string_append_csv(text,
                         has_file_names(export->eval_set) ? export->catalog->file_names[index] : image->id);
    for (size_t i = 0; has_size_columns(export) && i < 2; i++) {
        be_string_append(text, ",");
        if (be_has_image_size(image))
            be_string_append_double(text, i ? image->height : image->width);
    }
}

static void append_row(be_export_writer *writer, size_t row) {
    const be_export *export = writer->export;
    const be_instances *rows = export->rows;
    be_string_buffer *text = &writer->text;
    be_string_append(text, export->class_texts[rows->class_index[row]]);
    const be_box box = rows->box[row];
    be_point corners[4] = {{box.x, box.y}, {box.x + box.w, box.y + box.h}};
    const bool is_quad = be_writes_shapes(export, BE_SHAPE_QUAD);
    if (is_quad)
        be_get_pixel_quad(export->eval_set, rows, row, corners);
    for (size_t i = 0; i < (is_quad ? 4 : 2); i++)
        be_append_point(writer, ',', corners[i]);
    for (size_t i = 0; i < BE_COUNT(flag_columns); i++)
        if (export->flags & flag_columns[i].flag)
            be_string_append(text, rows->flags[row] & flag_columns[i].flag ? ",1" : ",0");
    if (!rows->is_ground_truth) {
        be_string_append(text, ",");
        be_string_append_double(text, rows->score[row]);
    }
}

static void append_empty_cells(be_string_buffer *text, const be_export *export) {
    size_t count = be_writes_shapes(export, BE_SHAPE_QUAD) ? 9 : 5;
    count += export->class_columns == BE_BOTH_CLASS_COLUMNS;
    for (size_t i = 0; i < BE_COUNT(flag_columns); i++)
        count += (export->flags & flag_columns[i].flag) != 0;
    be_string_append_repeated(text, ',', count);
}

static bool append_image(be_export_writer *writer) {
    const be_export *export = writer->export;
    const be_span span = export->spans[writer->image];
    append_image_cells(&writer->scratch, export, writer->image);
    for (size_t i = 0; i < BE_MAX(span.count, (uint32_t)export->rows->is_ground_truth); i++) {
        be_string_append_bytes(&writer->text, writer->scratch.bytes, writer->scratch.length);
        if (span.count)
            append_row(writer, span.first + i);
        else
            append_empty_cells(&writer->text, export);
        be_string_append(&writer->text, "\n");
    }
    return true;
}

const be_export_format be_csv_export_format = {
    .name = "csv",
    .features = BE_EXPORT_FLAGS,
    .shape_kinds = 1U << BE_SHAPE_QUAD,
    .prepare = prepare,
    .append_class = append_class,
    .append_image = append_image,
    .append_header = append_header,
};
