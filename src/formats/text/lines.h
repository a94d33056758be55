/* Reading text files line by line, for the formats whose rows have a fixed list of numbers. */
#ifndef BE_FORMATS_TEXT_LINES_H
#define BE_FORMATS_TEXT_LINES_H

#include <math.h>

#include "base/number.h"
#include "formats/reader.h"

/* `line` is padded and not blank, and has no leading whitespace. */
typedef bool be_line_parser(void *context, char *line, boxeval_error *error);

/* Initialize the first four fields, and free `text` after the last file. */
typedef struct be_line_reader {
    be_dataset *dataset;
    const be_options *options;
    be_line_parser *parse_line;
    void *context;
    be_window text;
} be_line_reader;

/* Begins a source file of the dataset, and parses its lines. Errors get the file and line as a prefix.
 * `source` is NULL unless the file is already open. */
[[nodiscard]] bool be_read_lines(be_line_reader *reader, const char *path, const be_source *source,
                                 boxeval_error *error);

/* `name` is the file's path below the input directory, or its base name. */
typedef bool be_file_reader(void *context, const char *path, const char *name, boxeval_error *error);
/* Calls `read_file` for the input file, or for each label file of the input directory. */
[[nodiscard]] bool be_read_each_label_file(be_dataset *dataset, const be_input *input,
                                           be_file_reader *read_file, void *context, boxeval_error *error);

/* The image of a be_file_reader's file. Those from `first_image` on belong to the current input, which has
 * one file for each. BE_NONE after an error. */
uint32_t be_add_file_image(be_dataset *dataset, const char *path, const char *name, size_t first_image,
                           boxeval_error *error);

static inline bool be_is_line_end(char byte) {
    return !byte || byte == '\n' || byte == '\r';
}

/* Skips Excel's first line, such as "sep=;". */
const char *be_skip_separator_line(const char *text);

/* Whether the line has a comma, a semicolon or, with `accepts_tabs`, a tab. */
static inline bool be_is_delimited(const char *line, bool accepts_tabs) {
    return !be_is_line_end(line[strcspn(line, accepts_tabs ? ",;\t\r\n" : ",;\r\n")]);
}

BE_INLINE const char *be_skip_blanks(const char *text) {
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* Parses up to `capacity` finite numbers, with blanks, commas or semicolons between, from padded text.
 * Returns their count, and advances `*text` to the next token or the line end. */
BE_INLINE size_t be_scan_numbers(const char **text, double *numbers, size_t capacity) {
    const char *cursor = be_skip_blanks(*text);
    size_t count = 0;
    for (char previous_separator = 0; count < capacity && !be_is_line_end(*cursor); count++) {
        const bool is_negative = *cursor == '-';
        const char *end = be_scan_short_double(cursor + is_negative, &numbers[count]);
        if (BE_LIKELY(end))
            numbers[count] = is_negative ? -numbers[count] : numbers[count];
        else if (!(end = be_scan_general_double(cursor, &numbers[count])) || !isfinite(numbers[count]))
            break;
        if ((unsigned char)*end > ' ' && *end != ',' && *end != ';')
            break;
        end = be_skip_blanks(end);
        const char separator = *end == ',' || *end == ';' ? *end : ' ';
        /* Commas among other separators are decimal commas. */
        if (BE_UNLIKELY(count && separator != previous_separator && !be_is_line_end(*end)))
            break;
        previous_separator = separator;
        cursor = separator == ' ' ? end : be_skip_blanks(end + 1);
    }
    *text = cursor;
    return count;
}

/* The count of numbers that make up the rest of a line, or 0 if there are more or anything else. It accepts
 * quotes and decimal commas, as a spreadsheet saves them. */
size_t be_scan_row(const char *text, double *numbers, size_t capacity);
/* The error for a line of which be_scan_row rejects `text`, or gives the wrong count. `fields` describes a
 * valid row. Returns false. */
[[nodiscard]] bool be_fail_row(const char *text, const char *fields, boxeval_error *error);

static inline bool be_is_integer_in_range(double value, double minimum, double maximum) {
    return value >= minimum && value <= maximum && value == (double)(int64_t)value;
}

/* The one class of a format without classes. BE_NONE after an error. */
uint32_t be_add_implicit_class(be_dataset *dataset, const char *name, boxeval_error *error);

#endif
