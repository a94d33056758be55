/* The result.json of `darknet detector test -out`. */
#include <math.h>

#include "formats/records/fields.h"
#include "formats/records/record_formats.h"

enum {
    BOX,
    COORDINATES = 4,
    CLASS_ID,
    NAME,
    SCORE
};
static const be_json_schema schema = {{{"center_x", 1},
                                       {"center_y", 1},
                                       {"width", 1},
                                       {"height", 1},
                                       {"relative_coordinates", BE_JSON_INLINE_OBJECT},
                                       {"class_id", 1},
                                       {"name", 0},
                                       {"confidence", 1}}};

static bool read_box(be_record_reader *reader, const be_json_record *record) {
    be_box box;
    double score, number;
    if (!be_json_get_number(record, CLASS_ID, &number))
        number = NAN;
    return be_get_box_fields(reader, &schema, record, BOX, &box) &&
           be_get_score(reader, &schema, record, SCORE, &score) &&
           be_add_record_row(
               reader, be_get_numbered_class(reader, "class_id", number, be_json_get_field(record, NAME)),
               box, score, 0);
}

/* Whether the text after a backslash is an escape that a JSON library writes in a file name. */
static bool is_file_name_escape(const char *text) {
    return *text == 'u' ? strspn(text + 1, "0123456789abcdefABCDEF") >= 4 : *text && strchr("\\/\"", *text);
}

/* Darknet does not escape the backslashes of a Windows path, so `data\new.jpg` contains no line feed. Returns
 * the length of such a string at `quote`, without its quotes, or 0 for any other. */
static size_t measure_unescaped_path(const char *quote) {
    for (const char *cursor = quote + 1; *(cursor += strcspn(cursor, "\\\"")) == '\\'; cursor += 2)
        if (!is_file_name_escape(cursor + 1)) {
            cursor += strcspn(cursor, "\"\n");
            return *cursor == '"' ? (size_t)(cursor - quote) - 1 : 0;
        }
    return 0;
}

static bool read_member(be_record_reader *reader, const char *key, char first) {
    if (first != '"' || strcmp(key, "filename") != 0)
        return be_read_other_member(reader, key);
    constexpr size_t max_string_bytes = BE_MAX_NAME_BYTES + 2;
    be_json_reader *json = &reader->json;
    const size_t window_end = json->window.offset + json->window.length;
    if (window_end < BE_MIN(json->offset + max_string_bytes, json->source->size) &&
        !be_window_load(&json->window, json->source, json->offset, json->chunk_bytes, reader->error))
        return false;
    const char *quote = json->window.bytes + (json->offset - json->window.offset);
    const size_t length = measure_unescaped_path(quote);
    if (!length)
        return be_read_other_member(reader, key);
    reader->record.name.length = 0;
    be_string_append_bytes(&reader->record.name, quote + 1, length);
    json->offset += length + 2;
    return true;
}

const be_record_format be_darknet_format = {
    .name = "darknet",
    .title = "Darknet's result.json",
    .signature = "frame_id&objects|objects/relative_coordinates",
    .name_keys = "filename",
    .prediction_keys = "objects",
    .layout = BE_LAYOUT_CXCYWHN,
    .class_id_kind = BE_CLASS_ID_INDEX,
    .schema = &schema,
    .read_box = read_box,
    .read_member = read_member,
};
