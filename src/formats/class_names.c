#include "formats/class_names.h"

#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/unicode.h"
#include "formats/reader.h"

static bool read_lines(const be_window *text, const char *path, be_arena *arena, be_class_list *classes,
                       boxeval_error *error) {
    if (!be_is_utf8(text->bytes, text->length) || strlen(text->bytes) != text->length)
        return be_fail(error, "%s: not UTF-8 text; save the class names as UTF-8, one per line", path);
    classes->names = be_arena_alloc(arena, BE_MIN(text->length, BE_MAX_CLASSES), sizeof *classes->names);
    if (!classes->names)
        return be_fail_memory(error);
    char *rest = text->bytes;
    for (size_t line_number = 1; *rest; line_number++) {
        const char *name = be_trim(be_split_line(&rest));
        if (!*name)
            continue;
        if (classes->count == BE_MAX_CLASSES || strlen(name) > BE_MAX_NAME_BYTES)
            return be_fail(error,
                           "%s:%zu: over the limit of %d names of %d bytes; give a list of class names", path,
                           line_number, BE_MAX_CLASSES, BE_MAX_NAME_BYTES);
        classes->names[classes->count++] = be_arena_copy_string(arena, name, strlen(name));
    }
    return !arena->failed || be_fail_memory(error);
}

bool be_read_class_names(const char *path, const be_stream *streams, be_arena *arena, const char ***names,
                         size_t *count, boxeval_error *error) {
    be_source source;
    if (!be_open_cached(&source, streams, path, error))
        return false;
    be_window text = {};
    be_yolo_config config = {};
    bool ok = be_window_load(&text, &source, 0, SIZE_MAX, error);
    if (ok && (be_is_yaml_path(path) || be_looks_like_data_yaml(text.bytes)))
        ok = be_read_data_yaml(&source, arena, &config, error);
    else if (ok)
        ok = read_lines(&text, source.name, arena, &config.classes, error);
    be_window_free(&text);
    be_source_close(&source);
    *names = config.classes.names;
    *count = config.classes.count;
    return ok &&
           ((*names && *count) ||
            be_fail(error, "%s: no class names; list one per line, or under `names` in a data.yaml", path));
}

bool be_declare_classes(be_dataset *dataset, const be_class_list *classes, boxeval_error *error) {
    for (size_t i = 0; i < classes->count; i++) {
        const uint32_t index = be_add_numbered_class(dataset, i, error);
        if (index == BE_NONE)
            return false;
        const char *name = classes->names ? classes->names[i] : NULL;
        if (name &&
            !(dataset->classes[index].name = be_dataset_copy_name(dataset, name, strlen(name), error)))
            return false;
    }
    dataset->classes_declared |= classes->count && dataset->instances.is_ground_truth;
    return true;
}
