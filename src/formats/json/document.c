#include "formats/json/document.h"

#include <errno.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/unicode.h"
#include "formats/json/reader.h"

/* cJSON gives no error details, so the scanner validates the syntax first. */
static bool check_syntax(const be_source *source, const char *description, boxeval_error *error) {
    const be_runtime runtime = {.threads = 1, .isa = BE_ISA_BASELINE};
    be_json_reader reader = {.source = source, .runtime = &runtime, .chunk_bytes = BE_JSON_CHUNK_BYTES};
    char first;
    const bool ok = be_json_peek(&reader, &first, error) &&
                    (first == '{' ||
                     be_fail(error, "%s: this is not %s: it %s", source->name, description,
                             first ? "has to be one JSON object, with no comment or other text before its {"
                                   : "is empty")) &&
                    (source->size <= BE_MAX_DOCUMENT_BYTES ||
                     be_fail(error, "%s: this is not %s: it is over %u MiB, which is the limit", source->name,
                             description, BE_MAX_DOCUMENT_BYTES >> 20)) &&
                    be_json_skip_value(&reader, error) && be_json_read_end(&reader, error);
    be_window_free(&reader.window);
    return ok;
}

typedef struct key_list {
    const char **keys;
    size_t capacity;
} key_list;

static int compare_keys(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool check_unique_keys(const cJSON *object, key_list *list, boxeval_error *error) {
    size_t count = 0;
    for (const cJSON *member = object->child; member; member = member->next) {
        if (!BE_RESERVE(list->keys, list->capacity, count + 1))
            return be_fail_memory(error);
        list->keys[count++] = member->string;
    }
    if (count > 1)
        qsort((void *)list->keys, count, sizeof *list->keys, compare_keys);
    for (size_t i = 1; i < count; i++)
        if (strcmp(list->keys[i - 1], list->keys[i]) == 0)
            return be_fail(error, "the key \"%.80s\" appears twice in one object; keep one", list->keys[i]);
    return true;
}

/* cJSON copies any bytes into a string. `text` may be NULL. */
static bool check_encoding(const char *text, boxeval_error *error) {
    return !text || be_is_utf8(text, strlen(text)) ||
           be_fail(error, "\"%.80s\" is not UTF-8 text; save the file as UTF-8", text);
}

static bool check_recursively(const cJSON *value, key_list *list, boxeval_error *error) {
    if (!check_encoding(value->string, error) || !check_encoding(cJSON_GetStringValue(value), error) ||
        (cJSON_IsObject(value) && !check_unique_keys(value, list, error)))
        return false;
    for (const cJSON *child = value->child; child; child = child->next)
        if (!check_recursively(child, list, error))
            return false;
    return true;
}

cJSON *be_parse_json(const be_source *source, const be_window *text, const char *error_message,
                     boxeval_error *error) {
    const char *end = text->bytes;
    errno = 0; /* the only sign that cJSON ran out of memory */
    cJSON *root = cJSON_ParseWithOpts(text->bytes, &end, true);
    if (root)
        return root;
    if (errno == ENOMEM) {
        (void)be_fail_memory(error);
    } else {
        (void)be_fail(error, "%s", error_message);
        (void)be_source_fail_at(source, (size_t)(end - text->bytes), error);
    }
    return NULL;
}

static cJSON *parse_source(const be_source *source, boxeval_error *error) {
    static const char error_message[] =
        "JSON has no such value; write a plain number, as in 0.5, or text in quotes";
    be_window text = {};
    cJSON *root = be_window_load(&text, source, 0, SIZE_MAX, error)
                      ? be_parse_json(source, &text, error_message, error)
                      : NULL;
    be_window_free(&text);
    return root;
}

cJSON *be_json_read_document(const be_source *source, const char *description, boxeval_error *error) {
    cJSON *root = check_syntax(source, description, error) ? parse_source(source, error) : NULL;
    key_list list = {};
    if (root && !check_recursively(root, &list, error)) {
        be_error_prefix(error, "%s", source->name);
        cJSON_Delete(root);
        root = NULL;
    }
    free((void *)list.keys);
    return root;
}
