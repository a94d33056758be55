#include "formats/text/wider_face.h"

#include "base/error.h"
#include "formats/text/lines.h"

/* After the xywh box, a result has a score, and a label has six attributes. */
enum : uint8_t {
    SCORE = 4,
    RESULT_NUMBERS,
    INVALID = 7,
    LABEL_NUMBERS = 10
};

typedef struct wider_reader {
    be_line_reader lines;
    const be_source *source;
    size_t first_image;
    uint32_t image, class_index;
    bool expects_count;
    size_t declared_count, row_count; /* of the current image */
    size_t negative_size_count;
} wider_reader;

static const char *find_next_line(const char *text) {
    text += strcspn(text, "\r\n");
    return text + strspn(text, " \t\r\n");
}

bool be_is_wider_face(const be_input *input) {
    const char *count_line = find_next_line(input->first_text), *row = find_next_line(count_line);
    double count, numbers[LABEL_NUMBERS];
    if (be_scan_row(input->first_text, numbers, LABEL_NUMBERS) > 1 || !be_scan_row(count_line, &count, 1) ||
        !be_is_integer_in_range(count, 0, BE_MAX_BOXES))
        return false;
    return be_scan_row(row, numbers, LABEL_NUMBERS) >= RESULT_NUMBERS ||
           (count == 0 && !be_scan_row(row, numbers, 1));
}

static bool check_row_count(const wider_reader *reader, boxeval_error *error) {
    if (reader->image == BE_NONE || (!reader->expects_count && reader->row_count == reader->declared_count))
        return true;
    const char *name = be_get_image_label(&reader->lines.dataset->images[reader->image]);
    if (reader->expects_count)
        return be_fail(error, "no count of faces follows the image name \"%.80s\"; add it", name);
    return be_fail(
        error, "the count of faces of \"%.80s\" is %zu, but %zu row%s; correct the count or the rows", name,
        reader->declared_count, reader->row_count, reader->row_count == 1 ? " follows" : "s follow");
}

static bool begin_image(wider_reader *reader, const char *name, boxeval_error *error) {
    be_dataset *dataset = reader->lines.dataset;
    const size_t image_count = dataset->image_count;
    const bool is_complete = check_row_count(reader, error);
    reader->expects_count = true;
    reader->row_count = 0;
    reader->image = be_add_image(dataset, name, strlen(name), error);
    return is_complete && reader->image != BE_NONE &&
           (reader->image < reader->first_image || reader->image == image_count ||
            be_fail(error, "the image \"%.80s\" is listed again; keep one of its lists", name));
}

static bool add_face(wider_reader *reader, const char *line, const double *numbers, size_t count,
                     boxeval_error *error) {
    be_instances *instances = &reader->lines.dataset->instances;
    /* In the labels, an image without faces has one row of zeros. */
    if (!reader->declared_count && count >= RESULT_NUMBERS && numbers[2] == 0 && numbers[3] == 0)
        return true;
    reader->row_count++;
    if (count != (instances->is_ground_truth ? LABEL_NUMBERS : RESULT_NUMBERS))
        return be_fail_row(
            line,
            instances->is_ground_truth
                ? "a WIDER FACE label (the first input) has left, top, width, height and 6 attributes"
                : "a WIDER FACE result (the second input) has left, top, width, height and score",
            error);
    if (instances->is_ground_truth && (numbers[2] < 0 || numbers[3] < 0)) { /* the official files have some */
        reader->negative_size_count++;
        return reader->lines.dataset->has_removed_records = true;
    }
    return be_instances_add(instances, reader->image, reader->class_index,
                            (be_box){numbers[0], numbers[1], numbers[2], numbers[3]},
                            instances->is_ground_truth ? NAN : numbers[SCORE],
                            instances->is_ground_truth && numbers[INVALID] != 0 ? BE_IGNORE : 0, error);
}

static bool parse_line(void *context, char *line, boxeval_error *error) {
    wider_reader *reader = context;
    double numbers[LABEL_NUMBERS];
    const char *rest = line;
    const size_t leading_count = be_scan_numbers(&rest, numbers, LABEL_NUMBERS),
                 count = *rest ? 0 : leading_count;
    if (reader->expects_count) {
        if (count != 1 || !be_is_integer_in_range(numbers[0], 0, BE_MAX_BOXES))
            return check_row_count(reader, error);
        reader->expects_count = false;
        reader->declared_count = (size_t)numbers[0];
        return true;
    }
    if (leading_count < 2)
        return begin_image(reader, be_trim(line), error);
    return reader->image == BE_NONE
               ? be_fail(error, "a WIDER FACE file starts with an image name and a count of faces; add them")
               : add_face(reader, line, numbers, count, error);
}

static bool read_file(void *context, const char *path, const char *, boxeval_error *error) {
    wider_reader *reader = context;
    reader->image = BE_NONE;
    reader->expects_count = false;
    return be_read_lines(&reader->lines, path, reader->source, error) &&
           (check_row_count(reader, error) || be_fail_at(error, "%s", path) ||
            be_record_error(reader->lines.options->error_list, BE_CODE_MALFORMED_FILE, error));
}

bool be_read_wider_face(be_dataset *dataset, const be_input *input, const be_options *options,
                        boxeval_error *error) {
    if (dataset->instances.is_ground_truth && !input->source)
        return be_fail(error,
                       "%s: WIDER FACE labels are one file for each split; give one, such as "
                       "wider_face_val_bbx_gt.txt, and then the results",
                       input->path);
    wider_reader reader = {{dataset, options, parse_line, &reader, {}},
                           input->source,
                           dataset->image_count,
                           .class_index = be_add_implicit_class(dataset, "face", error)};
    dataset->layout = BE_LAYOUT_XYWH;
    const bool ok =
        reader.class_index != BE_NONE && be_read_each_label_file(dataset, input, read_file, &reader, error);
    be_window_free(&reader.lines.text);
    be_add_note(&dataset->notes, BE_CODE_UNSCORED_ROWS, reader.negative_size_count,
                "dropped %zu face%s with a negative width or height", reader.negative_size_count,
                be_pluralize(reader.negative_size_count));
    return ok;
}
