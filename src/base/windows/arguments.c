/* The command line: its encoding, and the wildcards that neither cmd nor PowerShell expands. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/windows/win32.h"

/* The C runtime's parser. CommandLineToArgvW would load the shell's libraries. */
int __wgetmainargs(int *count, wchar_t ***arguments, wchar_t ***environment, int expands_wildcards,
                   int *new_mode);

char **be_os_get_arguments(int *count, char **) {
    wchar_t **wide_arguments, **environment;
    if (__wgetmainargs(count, &wide_arguments, &environment, false, &(int){}) != 0)
        return NULL;
    char **arguments = calloc((size_t)*count + 1, sizeof *arguments);
    for (int i = 0; arguments && i < *count; i++) {
        const int size = WideCharToMultiByte(CP_UTF8, 0, wide_arguments[i], -1, NULL, 0, NULL, NULL);
        if (!(arguments[i] = malloc((size_t)size)))
            return NULL; // NOLINT(clang-analyzer-unix.Malloc): the process exits
        WideCharToMultiByte(CP_UTF8, 0, wide_arguments[i], -1, arguments[i], size, NULL, NULL);
    }
    return arguments;
}

typedef struct match_list {
    char **paths;
    size_t count, capacity;
    be_arena arena;
} match_list;

/* FindFirstFile's own matching also tries short names, so that "*.txt" would match "a.txt~". */
static bool match_characters(const wchar_t *pattern, const wchar_t *name) {
    const wchar_t *after_star = NULL, *retry_name = NULL;
    while (*name) {
        if (*pattern == L'*') {
            after_star = ++pattern;
            retry_name = name;
        } else if (*pattern == L'?' || CompareStringOrdinal(pattern, 1, name, 1, TRUE) == CSTR_EQUAL) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry_name;
        } else {
            return false;
        }
    }
    return !pattern[wcsspn(pattern, L"*")];
}

/* As in a POSIX shell, a wildcard does not match a leading dot. */
static bool match_name(const char *pattern, size_t pattern_length, const char *name) {
    wchar_t wide_pattern[MAX_PATH + 1] = {}, wide_name[MAX_PATH];
    return (*name != '.' || *pattern == '.') &&
           MultiByteToWideChar(CP_UTF8, 0, pattern, (int)pattern_length, wide_pattern, MAX_PATH) &&
           MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, MAX_PATH) &&
           match_characters(wide_pattern, wide_name);
}

static void add_existing_path(match_list *matches, const char *path) {
    const be_file_type type = be_os_get_file_type(path);
    if (!type || (type != BE_FILE_DIRECTORY && path[strlen(path) - 1] == '/'))
        return;
    if (BE_RESERVE(matches->paths, matches->capacity, matches->count + 1))
        matches->paths[matches->count++] = be_arena_copy_string(&matches->arena, path, strlen(path));
    else
        matches->arena.failed = true;
}

/* The first `length` bytes of `path`, which has BE_PATH_CAPACITY, are matched; `pattern` is the rest. */
static void add_matches(match_list *matches, char *path, size_t length, const char *pattern) {
    size_t literal_length = length ? 0 : be_os_get_root_length(pattern);
    const size_t min_length = literal_length;
    literal_length += strcspn(pattern + literal_length, "*?");
    while (pattern[literal_length] && literal_length > min_length && pattern[literal_length - 1] != '/')
        literal_length--;
    if (length + literal_length >= BE_PATH_CAPACITY)
        return;
    memcpy(path + length, pattern, literal_length);
    length += literal_length;
    pattern += literal_length;
    path[length] = '\0';
    if (!*pattern) {
        add_existing_path(matches, path);
        return;
    }
    be_directory_stream *stream = be_os_open_directory(length ? path : ".");
    if (!stream)
        return;
    const size_t component_length = strcspn(pattern, "/");
    be_file_type type;
    for (const char *name; (name = be_os_read_directory(stream, &type));)
        if (length + strlen(name) < BE_PATH_CAPACITY && match_name(pattern, component_length, name)) {
            memcpy(path + length, name, strlen(name) + 1);
            add_matches(matches, path, length + strlen(name), pattern + component_length);
        }
    be_os_close_directory(stream);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool be_os_expand_wildcards(const char *argument, be_path_visitor *visit, void *context) {
    match_list matches = {};
    char path[BE_PATH_CAPACITY];
    const char *pattern =
        be_os_normalize_separators(be_arena_copy_string(&matches.arena, argument, strlen(argument)));
    if (pattern && strpbrk(pattern, "*?"))
        add_matches(&matches, path, 0, pattern);
    bool ok = !matches.arena.failed && (matches.count || visit(context, pattern));
    if (ok && matches.count)
        qsort(matches.paths, matches.count, sizeof *matches.paths, compare_paths);
    for (size_t i = 0; ok && i < matches.count; i++)
        ok = visit(context, matches.paths[i]);
    free(matches.paths);
    be_arena_free(&matches.arena);
    return ok;
}
