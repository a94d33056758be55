#include "analysis/gate/rules_file.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "formats/json/document.h"

typedef struct key_reader {
    be_option_callback *callback;
    void *context;
    char option[64];
} key_reader;

static bool emit_value(const key_reader *reader, const char *key, const cJSON *value, boxeval_error *error) {
    be_string_buffer text = {};
    if (key)
        be_string_appendf(&text, "%s=", key);
    if (cJSON_IsString(value))
        be_string_append(&text, value->valuestring);
    else if (cJSON_IsBool(value))
        be_string_append(&text, cJSON_IsTrue(value) ? "true" : "false");
    else if (cJSON_IsNumber(value) && isfinite(value->valuedouble))
        be_string_append(&text, be_format_double(value->valuedouble).text);
    else {
        be_string_free(&text);
        return be_fail_usage(error,
                             "\"%.80s\" has no usable value; write rules as in {\"min\": {\"mAP50\": 0.6, "
                             "\"person:recall\": 0.9}}",
                             key ? key : reader->option);
    }
    const bool ok = text.failed
                        ? be_fail_memory(error)
                        : reader->callback(reader->context, reader->option, be_string_get(&text), error);
    be_string_free(&text);
    return ok;
}

/* A list or an object repeats the option. */
static bool read_key(key_reader *reader, const cJSON *value, boxeval_error *error) {
    be_format(reader->option, sizeof reader->option, "%s", value->string);
    for (char *underscore = reader->option; (underscore = strchr(underscore, '_'));)
        *underscore = '-';
    if (!cJSON_IsArray(value) && !cJSON_IsObject(value))
        return emit_value(reader, NULL, value, error);
    for (const cJSON *item = value->child; item; item = item->next)
        if (!emit_value(reader, item->string, item, error))
            return false;
    return value->child ||
           be_fail_usage(error, "\"%.80s\" is empty; give it a rule or remove it", value->string);
}

bool be_read_rules_file(const be_source *source, be_option_callback *callback, void *context,
                        boxeval_error *error) {
    cJSON *root = be_json_read_document(source, "a rules file such as {\"min\": {\"mAP50\": 0.6}}", error);
    key_reader reader = {.callback = callback, .context = context};
    bool ok = root != NULL;
    for (const cJSON *value = root ? root->child : NULL; ok && value; value = value->next)
        ok = read_key(&reader, value, error) || be_fail_at(error, "%s", source->name);
    cJSON_Delete(root);
    return ok;
}
