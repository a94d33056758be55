#include "formats/text/dota.h"

#include "base/error.h"
#include "base/path.h"
#include "formats/text/dota_row.h"
#include "formats/text/files.h"
#include "formats/text/label_files.h"

/* A README or a list of classes may come first. */
constexpr size_t MAX_PROBED_FILES = 2;

static const char *make_label_path(be_arena *arena, const char *list, const char *name, size_t length) {
    return be_make_path(arena, "%s/labelTxt/%.*s.txt", be_get_parent_path(arena, list), (int)length, name);
}

static bool detect_image_list(const be_input *input, bool *is_list, boxeval_error *error) {
    be_arena arena = {};
    *is_list =
        be_path_is_file(make_label_path(&arena, input->path, input->head, strcspn(input->head, " \t\r\n")));
    const bool ok = !arena.failed || be_fail_memory(error);
    be_arena_free(&arena);
    return ok;
}

/* A file with invalid content is reported later by a reader, if it is a label file. */
static bool detect_dota_files(const be_listing *files, bool *is_dota, boxeval_error *error) {
    be_window text = {};
    bool ok = true;
    for (size_t i = 0, probed_count = 0;
         ok && !*is_dota && i < files->count && probed_count < MAX_PROBED_FILES; i++) {
        if (!be_has_content_extension(files->paths[i], ".txt"))
            continue;
        const bool is_loaded = be_load_small_file(&text, files->paths[i], error);
        const char *head = is_loaded ? text.bytes + strspn(text.bytes, " \t\r\n") : "";
        ok = is_loaded || be_is_rejection(error);
        probed_count += *head != '\0';
        *is_dota = be_starts_with_dota_row(head);
    }
    be_window_free(&text);
    return ok;
}

bool be_detect_dota(const be_input *input, bool *is_dota, boxeval_error *error) {
    *is_dota = be_starts_with_dota_row(input->head);
    return *is_dota || (input->source ? detect_image_list(input, is_dota, error)
                                      : detect_dota_files(input->files, is_dota, error));
}

typedef struct file_list {
    be_text_file *items;
    size_t count, capacity;
    be_arena arena;
} file_list;

/* `name` is the file's path below its directory. */
static bool add_file(be_dataset *dataset, file_list *files, be_text_file file, const char *name,
                     boxeval_error *error) {
    file.image = be_add_image(dataset, name, be_get_stem_length(name), error);
    if (file.image == BE_NONE)
        return be_fail_at(error, "%s", file.path);
    if (file.image < files->count)
        return strcmp(files->items[file.image].path, file.path) == 0 ||
               be_fail(error, "%s and %s are labels of one image; remove one", files->items[file.image].path,
                       file.path);
    if (!BE_RESERVE(files->items, files->capacity, files->count + 1))
        return be_fail_memory(error);
    files->items[files->count++] = file;
    return true;
}

static bool add_listed_files(be_dataset *dataset, file_list *files, const be_input *input,
                             boxeval_error *error) {
    be_window text = {};
    bool ok = be_load_text_file(&text, &(be_text_file){.path = input->path, .source = input->source}, error);
    char *rest = text.bytes;
    for (size_t line = 1; ok && *rest; line++) {
        const char *name = be_trim(be_split_line(&rest));
        if (!*name)
            continue;
        const char *path = make_label_path(&files->arena, input->path, name, strlen(name));
        if (files->arena.failed)
            ok = be_fail_memory(error);
        else if (!be_path_is_file(path))
            ok = be_fail(error, "%s:%zu: %s does not exist; restore it, or remove the line", input->path,
                         line, path);
        else
            ok = add_file(dataset, files, (be_text_file){.path = path}, be_get_basename(path), error);
    }
    be_window_free(&text);
    return ok;
}

static bool list_files(be_dataset *dataset, file_list *files, const be_input *input, boxeval_error *error) {
    if (input->source)
        return be_starts_with_dota_row(input->head)
                   ? add_file(dataset, files, (be_text_file){.path = input->path, .source = input->source},
                              be_get_basename(input->path), error)
                   : add_listed_files(dataset, files, input, error);
    for (size_t i = 0; i < input->files->count; i++) {
        const char *path = input->files->paths[i];
        if (be_is_label_file(path) && !add_file(dataset, files, (be_text_file){.path = path},
                                                path + input->files->prefix_length, error))
            return false;
    }
    return true;
}

bool be_read_dota(be_dataset *dataset, const be_input *input, const be_options *options,
                  boxeval_error *error) {
    if (!dataset->instances.is_ground_truth)
        return be_fail(error,
                       "%s: these are DOTA labels, which have no scores; give the ground truth first, then a "
                       "directory of Task1_CLASS.txt files",
                       input->path);
    dataset->format = "dota";
    file_list files = {};
    const bool ok = list_files(dataset, &files, input, error) &&
                    be_read_text_files(dataset, files.items, files.count, (be_row_format){.is_dota = true},
                                       options, error);
    free(files.items);
    be_arena_free(&files.arena);
    return ok;
}
