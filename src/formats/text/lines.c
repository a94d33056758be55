#include "formats/text/lines.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/path.h"
#include "formats/text/label_files.h"
#include "formats/text/row_reader.h"
#include "formats/text/unread_files.h"

#define EMPTY_CELL_BYTES ",; \t\""

constexpr size_t MAX_SPREADSHEET_ROW_BYTES = 1024;

const char *be_skip_separator_line(const char *text) {
    constexpr size_t length = sizeof "sep=;" - 1;
    return strncmp(text, "sep=", length - 1) == 0 && text[length - 1] && be_is_line_end(text[length])
               ? text + length + strspn(text + length, "\r\n")
               : text;
}

bool be_read_lines(be_line_reader *reader, const char *path, const be_source *source, boxeval_error *error) {
    be_error_list *error_list = reader->options->error_list;
    if (!be_check_not_canceled(&reader->options->runtime, error) ||
        !be_dataset_begin_source_file(reader->dataset, path, error))
        return false;
    if (!be_load_text_file(&reader->text, &(be_text_file){.path = path, .source = source}, error))
        return be_record_error(error_list, BE_CODE_MALFORMED_FILE, error);
    char *rest = reader->text.bytes;
    for (size_t line_number = 1; *rest; line_number++) {
        char *line = be_split_line(&rest);
        line += be_skip_blanks(line) - line;
        const bool is_empty = !be_is_digit(*line) && (!line[strspn(line, EMPTY_CELL_BYTES)] ||
                                                      (line_number == 1 && !*be_skip_separator_line(line)));
        if (is_empty || reader->parse_line(reader->context, line, error))
            continue;
        be_error_prefix(error, "%s:%zu", source ? source->name : path, line_number);
        if (!be_record_error(error_list, BE_CODE_MALFORMED_ROW, error))
            return false;
    }
    return true;
}

bool be_read_each_label_file(be_dataset *dataset, const be_input *input, be_file_reader *read_file,
                             void *context, boxeval_error *error) {
    if (input->source)
        return read_file(context, input->path, be_get_basename(input->path), error);
    bool ok =
        dataset->instances.is_ground_truth || be_check_unread_files(dataset, input, be_is_label_file, error);
    for (size_t i = 0; ok && i < input->files->count; i++) {
        const char *path = input->files->paths[i];
        ok = !be_is_label_file(path) || read_file(context, path, path + input->files->prefix_length, error);
    }
    return ok;
}

uint32_t be_add_file_image(be_dataset *dataset, const char *path, const char *name, size_t first_image,
                           boxeval_error *error) {
    const size_t image_count = dataset->image_count;
    const uint32_t image = be_add_image(dataset, name, be_get_stem_length(name), error);
    if (image == BE_NONE)
        (void)be_fail_at(error, "%s", path);
    else if (image >= first_image && image < image_count)
        (void)be_fail(error, "%s: another file has the same stem; remove one of them", path);
    else
        return image;
    return BE_NONE;
}

/* Copies a line as a spreadsheet saves it to `output`, without quotes, decimal commas and trailing empty
 * cells. */
static void normalize_row(const char *text, size_t length, char *output) {
    const char *const end = text + length,
                      *last_quote = text + 1 + (*text == '"' ? strcspn(text + 1, "\"\r\n") : 0);
    const bool is_one_cell = *text == '"' && last_quote + strspn(last_quote, EMPTY_CELL_BYTES) >= end;
    const bool has_other_separators = memchr(text, ';', length) || memchr(text, '\t', length);
    bool is_quoted = false;
    size_t count = 0;
    for (const char *cursor = text; cursor < end; cursor++) {
        is_quoted ^= *cursor == '"';
        const bool is_decimal = *cursor == ',' && cursor > text && be_is_digit(cursor[-1]) &&
                                be_is_digit(cursor[1]) &&
                                (has_other_separators || (is_quoted && !is_one_cell));
        if (*cursor != '"')
            output[count++] = is_decimal ? '.' : *cursor;
    }
    while (count && strchr(EMPTY_CELL_BYTES, output[count - 1]))
        output[--count] = '\0';
}

static size_t scan_whole_row(const char *text, double *numbers, size_t capacity) {
    const size_t count = be_scan_numbers(&text, numbers, capacity);
    return be_is_line_end(*text) ? count : 0;
}

size_t be_scan_row(const char *text, double *numbers, size_t capacity) {
    const size_t count = scan_whole_row(text, numbers, capacity), length = count ? 0 : strcspn(text, "\r\n");
    if (!length || length > MAX_SPREADSHEET_ROW_BYTES)
        return count;
    char row[MAX_SPREADSHEET_ROW_BYTES + BE_PADDING] = {};
    normalize_row(text, length, row);
    return scan_whole_row(row, numbers, capacity);
}

bool be_fail_row(const char *text, const char *fields, boxeval_error *error) {
    double numbers[32];
    const size_t count = be_scan_numbers(&text, numbers, BE_COUNT(numbers));
    if (count == BE_COUNT(numbers))
        return be_fail(error, "too many numbers, where %s; check the line ends", fields);
    if (be_scan_numbers(&(const char *){text}, numbers, 1))
        return be_fail(
            error, "the row mixes separators; write each number with a decimal point, and use one separator");
    if (be_is_line_end(*text))
        return be_fail(error, "%zu number%s, where %s; fix or remove the row", count, be_pluralize(count),
                       fields);
    return be_fail(error, "\"%.*s\" is not a finite number, where %s; fix or remove the row",
                   (int)BE_MIN(strcspn(text, " \t,"), 60), text, fields);
}

uint32_t be_add_implicit_class(be_dataset *dataset, const char *name, boxeval_error *error) {
    dataset->has_implicit_class = true;
    return be_add_named_class(dataset, name, strlen(name), error);
}
