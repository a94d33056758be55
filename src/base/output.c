/* Atomic writes: a failure or an interrupt never leaves a partial file or directory. */
#include "base/output.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "base/os.h"

/* Removes the last component of `path`. False if no directory remains. */
static bool remove_last_component(char *path) {
    const size_t root_length = be_os_get_root_length(path);
    char *slash = strrchr(path + root_length, '/');
    if (!slash && (!root_length || !path[root_length]))
        return false;
    *(slash ? slash : path + root_length) = '\0';
    return true;
}

/* Resolves symbolic links in `path`, so that a link to a report stays a link. */
static bool resolve_path(const char *path, char target[BE_PATH_CAPACITY]) {
    if (be_os_get_real_path(path, target))
        return true;
    if (errno != ENOENT || !*path)
        return false;
    errno = ENAMETOOLONG;
    return be_format(target, BE_PATH_CAPACITY, "%s", path) < BE_PATH_CAPACITY &&
           be_os_normalize_separators(target);
}

bool boxeval_check_writable(const char *path, boxeval_error *error) {
    const be_file_type type = be_os_get_file_type(path);
    if (type != BE_FILE_UNKNOWN) {
        errno = EISDIR;
        if (type == BE_FILE_DIRECTORY || !be_os_can_write_file(path))
            return be_fail_system(error, "write", path);
        if (type != BE_FILE_REGULAR)
            return true;
    }
    char directory[BE_PATH_CAPACITY];
    if (!resolve_path(path, directory))
        return be_fail_system(error, "write", path);
    while (remove_last_component(directory)) {
        if (be_os_can_write_directory(directory))
            return true;
        if (errno != ENOENT)
            return be_fail_system(error, "write", path);
    }
    return (!be_os_get_root_length(directory) && be_os_can_write_directory(".")) ||
           be_fail_system(error, "write", path);
}

static bool make_directories(char *path) {
    for (char *slash = path + be_os_get_root_length(path); (slash = strchr(slash, '/')); slash++) {
        /* Creating "new" would make "new/../x" an existing file that no check for overwriting has seen. */
        if (strstr(slash, "/../"))
            continue;
        *slash = '\0';
        const bool exists = be_os_create_directory(path) || errno == EEXIST;
        *slash = '/';
        if (!exists)
            return false;
    }
    return true;
}

bool be_write_all(int descriptor, const char *bytes, size_t size) {
    for (ptrdiff_t count; size && (count = be_os_write(descriptor, bytes, size)) >= 0; size -= (size_t)count)
        bytes += count;
    return !size;
}

typedef struct file_content {
    const char *bytes;
    size_t size;
} file_content;

static bool write_content(void *context, int descriptor) {
    const file_content *content = context;
    return be_write_all(descriptor, content->bytes, content->size);
}

static bool write_and_close(int descriptor, be_file_filler *fill, void *context) {
    if (descriptor < 0)
        return false;
    const bool ok = fill(context, descriptor);
    const int saved_errno = errno;
    if (!be_os_close(descriptor))
        return false;
    errno = saved_errno;
    return ok;
}

static bool replace_file(const char *target, const be_file_status *old_status, be_file_filler *fill,
                         void *context) {
    const char *slash = strrchr(target, '/');
    const size_t directory_length = slash ? (size_t)(slash + 1 - target) : be_os_get_root_length(target);
    char temporary[BE_PATH_CAPACITY + 64];
    int descriptor;
    unsigned attempt = 0;
    do {
        be_format(temporary, sizeof temporary, "%.*s.boxeval-%u-%u.tmp", (int)directory_length, target,
                  be_os_get_process_id(), attempt++);
        descriptor = be_os_open(temporary, BE_OPEN_CREATE);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        return false;
    if (old_status)
        be_os_set_permissions(descriptor, old_status->permissions);
    if (write_and_close(descriptor, fill, context) && be_os_rename(temporary, target))
        return true;
    const int saved_errno = errno;
    be_os_remove(temporary);
    errno = saved_errno;
    return false;
}

bool be_stream_file(const char *path, be_file_filler *fill, void *context, boxeval_error *error) {
    if (!boxeval_check_writable(path, error))
        return false;
    be_file_status old_status;
    const bool exists = be_os_stat(path, &old_status);
    /* A device, a pipe or an open descriptor (/dev/stdout, even when redirected) cannot be renamed over. */
    if (exists && (old_status.type != BE_FILE_REGULAR || be_os_is_descriptor_path(path)))
        return write_and_close(be_os_open(path, BE_OPEN_APPEND), fill, context) ||
               be_fail_system(error, "write", path);

    char target[BE_PATH_CAPACITY];
    const unsigned interrupt_state = be_os_block_interrupts();
    const bool ok = (resolve_path(path, target) && make_directories(target) &&
                     replace_file(target, exists ? &old_status : NULL, fill, context)) ||
                    be_fail_system(error, "write", path);
    be_os_restore_interrupts(interrupt_state);
    return ok;
}

bool boxeval_write_file(const char *path, const void *bytes, size_t size, boxeval_error *error) {
    return be_stream_file(path, write_content, &(file_content){bytes, size}, error);
}

bool be_is_same_file(const char *a, const char *b) {
    be_file_status first, second;
    return be_os_stat(a, &first) && first.type == BE_FILE_REGULAR && be_os_stat(b, &second) &&
           be_is_same_file_id(first.id, second.id);
}

struct be_output_directory {
    const char *path;
    char temporary[BE_PATH_CAPACITY];
};

static bool fail_entry(const be_output_directory *directory, const char *name, boxeval_error *error) {
    const int saved_errno = errno;
    char path[2 * BE_PATH_CAPACITY];
    be_format(path, sizeof path, "%s/%s", directory->path, name);
    errno = saved_errno;
    return be_fail_system(error, "write", path);
}

static bool join_path(char path[static BE_PATH_CAPACITY], const char *directory, const char *name) {
    const size_t length = be_format(path, BE_PATH_CAPACITY, "%s/%s", directory, name);
    errno = ENAMETOOLONG;
    return length < BE_PATH_CAPACITY;
}

/* `name` comes from the data, so it could be a device or an alternate data stream. */
static bool make_entry_path(char path[static BE_PATH_CAPACITY], const be_output_directory *directory,
                            const char *name, boxeval_error *error) {
    if (!be_os_is_valid_name(name))
        return be_fail(
            error,
            "cannot write %s/%s: this system reserves the name, or a character in it; rename the image, or "
            "choose a format with one output file",
            directory->path, name);
    return join_path(path, directory->temporary, name) || fail_entry(directory, name, error);
}

bool be_add_output_file(const be_output_directory *directory, const char *name, const void *bytes,
                        size_t size, boxeval_error *error) {
    char path[BE_PATH_CAPACITY];
    if (!make_entry_path(path, directory, name, error))
        return false;
    int descriptor = be_os_open(path, BE_OPEN_CREATE);
    if (descriptor < 0 && errno == ENOENT && make_directories(path))
        descriptor = be_os_open(path, BE_OPEN_CREATE);
    return write_and_close(descriptor, write_content, &(file_content){bytes, size}) ||
           fail_entry(directory, name, error);
}

bool be_add_output_link(const be_output_directory *directory, const char *name, const char *target,
                        boxeval_error *error) {
    char real_target[BE_PATH_CAPACITY], path[BE_PATH_CAPACITY];
    if (!be_os_get_real_path(target, real_target))
        return be_fail_system(error, "read", target);
    return make_entry_path(path, directory, name, error) &&
           (be_os_create_link(real_target, path) ||
            (errno == ENOENT && make_directories(path) && be_os_create_link(real_target, path)) ||
            fail_entry(directory, name, error));
}

static bool check_empty(const char *path, bool *exists, boxeval_error *error) {
    be_directory_stream *stream = be_os_open_directory(path);
    *exists = stream;
    if (!stream)
        return (errno == ENOENT && *path) || be_fail_system(error, "write", path);
    const bool is_empty = !be_os_read_directory(stream, &(be_file_type){});
    be_os_close_directory(stream);
    return is_empty ||
           be_fail_usage(error, "%s: the output directory is not empty; remove it, or choose another", path);
}

/* An existing directory may be a mount point or a working directory, so it is filled and not replaced. */
static bool create_temporary(be_output_directory *directory, bool exists) {
    char *path = directory->temporary;
    size_t length = be_format(path, BE_PATH_CAPACITY, "%s/", directory->path);
    errno = ENAMETOOLONG;
    if (length > BE_PATH_CAPACITY - 64)
        return false;
    const size_t root_length = be_os_get_root_length(be_os_normalize_separators(path));
    while (!exists && length > root_length && path[length - 1] == '/')
        length--;
    while (!exists && length > root_length && path[length - 1] != '/')
        length--;
    for (unsigned attempt = 0;; attempt++) {
        be_format(path + length, BE_PATH_CAPACITY - length, ".boxeval-%u-%u.tmp", be_os_get_process_id(),
                  attempt);
        if (make_directories(path) && be_os_create_directory(path))
            return true;
        if (errno != EEXIST)
            return false;
    }
}

static bool move_entries(const be_output_directory *directory) {
    be_directory_stream *stream = be_os_open_directory(directory->temporary);
    bool ok = stream;
    for (const char *name; ok && (name = be_os_read_directory(stream, &(be_file_type){}));) {
        char source[BE_PATH_CAPACITY], target[BE_PATH_CAPACITY];
        ok = join_path(source, directory->temporary, name) && join_path(target, directory->path, name) &&
             be_os_rename(source, target);
    }
    const int saved_errno = errno;
    if (stream)
        be_os_close_directory(stream);
    errno = saved_errno;
    return ok;
}

/* Does not follow links. Extends `path` in place, and restores it. */
static void remove_tree(char path[static BE_PATH_CAPACITY]) {
    be_directory_stream *stream = be_os_open_directory(path);
    if (!stream)
        return;
    const size_t length = strlen(path);
    be_file_type type;
    for (const char *name; (name = be_os_read_directory(stream, &type));)
        if (be_format(path + length, BE_PATH_CAPACITY - length, "/%s", name) < BE_PATH_CAPACITY - length &&
            !be_os_remove(path) && type != BE_FILE_LINK)
            remove_tree(path);
    be_os_close_directory(stream);
    path[length] = '\0';
    be_os_remove(path);
}

bool be_write_directory(const char *path, be_directory_filler *fill, void *context, boxeval_error *error) {
    bool exists;
    if (!check_empty(path, &exists, error))
        return false;
    be_output_directory directory = {.path = path};
    const unsigned interrupt_state = be_os_block_interrupts();
    bool ok = create_temporary(&directory, exists) || be_fail_system(error, "write", path);
    if (ok) {
        ok = fill(context, &directory, error) &&
             ((exists ? move_entries(&directory) : be_os_rename(directory.temporary, path)) ||
              be_fail_system(error, "write", path));
        remove_tree(directory.temporary);
    }
    be_os_restore_interrupts(interrupt_state);
    return ok;
}
