/* Searches JSON text for the values of a key, in a small fraction of the time that parsing takes. */
#include <string.h>

#include "functions.h"

/* Also true for a Boolean, and for a fraction of zeros. */
static bool is_integer(const char *value, const char *end) {
    if (*value == 't' || *value == 'f')
        return true;
    const char *next = value + (*value == '-');
    while (next < end && *next >= '0' && *next <= '9')
        next++;
    if (next < end && *next == '.')
        do
            next++;
        while (next < end && *next == '0');
    return next < end && (*next == ',' || *next == '}' || (unsigned char)*next <= ' ');
}

/* `key` includes its quotes. */
static bool has_non_integer_member(const char *text, ptrdiff_t size, const char *key) {
    const ptrdiff_t key_length = (ptrdiff_t)strlen(key);
    ptrdiff_t anchor_offset = 0; /* of the highest byte: numbers and RLE strings have none above 'o' */
    for (ptrdiff_t i = 0; i < key_length; i++)
        anchor_offset = key[i] > key[anchor_offset] ? i : anchor_offset;
    for (ptrdiff_t start = 0; start < size - key_length; start++) {
        const char *anchor =
            memchr(text + start + anchor_offset, key[anchor_offset], (size_t)(size - key_length - start));
        if (!anchor)
            break;
        start = anchor - text - anchor_offset;
        if (memcmp(text + start, key, (size_t)key_length) != 0)
            continue;
        ptrdiff_t value = start + key_length;
        while (value < size && (text[value] == ':' || (unsigned char)text[value] <= ' '))
            value++;
        if (value < size && !is_integer(text + value, text + size))
            return true;
    }
    return false;
}

py_object *py_has_non_integer_member(py_object *, py_object *const *arguments, ptrdiff_t) {
    const char *key = py.PyBytes_AsString(arguments[1]);
    py_buffer text;
    if (!key || py.PyObject_GetBuffer(arguments[0], &text, 0))
        return NULL;
    const bool result = has_non_integer_member(text.data, text.size, key);
    py.PyBuffer_Release(&text);
    return py.PyBool_FromLong(result);
}
