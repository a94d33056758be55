#include "formats/tables/box_table.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/path.h"
#include "detect/thresholds.h"
#include "formats/small_angles.h"
#include "formats/tables/box_rows.h"
#include "formats/tables/ids.h"
#include "formats/tables/split_column.h"
#include "formats/tables/unread_columns.h"
#include "model/ignore_regions.h"

typedef struct box_table_reader {
    be_dataset *dataset;
    const be_options *options;
    be_table table;
    be_box_columns columns;
    const char *split; /* the one to read; NULL for all rows */
    be_string_buffer image_key;
    be_intern boxless_classes;
    size_t first_row;
    const char *file; /* of a table with one file for each image: the previous row's */
    uint32_t file_image;
    bool is_in_pixels, has_fractions, has_angles; /* of the boxes read so far */
    bool has_varied_scores;                       /* of a ground truth: one is not 1 */
} box_table_reader;

bool be_is_box_table(const be_input *input) {
    if (!input->source)
        return false;
    be_table table = {};
    boxeval_error error;
    /* A table that cannot be opened is left for the reader to report. */
    const bool is_match = be_path_has_extension(input->path, ".csv") ||
                          be_path_has_extension(input->path, ".tsv") ||
                          !be_table_open(&table, input->source, be_box_column_names, &error) ||
                          be_is_box_header(be_get_header(&table));
    be_table_close(&table);
    return is_match;
}

static bool has_column(const box_table_reader *reader, be_box_column column) {
    return reader->columns.indices[column] != BE_NO_COLUMN;
}

static be_cell get_cell(const box_table_reader *reader, be_box_column column) {
    return be_table_get_cell(&reader->table, reader->columns.indices[column]);
}

static bool read_size(box_table_reader *reader, be_box_column column, double *size, boxeval_error *error) {
    return *size > 0 || !get_cell(reader, column).length ||
           be_table_parse_dimension(&reader->table, reader->columns.indices[column], size, error);
}

static bool apply_column_field(box_table_reader *reader, uint32_t image, const char *field, size_t column,
                               boxeval_error *error) {
    return column == BE_NO_COLUMN ||
           be_apply_image_field(reader->dataset, image, field, be_table_get_cell(&reader->table, column).text,
                                reader->options, error);
}

static bool apply_image_fields(box_table_reader *reader, uint32_t image, boxeval_error *error) {
    const be_box_columns *columns = &reader->columns;
    const bool is_frame = be_get_row_video(columns, &reader->table).length;
    const size_t video_column = has_column(reader, BE_COLUMN_VIDEO) || !is_frame
                                    ? columns->indices[BE_COLUMN_VIDEO]
                                    : columns->image_column;
    return apply_column_field(reader, image, reader->options->image_field, columns->group_column, error) &&
           apply_column_field(reader, image, reader->options->group_field, columns->sequence_column, error) &&
           apply_column_field(reader, image, "video_id", video_column, error);
}

static bool read_image(box_table_reader *reader, uint32_t *index, boxeval_error *error) {
    be_dataset *dataset = reader->dataset;
    const size_t previous_count = dataset->image_count;
    be_cell key;
    if (!be_get_image_key(&reader->columns, &reader->table, &reader->image_key, &key, error) ||
        (*index = be_add_image(dataset, key.text, key.length, error)) == BE_NONE ||
        (*index == previous_count && !be_check_not_video(key.text, error)) ||
        !apply_image_fields(reader, *index, error))
        return be_table_fail(&reader->table, error);
    be_image *image = &dataset->images[*index];
    if (*index == previous_count && !has_column(reader, BE_COLUMN_IMAGE) && image->stem &&
        !(image->id = be_normalize_id(dataset, image->stem, &image->id_is_text, error)))
        return false;
    return read_size(reader, BE_COLUMN_IMAGE_WIDTH, &image->width, error) &&
           read_size(reader, BE_COLUMN_IMAGE_HEIGHT, &image->height, error);
}

/* A table without classes has one. */
static uint32_t read_class(box_table_reader *reader, boxeval_error *error) {
    const size_t column = reader->columns.class_column;
    reader->dataset->lacks_class_column = column == BE_NO_COLUMN;
    const be_cell name = column != BE_NO_COLUMN ? be_table_get_cell(&reader->table, column)
                                                : (be_cell){"object", strlen("object")};
    if (name.length)
        return be_add_named_class(reader->dataset, name.text, name.length, error);
    (void)be_fail(error, "the class is missing; complete or remove the row");
    return BE_NONE;
}

/* An id next to the name lets predictions that have only ids be joined. */
static bool read_class_id(const box_table_reader *reader, be_class *category, boxeval_error *error) {
    const be_cell id = be_table_get_cell(&reader->table, reader->columns.class_id_column);
    if (category->id || !id.length)
        return true;
    category->id = be_normalize_id(reader->dataset, id.text, &category->id_is_text, error);
    return category->id;
}

static bool read_flags(const box_table_reader *reader, uint8_t *flags, boxeval_error *error) {
    static const uint8_t bits[] = {BE_CROWD, BE_DIFFICULT, BE_IGNORE, BE_IGNORE_REGION_FLAGS};
    for (size_t i = 0; i < BE_COUNT(bits); i++) {
        bool is_set = false;
        if (has_column(reader, BE_COLUMN_CROWD + i) &&
            !be_parse_flag(get_cell(reader, BE_COLUMN_CROWD + i).text, &is_set, error))
            return false;
        *flags |= is_set ? bits[i] : 0;
    }
    return true;
}

static bool read_coordinates(box_table_reader *reader, const size_t *columns, size_t count, double *numbers,
                             boxeval_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!be_table_parse_number(&reader->table, columns[i], &numbers[i], error))
            return false;
        reader->is_in_pixels |= fabs(numbers[i]) > BE_MAX_NORMALIZED;
        reader->has_fractions = reader->has_fractions || numbers[i] != floor(numbers[i]);
    }
    return true;
}

/* Without the last two corners, `x1` to `y2` are an axis-aligned box. */
static bool has_corners(const box_table_reader *reader) {
    const size_t *columns = reader->columns.corner_indices;
    size_t length = 0;
    for (size_t i = 4; columns[0] != BE_NO_COLUMN && i < 8; i++)
        length += be_table_get_cell(&reader->table, columns[i]).length;
    return length;
}

static bool apply_angle(box_table_reader *reader, be_box *box, boxeval_error *error) {
    const be_box_columns *columns = &reader->columns;
    be_instances *instances = &reader->dataset->instances;
    be_rotated_box rotated = {box->x, box->y, box->w, box->h, .unit = columns->angle_unit};
    if (!be_table_parse_number(&reader->table, columns->angle_column, &rotated.angle, error))
        return false;
    if (rotated.angle == 0)
        return true;
    reader->has_angles = true;
    rotated.angle = columns->is_counterclockwise ? -rotated.angle : rotated.angle;
    const uint8_t flags =
        BE_SHAPE_REPLACES_BOX | (rotated.unit == BE_ANGLE_DEGREES ? BE_SHAPE_UNIT_ASSUMED : 0);
    return be_add_rotated_box(instances, instances->count, &rotated, flags, columns->layout, box, error) ||
           be_table_fail(&reader->table, error);
}

/* Sets `*box` in the table's layout, and gives the next row its quad if it has one. */
static bool read_geometry(box_table_reader *reader, be_box *box, boxeval_error *error) {
    const be_box_columns *columns = &reader->columns;
    be_instances *instances = &reader->dataset->instances;
    double numbers[8];
    if (instances->shapes) /* a malformed row may have left one */
        be_truncate_shapes(instances, instances->count);
    if (has_corners(reader))
        return read_coordinates(reader, columns->corner_indices, 8, numbers, error) &&
               (be_add_quad(instances, instances->count, numbers, BE_SHAPE_ROTATED | BE_SHAPE_REPLACES_BOX,
                            columns->layout, box, error) ||
                be_table_fail(&reader->table, error));
    if (!read_coordinates(reader, columns->box_indices, 4, numbers, error))
        return false;
    *box = (be_box){numbers[0], numbers[1], numbers[2], numbers[3]};
    return !be_table_get_cell(&reader->table, columns->angle_column).length ||
           apply_angle(reader, box, error);
}

/* Units are known only after the last row. */
static bool resolve_layout(const box_table_reader *reader, boxeval_error *error) {
    be_dataset *dataset = reader->dataset;
    be_truncate_shapes(&dataset->instances, dataset->instances.count);
    dataset->layout = reader->columns.layout;
    if (reader->is_in_pixels || !reader->has_fractions)
        return true;
    if (reader->has_angles)
        return be_fail(error,
                       "%s: the rotated boxes are normalized, and tools scale their sides in different ways; "
                       "give pixels, or the corners `x1`, `y1` to `x4`, `y4`",
                       be_get_header(&reader->table).source_name);
    dataset->layout = be_get_normalized_layout(&reader->columns, be_get_header(&reader->table));
    for (size_t row = reader->first_row; dataset->instances.shapes && row < dataset->instances.count; row++) {
        be_shape *quad = (be_shape *)be_get_shape(&dataset->instances, BE_SHAPE_QUAD, row);
        if (quad)
            quad->flags |= BE_SHAPE_NORMALIZED;
    }
    return true;
}

static bool track_file(box_table_reader *reader, uint32_t image, boxeval_error *error) {
    const char *file = reader->table.rows.source->name;
    if (file == reader->file)
        return image == reader->file_image ||
               be_fail(error, "the table has several images, so its directory is not one file for each "
                              "image; give one file") ||
               be_table_fail(&reader->table, error);
    reader->file = file;
    reader->file_image = image;
    return be_dataset_begin_source_file(reader->dataset, file, error);
}

static bool add_boxless_class(box_table_reader *reader, boxeval_error *error) {
    const be_cell name = be_table_get_cell(&reader->table, reader->columns.class_column);
    return !name.length || be_intern_add(&reader->boxless_classes, name.text, name.length) != BE_NONE ||
           be_fail_memory(error);
}

/* A class that never has a box, such as "No finding", only marks backgrounds. */
static void add_boxless_rows_note(const box_table_reader *reader) {
    be_examples names = {};
    for (size_t i = 0; i < reader->boxless_classes.count; i++) {
        const be_interned name = reader->boxless_classes.items[i];
        if (be_intern_find(&reader->dataset->class_keys, name.bytes, name.length) != BE_NONE)
            be_examples_add(&names, name.bytes);
    }
    be_add_note(&reader->dataset->notes, BE_CODE_SHAPES_WITHOUT_BOXES, names.count,
                "rows without a box are excluded, though other rows of their classes have boxes: %s",
                names.text);
}

static bool read_row(box_table_reader *reader, boxeval_error *error) {
    if (!be_is_row_in_split(&reader->columns, &reader->table, reader->split))
        return true;
    uint32_t image = BE_NONE;
    if (!read_image(reader, &image, error) ||
        (reader->columns.is_per_image && !track_file(reader, image, error)))
        return false;
    if (be_is_background_row(&reader->columns, &reader->table))
        return add_boxless_class(reader, error);
    be_box box;
    double value = NAN;
    if (!read_geometry(reader, &box, error))
        return false;
    if (!reader->dataset->instances.is_ground_truth &&
        !be_table_parse_number(&reader->table, reader->columns.indices[BE_COLUMN_SCORE], &value, error))
        return false;
    if (reader->dataset->instances.is_ground_truth) {
        const be_cell score = get_cell(reader, BE_COLUMN_SCORE);
        reader->dataset->scored_row_count += score.length != 0;
        reader->has_varied_scores |= score.length && strcmp(score.text, "1") != 0;
    }
    uint8_t flags = 0;
    const uint32_t class_index = read_class(reader, error);
    return (class_index != BE_NONE && read_class_id(reader, &reader->dataset->classes[class_index], error) &&
            read_flags(reader, &flags, error) &&
            be_instances_add(&reader->dataset->instances, image, class_index, box, value, flags, error)) ||
           be_table_fail(&reader->table, error);
}

/* A code such as 007 keeps its text as its name. */
static bool add_ids_to_padded_names(be_dataset *dataset, boxeval_error *error) {
    be_class *const end = dataset->classes + dataset->class_count;
    bool is_padded = false;
    for (const be_class *category = dataset->classes; category < end; category++)
        is_padded |= category->name && category->name[0] == '0' && be_is_digit(category->name[1]);
    for (be_class *category = dataset->classes; is_padded && category < end; category++)
        if (!category->id &&
            !(category->id = be_normalize_id(dataset, category->name, &category->id_is_text, error)))
            return false;
    return true;
}

/* Classes that are all integers are ids, not names, unless another column has the ids. */
static bool resolve_class_ids(const box_table_reader *reader, boxeval_error *error) {
    be_dataset *dataset = reader->dataset;
    dataset->class_id_kind = has_column(reader, BE_COLUMN_CATEGORY_ID) ? BE_CLASS_ID_COCO : BE_CLASS_ID_INDEX;
    const bool has_only_names =
        has_column(reader, BE_COLUMN_CLASS_NAME) && reader->columns.class_id_column == BE_NO_COLUMN;
    if (!be_has_integer_classes(dataset)) {
        if (reader->columns.class_id_column == BE_NO_COLUMN)
            dataset->class_id_kind = BE_CLASS_ID_NONE;
        return true;
    }
    if (has_only_names && !add_ids_to_padded_names(dataset, error))
        return false;
    if (be_has_distinct_class_ids(dataset->classes, dataset->class_count))
        return true;
    dataset->may_have_names_as_ids = has_only_names;
    dataset->has_class_name_header =
        has_only_names &&
        reader->columns.class_column ==
            be_table_find_column(&reader->table, "name|class_name|label_name|category_name");
    return be_convert_classes_to_ids(dataset, error);
}

/* A file without rows is a background image. */
static bool add_files(const box_table_reader *reader, const be_table_files *files, boxeval_error *error) {
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->paths[i] + files->prefix_length;
        if (!be_dataset_add_input_file(reader->dataset, files->paths[i], error) ||
            (reader->columns.image_column == BE_NO_COLUMN && !reader->split &&
             be_add_image(reader->dataset, name, be_get_stem_length(name), error) == BE_NONE))
            return be_fail_at(error, "%s", files->paths[i]);
    }
    return true;
}

/* `files` is NULL for one table of many images. */
static bool read_table(be_dataset *dataset, const be_input *input, const be_table_files *files,
                       const be_options *options, boxeval_error *error) {
    box_table_reader reader = {.dataset = dataset, .options = options, .first_row = dataset->instances.count};
    be_input table_input = *input;
    table_input.source = files ? &reader.table.file : input->source;
    reader.columns.is_per_image = files;
    dataset->counts_scores = true;
    bool ok = (files ? be_table_open_files(&reader.table, files, be_box_column_names, error)
                     : be_table_open(&reader.table, input->source, be_box_column_names, error)) &&
              be_detect_box_columns(&reader.columns, be_get_header(&reader.table),
                                    dataset->instances.is_ground_truth, options, error) &&
              be_select_table_split(dataset, &reader.columns, &reader.table, &table_input, options,
                                    &reader.split, error) &&
              be_check_unread_columns(&reader.columns, &reader.table, reader.split,
                                      dataset->instances.is_ground_truth, options, error) &&
              (files ? add_files(&reader, files, error)
                     : be_dataset_begin_source_file(dataset, input->source->name, error));
    reader.table.error_list = options->error_list;
    while (ok && be_table_next(&reader.table, error))
        ok = read_row(&reader, error) || be_record_error(options->error_list, BE_CODE_MALFORMED_ROW, error);
    add_boxless_rows_note(&reader);
    ok = ok && !reader.table.failed && resolve_class_ids(&reader, error) && resolve_layout(&reader, error) &&
         be_check_small_angles(dataset, reader.first_row, input->source ? input->source->name : input->path,
                               true, options, error);
    if (ok) {
        /* If there are other splits, an unlisted image may belong to one of them. */
        dataset->omits_backgrounds =
            dataset->instances.is_ground_truth && !(reader.split && dataset->split_name_count > 1);
        if (be_table_find_column(&reader.table, "LabelName") != BE_NO_COLUMN &&
            has_column(&reader, BE_COLUMN_IMAGE_ID)) {
            dataset->format = "open-images";
            if (!reader.has_varied_scores) /* its labels have a `Confidence` of 1 */
                dataset->scored_row_count = 0;
        }
    }
    be_string_free(&reader.image_key);
    be_intern_free(&reader.boxless_classes);
    be_table_close(&reader.table);
    return ok;
}

bool be_read_box_table(be_dataset *dataset, const be_input *input, const be_options *options,
                       boxeval_error *error) {
    return read_table(dataset, input, NULL, options, error);
}

bool be_read_box_table_files(be_dataset *dataset, const be_input *input, const be_table_files *files,
                             const be_options *options, boxeval_error *error) {
    return read_table(dataset, input, files, options, error);
}
