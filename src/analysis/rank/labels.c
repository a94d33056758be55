#include "analysis/rank/labels.h"

#include <boxeval/ranking.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/os.h"

#define DIGITS "0123456789"

/* Strips the prefix that ends at the first `separator`, if all labels share it. */
static bool strip_common_prefix(char **labels, size_t count, char separator) {
    const char *end = strchr(labels[0], separator);
    if (!end)
        return false;
    const size_t length = (size_t)(end - labels[0]) + 1;
    for (size_t i = 0; i < count; i++)
        if (strncmp(labels[i], labels[0], length) != 0 || !labels[i][length])
            return false;
    for (size_t i = 0; i < count; i++)
        memmove(labels[i], labels[i] + length, strlen(labels[i] + length) + 1);
    return true;
}

/* Strips the suffix that starts at the last `separator`, if all labels share it. */
static bool strip_common_suffix(char **labels, size_t count, char separator) {
    const char *first_suffix = strrchr(labels[0], separator);
    for (size_t i = 0; i < count; i++) {
        const char *suffix = strrchr(labels[i], separator);
        if (!first_suffix || !suffix || suffix == labels[i] || strcmp(suffix, first_suffix) != 0)
            return false;
    }
    /* The last component of a version number is not a file extension. */
    if (separator == '.' && strspn(first_suffix, ".0123456789") > 1)
        return false;
    for (size_t i = 0; i < count; i++)
        labels[i][strrchr(labels[i], separator) - labels[i]] = '\0';
    return true;
}

static char *get_basename(char *path) {
    char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

/* Strips all directories, if the base names are distinct. */
static bool strip_directories(char **labels, size_t count, bool *is_out_of_memory) {
    be_intern names = {};
    bool has_directory = false;
    for (size_t i = 0; i < count; i++) {
        const char *name = get_basename(labels[i]);
        has_directory |= name != labels[i];
        *is_out_of_memory |= be_intern_add(&names, name, strlen(name)) == BE_NONE;
    }
    const bool are_distinct = names.count == count;
    be_intern_free(&names);
    for (size_t i = 0; are_distinct && i < count; i++)
        memmove(labels[i], get_basename(labels[i]), strlen(get_basename(labels[i])) + 1);
    return are_distinct && has_directory;
}

/* Removes a leading "./" and trailing separators. */
static void trim_path(char *path) {
    if (strncmp(path, "./", 2) == 0 && path[2])
        memmove(path, path + 2, strlen(path + 2) + 1);
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
}

bool boxeval_derive_labels(char **labels, const char *const *paths, size_t count, bool strips_first_words,
                           boxeval_error *error) {
    bool is_out_of_memory = false;
    for (size_t i = 0; i < count; i++) {
        const char *path = strcmp(paths[i], "-") == 0 ? "stdin" : paths[i];
        labels[i] = be_os_normalize_separators(strdup(path));
        is_out_of_memory |= !labels[i];
        if (labels[i])
            trim_path(labels[i]);
    }
    while (count && !is_out_of_memory &&
           (strip_common_prefix(labels, count, '/') || strip_common_suffix(labels, count, '/') ||
            strip_directories(labels, count, &is_out_of_memory) || strip_common_suffix(labels, count, '.') ||
            (strips_first_words && strip_common_prefix(labels, count, '_')) ||
            (count > 1 && strip_common_suffix(labels, count, '_')))) {
    }
    for (size_t i = 0; is_out_of_memory && i < count; i++) {
        free(labels[i]);
        labels[i] = NULL;
    }
    return !is_out_of_memory || be_fail_memory(error);
}

int be_compare_naturally(const char *a, const char *b) {
    const int byte_order = strcmp(a, b);
    for (int order; *a || *b;) {
        if (strspn(a, DIGITS) && strspn(b, DIGITS)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            const size_t a_length = strspn(a, DIGITS), b_length = strspn(b, DIGITS);
            order = a_length == b_length ? strncmp(a, b, a_length) : a_length < b_length ? -1 : 1;
            a += a_length;
            b += b_length;
        } else {
            order = be_to_lower(*a++) - be_to_lower(*b++);
        }
        if (order)
            return order;
    }
    return byte_order;
}
