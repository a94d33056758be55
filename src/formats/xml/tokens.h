/* The scanner's lexical rules, over padded text (see base/bytes.h) that is decoded in place. A function that
 * returns a pointer gives the end of its token, or NULL if that is truncated, malformed or outside the
 * subset.
 */
#ifndef BE_FORMATS_XML_TOKENS_H
#define BE_FORMATS_XML_TOKENS_H

#include "base/simd.h"

constexpr size_t BE_MAX_SCANNED_ATTRIBUTES = 32;

enum : uint8_t {
    BE_XML_SPACE = 1,
    BE_XML_NAME_START = 2,
    BE_XML_NAME = 4,
};
extern const uint8_t be_xml_byte_classes[256];

BE_INLINE bool be_is_xml_space(char byte) {
    return be_xml_byte_classes[(unsigned char)byte] & BE_XML_SPACE;
}

BE_INLINE bool be_is_xml_name_byte(char byte) {
    return be_xml_byte_classes[(unsigned char)byte] & BE_XML_NAME;
}

BE_INLINE char *be_skip_xml_space(char *cursor) {
    while (be_is_xml_space(*cursor))
        cursor++;
    return cursor;
}

/* An ASCII name. */
BE_INLINE char *be_scan_xml_name(char *cursor) {
    if (!(be_xml_byte_classes[(unsigned char)*cursor] & BE_XML_NAME_START))
        return NULL;
    while (be_is_xml_name_byte(*++cursor)) {
    }
    return cursor;
}

/* The general case of be_scan_xml_characters. */
char *be_decode_xml_characters(char *cursor, char delimiter, char **decoded_end);

/* Returns the position of `delimiter`, which is '<' after text, or a quote after an attribute's value. The
 * decoded characters run from `cursor` to `*decoded_end`. */
BE_INLINE char *be_scan_xml_characters(char *cursor, char delimiter, char **decoded_end) {
    uint64_t special; /* the bytes that need decoding or a check; those outside ASCII are negative */
    for (;; cursor += BE_VECTOR_BYTES) {
        const be_bytes bytes = be_load_bytes(cursor);
        if ((special = be_pack_byte_mask((bytes < ' ') | (bytes == '<') | (bytes == '&') | (bytes == ']') |
                                         (bytes == '"') | (bytes == '\''))))
            break;
    }
    cursor += __builtin_ctzll(special);
    return *cursor == delimiter ? *decoded_end = cursor
                                : be_decode_xml_characters(cursor, delimiter, decoded_end);
}

/* Everything between an element's name and the '>', '/' or '?' that follows. Fills `attributes` as
 * be_xml_reader describes. */
char *be_scan_xml_attributes(char *cursor, const char *attributes[2 * BE_MAX_SCANNED_ATTRIBUTES + 1]);
/* Leading whitespace, and a declaration if there is one. It must be of XML 1.0 in UTF-8. */
char *be_skip_xml_declaration(char *cursor);

#endif
