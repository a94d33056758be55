/* Decoding with code pages. */
#include <limits.h>
#include <string.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "base/string_buffer.h"
#include "base/windows/win32.h"

constexpr UINT UTF16_CODE_PAGE = 1200; /* which MultiByteToWideChar does not accept */
constexpr int MAX_CHARACTER_BYTES = 4;

/* Returns 0 for an unknown encoding. */
static UINT find_code_page(const char *encoding) {
    /* Without punctuation. A numbered name adds its number to the code page. */
    static const struct {
        const char *name;
        UINT code_page;
        bool is_numbered;
    } names[] = {
        {"utf8", CP_UTF8, false},   {"utf16", UTF16_CODE_PAGE, false},
        {"ascii", 20127, false},    {"gbk", 936, false},
        {"gb2312", 936, false},     {"euccn", 936, false},
        {"gb18030", 54936, false},  {"big5", 950, false},
        {"shiftjis", 932, false},   {"sjis", 932, false},
        {"windows31j", 932, false}, {"eucjp", 20932, false},
        {"euckr", 949, false},      {"uhc", 949, false},
        {"koi8r", 20866, false},    {"koi8u", 21866, false},
        {"tis620", 874, false},     {"macintosh", 10000, false},
        {"latin1", 28591, false},   {"latin2", 28592, false},
        {"latin9", 28605, false},   {"iso8859", 28590, true},
        {"windows", 0, true},       {"cp", 0, true},
        {"ibm", 0, true},           {"ms", 0, true},
    };
    char key[32] = "";
    for (size_t length = 0; *encoding && length < sizeof key - 1; encoding++)
        if (!strchr("-_", *encoding))
            key[length++] = *encoding;
    for (size_t i = 0; i < BE_COUNT(names); i++) {
        const size_t length = strlen(names[i].name);
        if (be_ncasecmp(key, names[i].name, length) != 0)
            continue;
        char *end = key + length;
        const UINT number = names[i].is_numbered ? strtoul(end, &end, 10) : 0;
        if (!*end && (number || !names[i].is_numbered))
            return names[i].code_page + number;
    }
    return 0;
}

static int widen_bytes(UINT code_page, const char *bytes, size_t size, wchar_t *wide, size_t capacity) {
    return MultiByteToWideChar(code_page, MB_ERR_INVALID_CHARS, bytes, (int)size, wide, (int)capacity);
}

static size_t find_invalid_bytes(UINT code_page, const char *bytes, size_t size) {
    size_t offset = 0;
    for (size_t length = 1; length <= MAX_CHARACTER_BYTES && offset + length <= size; length++)
        if (widen_bytes(code_page, bytes + offset, length, NULL, 0)) {
            offset += length;
            length = 0;
        }
    return offset;
}

/* Drops the byte-order mark. Returns the number of code units, or -1. */
static int widen_utf16(const unsigned char *bytes, size_t size, wchar_t *wide, size_t *invalid_offset) {
    const bool is_big_endian = size >= 2 && bytes[0] == 0xfe && bytes[1] == 0xff;
    int count = 0;
    for (*invalid_offset = 0; *invalid_offset + 2 <= size; *invalid_offset += 2) {
        const unsigned char *unit = bytes + *invalid_offset;
        wide[count] = (wchar_t)(unit[is_big_endian] | unit[!is_big_endian] << 8);
        if (IS_LOW_SURROGATE(wide[count]) != (count && IS_HIGH_SURROGATE(wide[count - 1])))
            return -1;
        count += *invalid_offset || wide[count] != 0xfeff;
    }
    return size % 2 || (count && IS_HIGH_SURROGATE(wide[count - 1])) ? -1 : count;
}

static bool append_wide_text(be_string_buffer *decoded, const wchar_t *wide, int count) {
    const int size = WideCharToMultiByte(CP_UTF8, 0, wide, count, NULL, 0, NULL, NULL);
    char *text = be_alloc((size_t)size, 1);
    if (text)
        be_string_append_bytes(decoded, text,
                               (size_t)WideCharToMultiByte(CP_UTF8, 0, wide, count, text, size, NULL, NULL));
    decoded->failed |= !text;
    free(text);
    return !decoded->failed;
}

bool be_os_decode_text(const char *encoding, const char *bytes, size_t size, be_string_buffer *decoded,
                       size_t *invalid_offset) {
    const UINT code_page = find_code_page(encoding);
    errno = EINVAL;
    if (code_page != UTF16_CODE_PAGE && (code_page <= CP_THREAD_ACP || !IsValidCodePage(code_page)))
        return false;
    wchar_t *wide = size <= INT_MAX / 3 ? be_alloc(size, sizeof *wide) : NULL;
    errno = ENOMEM;
    if (!wide)
        return false;
    int count = 0;
    if (code_page == UTF16_CODE_PAGE) {
        count = widen_utf16((const unsigned char *)bytes, size, wide, invalid_offset);
    } else if (size && !(count = widen_bytes(code_page, bytes, size, wide, size))) {
        *invalid_offset = find_invalid_bytes(code_page, bytes, size);
        count = -1;
    }
    const bool ok = count >= 0 && append_wide_text(decoded, wide, count);
    free(wide);
    errno = count < 0 ? EILSEQ : ENOMEM;
    return ok;
}
