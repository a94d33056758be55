#include "report/writers/json.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/string_reserve.h"
#include "base/unicode.h"

constexpr int FORMATTED_MARKER = 1; /* in the otherwise unused `valueint` of a raw item */

static cJSON *add_item(be_json *json, cJSON *parent, const char *key, cJSON *item) {
    if (parent && item &&
        (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item)))
        return item;
    cJSON_Delete(item);
    json->failed = true;
    return NULL;
}

be_json be_json_start(const char *format, int version) {
    be_json json = {.root = cJSON_CreateObject()};
    be_json_add_string(&json, json.root, "format", format);
    be_json_add_number(&json, json.root, "version", version);
    return json;
}

static void append_quoted(be_string_buffer *text, const char *string) {
    static const char escapes[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    be_string_append_char(text, '"');
    for (;; string++) {
        const char *start = string;
        while ((unsigned char)*string >= ' ' && *string != '"' && *string != '\\')
            string++;
        be_string_append_bytes(text, start, (size_t)(string - start));
        const unsigned char byte = (unsigned char)*string;
        if (!byte)
            break;
        if (escapes[byte])
            be_string_append_bytes(text, (const char[]){'\\', escapes[byte]}, 2);
        else
            be_string_appendf(text, "\\u%04x", byte);
    }
    be_string_append_char(text, '"');
}

/* Appends `length` bytes, a newline and `depth` tabs. */
static void append_line(be_string_buffer *text, const char *bytes, size_t length, size_t depth) {
    char *cursor = be_string_reserve(text, length + 1 + depth);
    if (!cursor)
        return;
    memcpy(cursor, bytes, length);
    cursor[length] = '\n';
    memset(cursor + length + 1, '\t', depth);
    be_string_commit(text, cursor + length + 1 + depth);
}

/* Has the layout of cJSON_Print, which cannot indent the text of be_json_add_formatted. */
static void append_item(be_string_buffer *text, const cJSON *item, size_t depth) {
    if (item->type == cJSON_Raw) {
        const char *line = item->valuestring;
        for (const char *end; item->valueint == FORMATTED_MARKER && (end = strchr(line, '\n'));
             line = end + 1)
            append_line(text, line, (size_t)(end - line), depth);
        be_string_append(text, line);
    } else if (item->type == cJSON_String) {
        append_quoted(text, item->valuestring);
    } else if (item->type == cJSON_Array) {
        be_string_append_char(text, '[');
        for (const cJSON *child = item->child; child; child = child->next) {
            append_item(text, child, depth + 1);
            be_string_append(text, child->next ? ", " : "");
        }
        be_string_append_char(text, ']');
    } else if (item->type == cJSON_Object) {
        be_string_append_char(text, '{');
        for (const cJSON *child = item->child; child; child = child->next) {
            append_line(text, ",", child != item->child, depth + 1);
            append_quoted(text, child->string);
            be_string_append_bytes(text, ":\t", 2);
            append_item(text, child, depth + 1);
        }
        append_line(text, "", 0, depth);
        be_string_append_char(text, '}');
    } else {
        be_string_append(text, item->type == cJSON_NULL   ? "null"
                               : item->type == cJSON_True ? "true"
                                                          : "false");
    }
}

char *be_json_finish(be_json *json, boxeval_error *error) {
    be_string_buffer text = {.failed = json->failed};
    if (!json->failed)
        append_item(&text, json->root, 0);
    be_string_append_char(&text, '\n');
    cJSON_Delete(json->root);
    json->root = NULL;
    return be_string_release(&text, error);
}

cJSON *be_json_add_object(be_json *json, cJSON *parent, const char *key) {
    return add_item(json, parent, key, cJSON_CreateObject());
}

cJSON *be_json_add_array(be_json *json, cJSON *parent, const char *key) {
    return add_item(json, parent, key, cJSON_CreateArray());
}

void be_json_add_number(be_json *json, cJSON *parent, const char *key, double value) {
    /* cJSON's own printer loses the last bit of some doubles. */
    add_item(json, parent, key,
             isfinite(value) ? cJSON_CreateRaw(be_format_double(value).text) : cJSON_CreateNull());
}

void be_json_add_string(be_json *json, cJSON *parent, const char *key, const char *value) {
    cJSON *item = add_item(json, parent, key, value ? cJSON_CreateString(value) : cJSON_CreateNull());
    if (item && value && !be_is_utf8(value, strlen(value)))
        be_make_printable(item->valuestring);
}

void be_json_add_bool(be_json *json, cJSON *parent, const char *key, bool value) {
    add_item(json, parent, key, cJSON_CreateBool(value));
}

void be_json_add_raw(be_json *json, cJSON *parent, const char *key, const char *text) {
    add_item(json, parent, key, cJSON_CreateRaw(text));
}

void be_json_add_formatted(be_json *json, cJSON *parent, const char *key, be_string_buffer *text) {
    cJSON *item = add_item(json, parent, key, text->failed ? NULL : cJSON_CreateRaw(be_string_get(text)));
    if (item)
        item->valueint = FORMATTED_MARKER;
    be_string_free(text);
}

void be_json_serialize_element(be_json *json, cJSON *array, cJSON *element) {
    if (!element)
        return;
    be_string_buffer text = {};
    append_item(&text, element, 0);
    cJSON_Delete(cJSON_DetachItemViaPointer(array, element));
    be_json_add_formatted(json, array, NULL, &text);
}

static bool is_json_integer(const char *text) {
    text += *text == '-';
    const size_t digits = strspn(text, "0123456789");
    return digits && !text[digits] && (*text != '0' || digits == 1);
}

void be_json_add_id(be_json *json, cJSON *parent, const char *key, const char *id, bool is_text) {
    if (id && !is_text && is_json_integer(id))
        add_item(json, parent, key, cJSON_CreateRaw(id));
    else
        be_json_add_string(json, parent, key, id);
}

void be_string_append_json_id(be_string_buffer *text, const char *id, bool is_text) {
    if (!is_text && is_json_integer(id))
        be_string_append(text, id);
    else
        append_quoted(text, id);
}

void be_string_append_json_label(be_string_buffer *text, const char *label, bool is_text) {
    const size_t length = strlen(label);
    if (be_is_utf8(label, length)) {
        be_string_append_json_id(text, label, is_text);
        return;
    }
    be_string_buffer copy = {};
    be_string_append_bytes(&copy, label, length);
    text->failed |= copy.failed;
    if (!copy.failed) {
        be_make_printable(copy.bytes);
        be_string_append_json_id(text, copy.bytes, true);
    }
    be_string_free(&copy);
}
