/* A JSON file that is parsed in memory, such as a saved report or a gate's rules. */
#ifndef BE_FORMATS_JSON_DOCUMENT_H
#define BE_FORMATS_JSON_DOCUMENT_H

#include <cJSON.h>
#include <math.h>

#include "base/source.h"

/* Parses one object and rejects invalid UTF-8 and duplicate keys at any depth. `description` completes the
 * message "this is not ...". Free the result with cJSON_Delete; returns NULL on error. */
cJSON *be_json_read_document(const be_source *source, const char *description, boxeval_error *error);

/* Parses any JSON value from `text`, the full content of `source`. Fails with `error_message` on invalid
 * JSON. */
cJSON *be_parse_json(const be_source *source, const be_window *text, const char *error_message,
                     boxeval_error *error);

/* Returns NULL unless `object` is an object that contains `key`. */
static inline const cJSON *be_json_get_member(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/* Returns NaN unless member `key` is a finite number. */
static inline double be_json_get_number_member(const cJSON *object, const char *key) {
    const double value = cJSON_GetNumberValue(be_json_get_member(object, key));
    return isfinite(value) ? value : NAN;
}

/* Returns NULL unless member `key` is a string. */
static inline const char *be_json_get_string_member(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(be_json_get_member(object, key));
}

#endif
