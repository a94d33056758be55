#include "formats/text/voc_results.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/path.h"
#include "detect/thresholds.h"
#include "formats/tables/table.h"
#include "formats/text/label_files.h"
#include "formats/text/unread_files.h"
#include "model/quad.h"

#define BOX_ROW_NUMBERS 5
#define QUAD_ROW_NUMBERS 9
#define TASK_PREFIX_LENGTH 6
#define MAX_PROBED_FILES 16

static bool is_task_file(const char *path, const char *prefix) {
    return be_ncasecmp(be_get_basename(path), prefix, TASK_PREFIX_LENGTH) == 0 &&
           be_has_content_extension(path, ".txt");
}

static bool is_task1_file(const char *path) {
    return is_task_file(path, "Task1_");
}

static bool is_task2_file(const char *path) {
    return is_task_file(path, "Task2_");
}

/* Where the class starts in "comp4_det_test_cat.txt", or NULL for any other name. */
static const char *find_devkit_class(const char *path) {
    const char *name = be_get_basename(path);
    if (strncmp(name, "comp", 4) != 0 || !be_is_digit(name[4]) || !be_has_content_extension(name, ".txt"))
        return NULL;
    const char *det = strstr(name, "_det_"), *after_split = det ? strchr(det + strlen("_det_"), '_') : NULL;
    return after_split ? after_split + 1 : NULL;
}

static bool is_devkit_file(const char *path) {
    return find_devkit_class(path) != NULL;
}

static const char *find_file(const be_input *input, be_path_predicate *predicate) {
    if (input->source)
        return predicate(input->path) ? input->path : NULL;
    for (size_t i = 0; i < input->files->count; i++)
        if (predicate(input->files->paths[i]))
            return input->files->paths[i];
    return NULL;
}

/* Whether the text starts with an image of the ground truth, with or without directories, and then one of
 * `delimiters`. Its terminator counts as one. */
static bool starts_with_image(const be_dataset *ground_truth, const char *text, const char *delimiters) {
    for (size_t i = 0; i < ground_truth->image_count; i++) {
        const be_interned stem = be_get_image_stem(&ground_truth->images[i]);
        if (strncmp(text, stem.bytes, stem.length) == 0 && strchr(delimiters, text[stem.length]))
            return true;
    }
    return false;
}

static bool is_named_after_class(const be_dataset *ground_truth, const char *path) {
    const char *name = be_get_basename(path);
    const size_t length = be_get_stem_length(name);
    for (size_t i = 0; i < ground_truth->class_count; i++) {
        const char *label = be_get_class_label(&ground_truth->classes[i]);
        if (be_ncasecmp(label, name, length) == 0 && strlen(label) == length)
            return be_has_content_extension(name, ".txt") && !starts_with_image(ground_truth, name, ".");
    }
    return false;
}

static bool has_image_in_first_row(const be_dataset *ground_truth, const char *text) {
    const char *row = text + strspn(text, " \t\r\n\"");
    char line[BE_MAX_NAME_BYTES];
    be_format(line, sizeof line, "%.*s", (int)BE_MIN(strcspn(row, "\r\n"), sizeof line - 1), row);
    return starts_with_image(ground_truth, be_get_basename(line), " \t,;.\"");
}

/* "cat.txt" has the syntax of an image's dump, so the ground truth's names decide. A file that cannot be read
 * is reported later by the reader. */
static bool has_class_files(const be_input *input) {
    const be_dataset *ground_truth = input->ground_truth;
    const be_listing *files = input->files;
    be_window text = {};
    bool has_class_file = false;
    for (size_t i = 0; !has_class_file && i < BE_MIN(files->count, MAX_PROBED_FILES); i++)
        has_class_file = is_named_after_class(ground_truth, files->paths[i]) &&
                         be_load_small_file(&text, files->paths[i], input->probe_error) &&
                         has_image_in_first_row(ground_truth, text.bytes);
    be_window_free(&text);
    return has_class_file;
}

bool be_is_voc_results(const be_input *input) {
    const be_dataset *ground_truth = input->ground_truth;
    if (input->source)
        return is_devkit_file(input->path) ||
               (ground_truth && is_named_after_class(ground_truth, input->path) &&
                has_image_in_first_row(ground_truth, input->head));
    return find_file(input, is_devkit_file) || (ground_truth && has_class_files(input));
}

/* Images may be called Task1_001.jpg, and then their dumps have such names too. */
bool be_is_dota_results(const be_input *input) {
    const be_dataset *ground_truth = input->ground_truth;
    if (!ground_truth || !(find_file(input, is_task1_file) || find_file(input, is_task2_file)))
        return false;
    for (size_t i = 0; i < ground_truth->image_count; i++) {
        const char *name = be_get_image_stem(&ground_truth->images[i]).bytes;
        if (be_ncasecmp(name, "Task1_", TASK_PREFIX_LENGTH) == 0 ||
            be_ncasecmp(name, "Task2_", TASK_PREFIX_LENGTH) == 0)
            return false;
    }
    return true;
}

typedef struct result_reader {
    be_dataset *predictions;
    const be_options *options;
    be_read_predicate *is_read;
    bool is_dota;
    size_t number_count; /* in a row: the score, then an xyxy box or four corners */
    be_table table;
    be_string_buffer image_name;
    boxeval_error *error;
} result_reader;

static bool fail_row(const result_reader *reader) {
    return be_fail(reader->error, "a row must contain an image, a score and %s; fix or remove it",
                   reader->number_count == QUAD_ROW_NUMBERS ? "x and y of four corners" : "an xyxy box") ||
           be_table_fail(&reader->table, reader->error);
}

/* Whether a name that was split at spaces is rather an image and a score, in a row with too many numbers. */
static bool has_score_in_name(const result_reader *reader) {
    const be_cell cell = be_table_get_cell(&reader->table, 1);
    const be_dataset *ground_truth = reader->options->ground_truth;
    double number;
    return memchr(cell.text, '.', cell.length) && be_parse_double(cell.text, cell.length, &number) &&
           !(ground_truth && starts_with_image(ground_truth, be_get_basename(reader->image_name.bytes), "."));
}

/* Returns the image that the row's first `cell_count` cells name, or BE_NONE after an error. */
static uint32_t read_image(result_reader *reader, size_t cell_count) {
    be_string_buffer *name = &reader->image_name;
    name->length = 0;
    for (size_t i = 0; i < cell_count; i++) {
        be_string_append(name, i ? " " : "");
        be_string_append(name, be_table_get_cell(&reader->table, i).text);
    }
    if (name->failed) {
        (void)be_fail_memory(reader->error);
        return BE_NONE;
    }
    const uint32_t known_index =
        be_intern_find(&reader->predictions->image_keys, be_string_get(name), name->length);
    if (known_index != BE_NONE)
        return known_index;
    if (cell_count > 1 && has_score_in_name(reader)) {
        (void)fail_row(reader);
        return BE_NONE;
    }
    const uint32_t image =
        be_add_image(reader->predictions, be_string_get(name), name->length, reader->error);
    if (image == BE_NONE)
        (void)be_table_fail(&reader->table, reader->error);
    return image;
}

static bool read_row(result_reader *reader, uint32_t class_index) {
    const be_row_tokenizer *rows = &reader->table.rows;
    if (rows->filled_count <= reader->number_count ||
        (rows->filled_count > reader->number_count + 1 && rows->delimiter != ' '))
        return fail_row(reader);
    const size_t name_cell_count = rows->filled_count - reader->number_count;
    double numbers[QUAD_ROW_NUMBERS] = {};
    for (size_t i = 0; i < reader->number_count; i++)
        if (!be_table_parse_number(&reader->table, name_cell_count + i, &numbers[i], reader->error))
            return false;
    const uint32_t image = read_image(reader, name_cell_count);
    if (image == BE_NONE)
        return false;
    be_instances *instances = &reader->predictions->instances;
    be_box box = {numbers[1], numbers[2], numbers[3], numbers[4]};
    if (reader->number_count == QUAD_ROW_NUMBERS &&
        !be_add_quad(instances, instances->count, numbers + 1, BE_SHAPE_ROTATED | BE_SHAPE_REPLACES_BOX,
                     BE_LAYOUT_XYXY, &box, reader->error))
        return be_table_fail(&reader->table, reader->error);
    return be_instances_add(instances, image, class_index, box, numbers[0], 0, reader->error);
}

static bool read_source(result_reader *reader, const be_source *source) {
    boxeval_error *error = reader->error;
    const char *name = reader->is_dota                ? be_get_basename(source->name) + TASK_PREFIX_LENGTH
                       : is_devkit_file(source->name) ? find_devkit_class(source->name)
                                                      : be_get_basename(source->name);
    const uint32_t class_index =
        be_add_named_class(reader->predictions, name, be_get_stem_length(name), error);
    if (class_index == BE_NONE || !be_dataset_begin_source_file(reader->predictions, source->name, error))
        return be_fail_at(error, "%s", source->name);
    be_table *table = &reader->table;
    bool ok = be_table_open(table, source, NULL, error);
    table->error_list = reader->options->error_list;
    /* Spaces in image names give rows of several widths, which table detection rejects. */
    if (!table->header && (table->rows.delimiter == ' ' || table->width <= reader->number_count)) {
        table->rows.delimiter = ' ';
        table->min_width = 0;
        table->width = SIZE_MAX;
    }
    while (ok && be_table_next(table, error))
        ok =
            read_row(reader, class_index) || be_record_error(table->error_list, BE_CODE_MALFORMED_ROW, error);
    ok = ok && !table->failed;
    be_table_close(table);
    return ok;
}

static bool read_directory(result_reader *reader, const be_input *input) {
    bool ok = be_check_unread_files(reader->predictions, input, reader->is_read, reader->error);
    for (size_t i = 0; ok && i < input->files->count; i++) {
        const char *path = input->files->paths[i];
        be_source source;
        if (!reader->is_read(path))
            continue;
        if (!be_path_is_file(path))
            return be_fail(reader->error, "%s: not a regular file; remove it from the directory", path);
        if (!be_source_open(&source, path, reader->error))
            return false;
        ok = read_source(reader, &source);
        be_source_close(&source);
    }
    return ok;
}

/* The format counts pixels from 1, as VOC XML does, and YOLO labels count them from 0. */
static void shift_to_zero_based(be_dataset *predictions, size_t first_row, const be_options *options) {
    be_instances *instances = &predictions->instances;
    const be_dataset *ground_truth = options->ground_truth;
    if (!ground_truth || !ground_truth->format || strcmp(ground_truth->format, "yolo") != 0 ||
        (options->pred_layout && options->pred_layout != BE_LAYOUT_XYXY))
        return;
    bool is_in_pixels = false;
    for (size_t row = first_row; row < instances->count; row++)
        is_in_pixels |= instances->box[row].w > BE_MAX_NORMALIZED;
    for (be_box *box = instances->box + first_row; is_in_pixels && box < instances->box + instances->count;
         box++)
        *box = (be_box){box->x - 1, box->y - 1, box->w - 1, box->h - 1};
    be_add_note(&predictions->notes, BE_CODE_ONE_BASED_RESULTS, is_in_pixels && !first_row,
                "VOC result files count pixels from 1 and YOLO labels from 0, so 1 is subtracted from each "
                "predicted coordinate");
}

static bool read_results(result_reader *reader, const be_input *input) {
    be_dataset *dataset = reader->predictions;
    if (dataset->instances.is_ground_truth)
        return be_fail(reader->error, "%s: these are predictions; give the ground truth first", input->path);
    dataset->layout = BE_LAYOUT_XYXY;
    dataset->class_id_kind = BE_CLASS_ID_NONE;
    const bool ok = input->source ? read_source(reader, input->source) : read_directory(reader, input);
    be_string_free(&reader->image_name);
    return ok;
}

bool be_read_voc_results(be_dataset *dataset, const be_input *input, const be_options *options,
                         boxeval_error *error) {
    const size_t first_row = dataset->instances.count;
    result_reader reader = {dataset, options,
                            find_file(input, is_devkit_file) ? is_devkit_file : be_is_label_file,
                            .number_count = BOX_ROW_NUMBERS, .error = error};
    const bool ok = read_results(&reader, input);
    if (ok && dataset->instances.count > first_row)
        shift_to_zero_based(dataset, first_row, options);
    return ok;
}

bool be_read_dota_results(be_dataset *dataset, const be_input *input, const be_options *options,
                          boxeval_error *error) {
    const bool has_quads = find_file(input, is_task1_file);
    result_reader reader = {dataset,
                            options,
                            has_quads ? is_task1_file : is_task2_file,
                            .is_dota = true,
                            .number_count = has_quads ? QUAD_ROW_NUMBERS : BOX_ROW_NUMBERS,
                            .error = error};
    return read_results(&reader, input);
}
