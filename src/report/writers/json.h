/* Building a JSON document whose numbers round-trip to the same doubles. */
#ifndef BE_REPORT_WRITERS_JSON_H
#define BE_REPORT_WRITERS_JSON_H

#include <cJSON.h>

#include "base/string_buffer.h"

/* After a failed allocation the calls do nothing, so only be_json_finish needs a check. */
typedef struct be_json {
    cJSON *root;
    bool failed;
} be_json;

/* An object with its "format" and "version". */
be_json be_json_start(const char *format, int version);
/* Frees the document, and returns its text for the caller to free. NULL after an error. */
char *be_json_finish(be_json *json, boxeval_error *error);

/* Each adds to an object, or with a NULL key to an array. */
cJSON *be_json_add_object(be_json *json, cJSON *parent, const char *key);
cJSON *be_json_add_array(be_json *json, cJSON *parent, const char *key);
void be_json_add_number(be_json *json, cJSON *parent, const char *key, double value); /* null unless finite */
void be_json_add_string(be_json *json, cJSON *parent, const char *key, const char *value); /* null for NULL */
void be_json_add_bool(be_json *json, cJSON *parent, const char *key, bool value);
void be_json_add_raw(be_json *json, cJSON *parent, const char *key, const char *text); /* serialized JSON */
/* Adds serialized JSON that is indented as the root would be, and frees `text`. */
void be_json_add_formatted(be_json *json, cJSON *parent, const char *key, be_string_buffer *text);
/* Replaces the last `element` of `array` with its text, which takes a fraction of the memory of its nodes. */
void be_json_serialize_element(be_json *json, cJSON *array, cJSON *element);
/* An image's or a class's id: a JSON number, of any length, if `id` is an integer and `is_text` is false. */
void be_json_add_id(be_json *json, cJSON *parent, const char *key, const char *id, bool is_text);
/* The same id, or with `is_text` any string, for a document that is too large to build as a tree. */
void be_string_append_json_id(be_string_buffer *text, const char *id, bool is_text);
/* The same, with invalid UTF-8 replaced as by be_json_add_string. */
void be_string_append_json_label(be_string_buffer *text, const char *label, bool is_text);

#endif
