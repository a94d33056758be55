#include "detect/column_names.h"

#include <string.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/string_buffer.h"

constexpr size_t MAX_WORD_BYTES = 32;

/* The next letter or digit of a name, in lower case; 0 at its end. */
static char read_letter(const char **name, char end) {
    while (**name && **name != end) {
        const char byte = *(*name)++, lower = (char)(byte | 0x20);
        if (lower >= 'a' && lower <= 'z')
            return lower;
        if (be_is_digit(byte) || (unsigned char)byte >= 0x80)
            return byte;
    }
    return 0;
}

static bool has_first_name(const char *text, const char *names) {
    for (bool has_letter = false;; has_letter = true) {
        const char letter = read_letter(&text, '\0');
        if (letter != read_letter(&names, '|'))
            return false;
        if (!letter)
            return has_letter;
    }
}

static const char *get_next_name(const char *names) {
    const char *bar = strchr(names, '|');
    return bar ? bar + 1 : NULL;
}

bool be_is_column_name(const char *name, const char *names) {
    for (; names; names = get_next_name(names))
        if (has_first_name(name, names))
            return true;
    return false;
}

static bool is_word_boundary(const char *cursor) {
    const bool is_upper = be_to_lower(*cursor) != (unsigned char)*cursor;
    return strchr(" _-./:()[]", *cursor) || (is_upper && cursor[-1] >= 'a' && cursor[-1] <= 'z');
}

bool be_has_column_word(const char *name, const char *words) {
    for (size_t length; *name; name += length) {
        for (length = 1; !is_word_boundary(name + length);)
            length++;
        char word[MAX_WORD_BYTES];
        be_format(word, sizeof word, "%.*s", (int)BE_MIN(length, sizeof word), name);
        if (be_is_column_name(word, words))
            return true;
    }
    return false;
}

size_t be_find_header_column(be_header header, const char *names) {
    for (; header.names && names; names = get_next_name(names))
        for (size_t column = 0; column < header.width; column++)
            if (has_first_name(header.names[column], names))
                return column;
    return BE_NO_COLUMN;
}
