/* The input files of a run, which no output may overwrite. */
#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "cli.h"

static struct {
    char **paths;
    size_t count;
} input_files;

static const char *get_basename(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path + be_os_get_root_length(path);
}

/* Truncates `path` to its longest existing prefix, and gets that prefix's status. Fills `suffix` with the
 * removed components in reverse order, without "." and empty ones. */
static bool stat_existing_prefix(char *path, char suffix[static BE_PATH_CAPACITY + 1],
                                 be_file_status *status) {
    size_t length = 0;
    *suffix = '\0';
    while (!be_os_stat(*path ? path : ".", status)) {
        const size_t root_length = be_os_get_root_length(path);
        if (!path[root_length])
            return false;
        char *slash = strrchr(path + root_length, '/'), *name = slash ? slash + 1 : path + root_length;
        if (*name && strcmp(name, ".") != 0)
            length += (size_t)snprintf(suffix + length, BE_PATH_CAPACITY + 1 - length, "%s/", name);
        *(slash ? slash : name) = '\0';
    }
    return true;
}

/* Compares two suffixes from stat_existing_prefix, and modifies them. */
static bool is_same_suffix(char *a, char *b) {
    while (*a && *b) {
        const size_t a_length = strcspn(a, "/"), b_length = strcspn(b, "/");
        a[a_length] = b[b_length] = '\0';
        if (!be_os_is_same_name(a, b))
            return false;
        a += a_length + 1;
        b += b_length + 1;
    }
    return !*a && !*b;
}

/* Whether `a` and `b` will be one file, once it and its directories are created. */
static bool is_same_new_file(const char *a, const char *b) {
    char paths[2][BE_PATH_CAPACITY], suffixes[2][BE_PATH_CAPACITY + 1];
    be_file_status statuses[2];
    for (size_t i = 0; i < 2; i++) {
        snprintf(paths[i], sizeof paths[i], "%s", i ? b : a);
        if (!stat_existing_prefix(be_os_normalize_separators(paths[i]), suffixes[i], &statuses[i]))
            return be_os_is_same_name(a, b);
    }
    return be_is_same_file_id(statuses[0].id, statuses[1].id) && is_same_suffix(suffixes[0], suffixes[1]);
}

bool cli_is_same_file(const char *a, const char *b) {
    be_file_status first, second;
    if (strcmp(a, "-") == 0 || strcmp(b, "-") == 0)
        return strcmp(a, b) == 0;
    if (be_os_stat(a, &first))
        return first.type == BE_FILE_REGULAR && be_os_stat(b, &second) &&
               be_is_same_file_id(first.id, second.id);
    return is_same_new_file(a, b);
}

bool cli_add_input_files(const char *const *paths, size_t count, boxeval_error *error) {
    char **resized = realloc(input_files.paths, (input_files.count + count + 1) * sizeof *resized);
    if (!resized)
        return cli_fail(error, "out of memory");
    input_files.paths = resized;
    for (size_t i = 0; i < count; i++) {
        if (!(resized[input_files.count] = be_os_normalize_separators(strdup(paths[i]))))
            return cli_fail(error, "out of memory");
        input_files.count++;
    }
    return true;
}

void cli_free_input_files(void) {
    while (input_files.count)
        free(input_files.paths[--input_files.count]);
    free(input_files.paths);
    input_files.paths = NULL;
}

static bool is_standard_input(const char *path) {
    be_file_status input, file;
    return be_os_stat_standard_input(&input) && input.type == BE_FILE_REGULAR && be_os_stat(path, &file) &&
           be_is_same_file_id(input.id, file.id);
}

bool cli_check_not_input(const char *path, boxeval_error *error) {
    char target[BE_PATH_CAPACITY];
    if (!be_os_get_real_path(path, target))
        return true;
    /* Names are compared first, since a dataset has too many files to stat them all. */
    const char *path_name = get_basename(path), *target_name = get_basename(target);
    for (size_t i = 0; i < input_files.count; i++) {
        const char *input = input_files.paths[i], *name = get_basename(input);
        if (strcmp(input, "-") == 0
                ? is_standard_input(path)
                : (be_os_is_same_name(name, path_name) || be_os_is_same_name(name, target_name)) &&
                      cli_is_same_file(path, input))
            return cli_fail(error, "writing %s would overwrite the input %s; choose another output path",
                            path, input);
    }
    return true;
}
