#include "formats/xml/tokens.h"

#include "base/ascii.h"
#include "base/memory.h"
#include "base/unicode.h"

#define IS_LETTER(byte) (((byte) | 0x20) >= 'a' && ((byte) | 0x20) <= 'z')
#define IS_NAME_START(byte) (IS_LETTER(byte) || (byte) == '_' || (byte) == ':')
#define IS_NAME(byte)                                                                                        \
    (IS_NAME_START(byte) || ((byte) >= '0' && (byte) <= '9') || (byte) == '-' || (byte) == '.')
#define IS_SPACE(byte) ((byte) == ' ' || (byte) == '\t' || (byte) == '\n' || (byte) == '\r')
#define CLASSIFY(byte)                                                                                       \
    (IS_SPACE(byte) * BE_XML_SPACE | IS_NAME_START(byte) * BE_XML_NAME_START | IS_NAME(byte) * BE_XML_NAME)
#define CLASSIFY_4(byte) CLASSIFY(byte), CLASSIFY((byte) + 1), CLASSIFY((byte) + 2), CLASSIFY((byte) + 3)
#define CLASSIFY_16(byte)                                                                                    \
    CLASSIFY_4(byte), CLASSIFY_4((byte) + 4), CLASSIFY_4((byte) + 8), CLASSIFY_4((byte) + 12)

/* Bytes outside ASCII have no class. */
const uint8_t be_xml_byte_classes[256] = {CLASSIFY_16(0),  CLASSIFY_16(16), CLASSIFY_16(32),
                                          CLASSIFY_16(48), CLASSIFY_16(64), CLASSIFY_16(80),
                                          CLASSIFY_16(96), CLASSIFY_16(112)};

static char *decode_entity(char *cursor, char *decoded) {
    static const struct {
        const char *reference;
        char character;
    } entities[] = {{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&quot;", '"'}, {"&apos;", '\''}};
    for (size_t i = 0; i < BE_COUNT(entities); i++) {
        const size_t length = strlen(entities[i].reference);
        if (strncmp(cursor, entities[i].reference, length) == 0) {
            *decoded = entities[i].character;
            return cursor + length;
        }
    }
    return NULL;
}

/* The length of a run of non-ASCII characters; 0 if it is not UTF-8, or has U+FFFE or U+FFFF. */
static size_t measure_non_ascii(const char *text) {
    size_t length = 0;
    for (; text[length] & 0x80; length++)
        if (memcmp(text + length, "\xef\xbf", 2) == 0 && (unsigned char)text[length + 2] >= 0xbe)
            return 0;
    return be_is_utf8(text, length) ? length : 0;
}

char *be_decode_xml_characters(char *cursor, char delimiter, char **decoded_end) {
    const bool is_attribute = delimiter != '<';
    char *output = cursor;
    while (cursor && *cursor != delimiter) {
        const char byte = *cursor;
        if (byte == '&') {
            cursor = decode_entity(cursor, output++);
        } else if (byte & 0x80) {
            const size_t length = measure_non_ascii(cursor);
            memmove(output, cursor, length);
            output += length;
            cursor = length ? cursor + length : NULL;
        } else if (be_is_xml_space(byte)) {
            cursor += byte == '\r' && cursor[1] == '\n' ? 2 : 1;
            *output++ = (char)(is_attribute ? ' ' : byte == '\r' ? '\n' : byte);
        } else if (byte < ' ' || byte == '<' || (byte == ']' && memcmp(cursor, "]]>", 3) == 0)) {
            return NULL;
        } else {
            *output++ = *cursor++;
        }
    }
    *decoded_end = output;
    return cursor;
}

static bool is_repeated(const char **attributes, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(attributes[2 * i], name) == 0)
            return true;
    return false;
}

char *be_scan_xml_attributes(char *cursor, const char *attributes[2 * BE_MAX_SCANNED_ATTRIBUTES + 1]) {
    uint64_t name_hashes = 0; /* one bit for each name, so that few need is_repeated */
    size_t count = 0;
    for (; be_is_xml_space(*cursor); count++) {
        char *name = cursor = be_skip_xml_space(cursor + 1), *name_end = be_scan_xml_name(name), *value_end;
        if (!name_end)
            break;
        cursor = be_skip_xml_space(name_end);
        if (*cursor != '=' || count == BE_MAX_SCANNED_ATTRIBUTES)
            return NULL;
        char *quote = be_skip_xml_space(cursor + 1);
        if ((*quote != '"' && *quote != '\'') ||
            !(cursor = be_scan_xml_characters(quote + 1, *quote, &value_end)))
            return NULL;
        cursor++;
        *name_end = *value_end = '\0';
        const uint64_t hash_bit = UINT64_C(1) << ((name[0] + 7 * name_end[-1]) & 63);
        if (name_hashes & hash_bit && is_repeated(attributes, count, name))
            return NULL;
        name_hashes |= hash_bit;
        attributes[2 * count] = name;
        attributes[2 * count + 1] = quote + 1;
    }
    attributes[2 * count] = NULL;
    return cursor;
}

static bool has_name(const char **pair, const char *name) {
    return *pair && strcmp(*pair, name) == 0;
}

char *be_skip_xml_declaration(char *cursor) {
    cursor = be_skip_xml_space(cursor);
    if (strncmp(cursor, "<?xml", strlen("<?xml")) != 0)
        return cursor;
    const char *attributes[2 * BE_MAX_SCANNED_ATTRIBUTES + 1], **pair = attributes + 2;
    cursor = be_scan_xml_attributes(cursor + strlen("<?xml"), attributes);
    if (!cursor || !has_name(attributes, "version") || strcmp(attributes[1], "1.0") != 0)
        return NULL;
    if (has_name(pair, "encoding") && be_casecmp(pair[1], "utf-8") == 0)
        pair += 2;
    if (has_name(pair, "standalone") && (strcmp(pair[1], "yes") == 0 || strcmp(pair[1], "no") == 0))
        pair += 2;
    return !*pair && strncmp(cursor, "?>", 2) == 0 ? cursor + 2 : NULL;
}
