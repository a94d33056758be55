#include "formats/yolo/darknet.h"

#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/number.h"
#include "detect/paths/roots.h"
#include "detect/splits.h"

bool be_looks_like_darknet_data(const char *text) {
    static const char *const keys[] = {"classes", "names", "train", "valid"};
    return be_has_key_line(text, keys, BE_COUNT(keys), '=');
}

typedef struct darknet_reader {
    be_arena *arena;
    be_yolo_config *config;
    int64_t class_count;
} darknet_reader;

static bool add_split(darknet_reader *reader, const char *name, const char *list, boxeval_error *error) {
    be_yolo_config *config = reader->config;
    size_t index = 0;
    while (index < config->split_count && config->splits[index].name != name)
        index++;
    config->split_count += index == config->split_count;
    const char **entries = be_arena_alloc(reader->arena, 1, sizeof *entries);
    if (!entries)
        return be_fail_memory(error);
    *entries = be_normalize_path(reader->arena, list);
    config->splits[index] = (be_split){name, entries, 1, true};
    return true;
}

static bool read_line(darknet_reader *reader, char *line, boxeval_error *error) {
    if (!*line || *line == '#' || *line == ';')
        return true;
    char *equals = strchr(line, '=');
    if (!equals || strlen(line) > BE_MAX_NAME_BYTES)
        return be_fail(error, "not a `key = value` line; fix or remove it");
    *equals = '\0';
    const char *key = be_trim(line), *value = be_trim(equals + 1);
    if (strcmp(key, "names") == 0 && !reader->config->names_path)
        reader->config->names_path = be_normalize_path(reader->arena, value);
    if (strcmp(key, "classes") == 0)
        return be_parse_integer(value, 1, BE_MAX_CLASSES, &reader->class_count) ||
               be_fail(error, "`classes` must be the number of classes, from 1 to the limit of %d",
                       BE_MAX_CLASSES);
    for (size_t i = 0; i < BE_SPLIT_COUNT; i++)
        if (be_is_requested_split(be_split_names[i], key) && *value)
            return add_split(reader, be_split_names[i], value, error);
    return true;
}

bool be_read_darknet_data(const be_source *source, be_arena *arena, be_yolo_config *config,
                          boxeval_error *error) {
    *config = (be_yolo_config){.splits = be_arena_alloc_zero(arena, BE_SPLIT_COUNT, sizeof *config->splits),
                               .is_darknet = true};
    darknet_reader reader = {arena, config, 0};
    be_window text = {};
    bool ok = (config->splits || be_fail_memory(error)) && be_window_load(&text, source, 0, SIZE_MAX, error);
    char *rest = text.bytes;
    for (size_t line = 1; ok && *rest; line++)
        ok = read_line(&reader, be_trim(be_split_line(&rest)), error) ||
             be_fail_at(error, "%s:%zu", source->name, line);
    be_window_free(&text);
    config->classes.count = (size_t)reader.class_count;
    return ok && (!arena->failed || be_fail_memory(error));
}
