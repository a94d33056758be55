#include "formats/text/dota_row.h"

#include <math.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/source.h"

#define WHITESPACE " \t\v\f"

constexpr size_t COORDINATE_COUNT = 8;

static bool is_header(const char *line) {
    static const char *const keys[] = {"imagesource", "gsd", "acquisition dates"};
    for (size_t i = 0; i < BE_COUNT(keys); i++)
        if (be_ncasecmp(line, keys[i], strlen(keys[i])) == 0 && line[strlen(keys[i])] == ':')
            return true;
    return false;
}

/* Commas also separate here, so that the reader can reject them with a specific message. */
bool be_starts_with_dota_row(const char *text) {
    if (is_header(text))
        return true;
    for (size_t i = 0; i <= COORDINATE_COUNT; i++) {
        const size_t length = strcspn(text, WHITESPACE ",\r\n");
        double value;
        if (i == COORDINATE_COUNT)
            return length && !be_parse_double(text, length, &value) &&
                   be_ncasecmp(text, "nan", length) != 0 && be_ncasecmp(text, "difficult", length + 1) != 0 &&
                   *text != '#';
        if (!be_parse_double(text, length, &value))
            break;
        text += length + strspn(text + length, WHITESPACE ",");
    }
    return false;
}

/* Moves `*cursor` to the next token, and returns its length. */
static size_t find_token(char **cursor) {
    *cursor += strspn(*cursor, WHITESPACE);
    return strcspn(*cursor, WHITESPACE);
}

static bool parse_coordinates(be_text_row *row, char **cursor, boxeval_error *error) {
    if (!BE_RESERVE(row->numbers, row->capacity, COORDINATE_COUNT))
        return be_fail_memory(error);
    for (row->count = 0; row->count < COORDINATE_COUNT; row->count++) {
        const size_t length = find_token(cursor);
        if (memchr(*cursor, ',', length))
            return be_fail(error, "the row has commas, where DOTA separates values by spaces; replace them");
        if (!be_parse_double(*cursor, length, &row->numbers[row->count]))
            return be_fail(
                error,
                "value %zu is \"%.*s\", where a DOTA row has 8 finite coordinates and then a class; "
                "fix or remove the row",
                row->count + 1, (int)BE_MIN(length, 60), *cursor);
        *cursor += length;
    }
    return true;
}

bool be_parse_dota_row(be_text_row *row, char **rest, boxeval_error *error) {
    char *cursor = be_trim(be_split_line(rest));
    row->name = NULL;
    if (!*cursor || *cursor == '#' || is_header(cursor))
        return true;
    if (!parse_coordinates(row, &cursor, error))
        return false;
    row->name_length = find_token(&cursor);
    row->name = cursor;
    if (!row->name_length)
        return be_fail(error, "no class follows the 8 coordinates; fix or remove the row");
    cursor += row->name_length;
    double flag = 0;
    if (find_token(&cursor) && !be_parse_double(cursor, strlen(cursor), &flag))
        return be_fail(error,
                       "\"%.60s\" is not a class and a difficult flag; write - for a space in a class name",
                       row->name);
    row->difficult = flag != 0;
    return true;
}
