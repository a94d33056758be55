#include "base/path.h"

#include <string.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "base/os.h"
#include "base/string_buffer.h"

static bool is_separator(char byte) {
    return byte == '/' || byte == '\\';
}

const char *be_get_basename(const char *path) {
    const char *base = path + strlen(path);
    while (base > path && !is_separator(base[-1]))
        base--;
    return base;
}

const char *be_get_extension(const char *path) {
    const char *end = path + strlen(path), *cursor = end;
    while (cursor > path && *--cursor != '.' && !is_separator(*cursor)) {
    }
    return *cursor == '.' && cursor > path && !is_separator(cursor[-1]) ? cursor : end;
}

bool be_path_has_extension(const char *path, const char *extension) {
    return be_casecmp(be_get_extension(path), extension) == 0;
}

size_t be_get_stem_length(const char *path) {
    const char *extension = be_get_extension(path);
    if (be_casecmp(extension, ".gz") == 0)
        for (const char *cursor = extension, *base = be_get_basename(path); --cursor > base;)
            if (*cursor == '.')
                return (size_t)(cursor - path);
    return (size_t)(extension - path);
}

bool be_has_content_extension(const char *path, const char *extension) {
    const char *actual = path + be_get_stem_length(path);
    const size_t length = strlen(extension);
    return be_ncasecmp(actual, extension, length) == 0 && (!actual[length] || actual[length] == '.');
}

bool be_path_is_image(const char *path) {
    static const char *const image_extensions[] = {".jpg",      ".png",  ".jpeg", ".bmp",  ".webp", ".tif",
                                                   ".tiff",     ".avif", ".heic", ".heif", ".jp2",  ".mpo",
                                                   ".jpeg2000", ".dng",  ".gif",  ".pfm"};
    const char *extension = be_get_extension(path);
    for (size_t i = 0; i < BE_COUNT(image_extensions); i++)
        if (be_casecmp(extension, image_extensions[i]) == 0)
            return true;
    return false;
}

bool be_path_contains(const char *directory, const char *path) {
    const size_t length = strlen(directory);
    return strncmp(directory, path, length) == 0 && (!path[length] || path[length] == '/');
}

size_t be_get_common_directory(const char *a, const char *b, size_t max_length) {
    size_t length = 0;
    while (length < max_length && a[length] && a[length] == b[length])
        length++;
    while (length && a[length - 1] != '/')
        length--;
    return length;
}

bool be_path_is_directory(const char *path) {
    return be_os_get_file_type(path) == BE_FILE_DIRECTORY;
}

const char *be_get_child_separator(const char *directory) {
    const size_t length = strlen(directory);
    const bool is_drive = length == 2 && be_os_get_root_length(directory) == 2;
    char last_byte[2] = {length ? directory[length - 1] : '/'};
    return *be_os_normalize_separators(last_byte) == '/' || is_drive ? "" : "/";
}

char *be_path_join(const char *directory, const char *name) {
    be_string_buffer joined = {};
    be_string_append(&joined, directory);
    be_string_append(&joined, be_get_child_separator(directory));
    be_string_append(&joined, name);
    boxeval_error unused;
    return be_os_normalize_separators(be_string_release(&joined, &unused));
}
