#include "formats/text/row.h"

#include <math.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/localized_number.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/source.h"

#define WHITESPACE " \t"

/* Nearly every number of a YOLO row is "0." and a few digits, and knowing where the point is saves time. */
BE_INLINE const char *scan_fraction(const char *text, double *value) {
    const uint64_t fraction = be_load_word(text + 2);
    const unsigned digit_count = be_count_leading_digits(fraction);
    const char *end = text + 2 + digit_count;
    if (BE_LIKELY(memcmp(text, "0.", 2) == 0 && digit_count && *end <= ' ')) {
        *value = (double)(int64_t)be_parse_digits(fraction, digit_count) / be_powers_of_ten[digit_count];
        return end;
    }
    end = be_scan_double(text, value);
    return end && isfinite(*value) ? end : NULL;
}

/* A row as programs write it: a class number, then numbers with one space before each. Returns the next line,
 * or NULL for any other row. */
static char *parse_canonical_row(be_text_row *row, char *line) {
    const uint64_t word = be_load_word(line);
    const unsigned digit_count = be_count_leading_digits(word);
    if (!digit_count)
        return NULL;
    const char *cursor = line + digit_count;
    double *const numbers = row->numbers;
    size_t count = 0;
    for (const size_t capacity = row->capacity; *cursor == ' ' && count < capacity; count++)
        if (!(cursor = scan_fraction(cursor + 1, &numbers[count])))
            return NULL;
    cursor += *cursor == '\r' && cursor[1] == '\n';
    if (*cursor != '\n')
        return NULL;
    row->name = line;
    row->name_length = digit_count;
    row->class_number = (double)(int64_t)be_parse_digits(word, digit_count);
    row->count = count;
    return line + (cursor + 1 - line);
}

/* Commas separate values, unless there are other separators and the commas are between digits. */
static const char *detect_separators(const char *line) {
    size_t gap_count = 0;
    for (const char *cursor = line; *(cursor += strcspn(cursor, WHITESPACE ";"));
         cursor += strspn(cursor, WHITESPACE ";"))
        gap_count++;
    const char *comma = strrchr(line, ',');
    const bool is_last_separator =
        comma && !be_is_digit(comma[1]) && !strpbrk(comma + strspn(comma, WHITESPACE ","), WHITESPACE);
    return gap_count >= 4 && !is_last_separator ? WHITESPACE ";" : WHITESPACE ";,";
}

static bool parse_token(char *token, size_t length, double *value) {
    if (be_scan_double(token, value) == token + length)
        return isfinite(*value);
    const char saved_byte = token[length];
    token[length] = '\0';
    const bool ok = memchr(token, ',', length) && be_parse_localized_number(token, ',', value);
    token[length] = saved_byte;
    return ok;
}

static bool add_number(be_text_row *row, double value, boxeval_error *error) {
    if (row->count == BE_MAX_COLUMNS)
        return be_fail(error, "more than %d values, which is the limit; check the line ends", BE_MAX_COLUMNS);
    if (!BE_RESERVE(row->numbers, row->capacity, row->count + 1))
        return be_fail_memory(error);
    row->numbers[row->count++] = value;
    return true;
}

/* The name extends to the last token that is not a number, so it may contain spaces, unless it is a number
 * itself. */
static bool parse_numbers(be_text_row *row, char *cursor, const char *separators, bool can_extend_name,
                          boxeval_error *error) {
    for (size_t length; *(cursor += strspn(cursor, separators)); cursor += length) {
        length = strcspn(cursor, separators);
        double value;
        if (parse_token(cursor, length, &value)) {
            if (!add_number(row, value, error))
                return false;
        } else if (row->count >= 4 && be_casecmp(cursor, "difficult") == 0) {
            row->difficult = true;
        } else if (can_extend_name && row->count < 3 && be_ncasecmp(cursor, "nan ", 4) != 0) {
            row->name_length = (size_t)(cursor + length - row->name);
            row->class_number = NAN;
            row->count = 0;
        } else {
            return be_fail(error, "\"%.*s\" is not a finite number; fix or remove the row",
                           (int)BE_MIN(length, 60), cursor);
        }
    }
    return true;
}

static bool parse_general_row(be_text_row *row, char *line, boxeval_error *error) {
    row->name = NULL;
    row->count = 0;
    if (!*line || *line == '#')
        return true;
    char *quote = *line == '"' || *line == '\'' ? strchr(line + 1, *line) : NULL;
    const char *separators = detect_separators(quote ? quote : line);
    row->name = line + (quote != NULL);
    row->name_length = quote ? (size_t)(quote - row->name) : strcspn(line, separators);
    if (!parse_token(row->name, row->name_length, &row->class_number))
        row->class_number = NAN;
    char *name_end = row->name + row->name_length + (quote != NULL),
         *next = name_end + strspn(name_end, separators);
    double value;
    const bool has_text_name =
        isnan(row->class_number) ||
        (!parse_token(next, strcspn(next, separators), &value) && strcspn(next, "0123456789.+-") > 0);
    return parse_numbers(row, name_end, separators, !quote && has_text_name, error);
}

bool be_parse_text_row(be_text_row *row, char **rest, boxeval_error *error) {
    row->difficult = false;
    char *next = parse_canonical_row(row, *rest);
    if (BE_LIKELY(next)) {
        *rest = next;
        return true;
    }
    return parse_general_row(row, be_trim(be_split_line(rest)), error);
}

void be_text_row_free(be_text_row *row) {
    free(row->numbers);
    *row = (be_text_row){};
}
