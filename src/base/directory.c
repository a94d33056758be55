#include "base/directory.h"

#include <errno.h>

#include "base/error.h"
#include "base/intern.h"
#include "base/limits.h"
#include "base/os.h"
#include "base/path.h"
#include "base/sort.h"

typedef struct directory_walker {
    be_listing *files;
    be_listing directories; /* in breadth-first order */
    be_intern visited;      /* of be_file_id */
    be_string_buffer path;
    bool skips_files;
    boxeval_error *error;
} directory_walker;

/* Sorts `items`, which index `paths`, as strcmp orders the bytes from `offset` on. Each level has eight bytes
 * as its key. */
static void sort_by_bytes(be_sort_item *items, be_sort_item *scratch, size_t count, const char *const *paths,
                          size_t offset) {
    for (be_sort_item *item = items; item < items + count; item++) {
        const unsigned char *cursor = (const unsigned char *)paths[item->index] + offset;
        for (size_t i = 0; i < sizeof item->key; i++, cursor += *cursor != 0)
            item->key = item->key << 8 | *cursor;
    }
    be_sort(items, scratch, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && items[end].key == items[first].key)
            end++;
        if (end - first > 1 && (uint8_t)items[first].key)
            sort_by_bytes(items + first, scratch, end - first, paths, offset + sizeof items->key);
    }
}

static bool add_path(be_listing *listing, const char *path, size_t length, boxeval_error *error) {
    const char *copy = be_arena_copy_string(&listing->arena, path, length);
    if (!copy || !BE_RESERVE(listing->paths, listing->capacity, listing->count + 1))
        return be_fail_memory(error);
    listing->paths[listing->count++] = copy;
    return true;
}

/* Sorts `count` paths that share `prefix_length` bytes. False if allocation fails. */
static bool sort_paths(const char **paths, size_t count, size_t prefix_length) {
    if (count < 2)
        return true;
    be_sort_item *items = be_alloc_zero(2 * count, sizeof *items);
    const char **unsorted = be_alloc(count, sizeof *unsorted);
    const bool ok = items && unsorted;
    for (uint32_t i = 0; ok && i < count; i++) {
        items[i].index = i;
        unsorted[i] = paths[i];
    }
    if (ok)
        sort_by_bytes(items, items + count, count, unsorted, prefix_length);
    for (size_t i = 0; ok && i < count; i++)
        paths[i] = unsorted[items[i].index];
    free(items);
    free(unsorted);
    return ok;
}

/* Also copies the paths in their new order, so that the many passes over them read memory sequentially. */
static bool sort_listing(be_listing *listing, size_t prefix_length, boxeval_error *error) {
    be_arena arena = {.failed = !sort_paths(listing->paths, listing->count, prefix_length)};
    for (size_t i = 0; !arena.failed && i < listing->count; i++)
        listing->paths[i] = be_copy_path(&arena, listing->paths[i]);
    be_arena_free(&listing->arena);
    listing->arena = arena;
    listing->count = arena.failed ? 0 : listing->count;
    return !arena.failed || be_fail_memory(error);
}

static bool is_directory(be_file_type entry_type, const char *path) {
    /* Datasets are often made of links to images, which need no stat call. */
    if (entry_type == BE_FILE_UNKNOWN || (entry_type == BE_FILE_LINK && !be_path_is_image(path)))
        return be_path_is_directory(path);
    return entry_type == BE_FILE_DIRECTORY;
}

static bool is_hidden(const char *name) {
    return name[0] == '.' || strcmp(name, "__MACOSX") == 0;
}

static bool mark_visited(directory_walker *walker, const char *directory) {
    be_file_status status;
    if (!be_os_stat(directory, &status))
        return be_fail_system(walker->error, "read", directory);
    const size_t visited_count = walker->visited.count;
    const uint32_t index = be_intern_add(&walker->visited, (const char *)&status.id, sizeof status.id);
    if (index == BE_NONE)
        return be_fail_memory(walker->error);
    return index == visited_count ||
           be_fail(walker->error,
                   "%s: a symbolic link points to a directory that was already read; remove the link",
                   directory);
}

static bool add_entries(directory_walker *walker, be_directory_stream *stream, const char *directory) {
    be_string_buffer *path = &walker->path;
    path->length = 0;
    be_string_appendf(path, "%s%s", directory, be_get_child_separator(directory));
    if (!path->failed)
        be_os_normalize_separators(path->bytes);
    const size_t prefix = path->length;
    if (!walker->files->prefix_length)
        walker->files->prefix_length = prefix;
    be_file_type type;
    for (const char *name; (name = be_os_read_directory(stream, &type));) {
        if (is_hidden(name) || (walker->skips_files && type == BE_FILE_REGULAR))
            continue;
        path->length = prefix;
        be_string_append(path, name);
        if (path->failed)
            return be_fail_memory(walker->error);
        if (!add_path(is_directory(type, path->bytes) ? &walker->directories : walker->files, path->bytes,
                      path->length, walker->error))
            return false;
    }
    return !errno || be_fail_system(walker->error, "read", directory);
}

static bool visit_directory(directory_walker *walker, const char *directory) {
    be_directory_stream *stream = be_os_open_directory(directory);
    if (!stream)
        return be_fail_system(walker->error, "read", directory);
    const bool ok = mark_visited(walker, directory) && add_entries(walker, stream, directory);
    be_os_close_directory(stream);
    return ok;
}

static bool visit_subdirectories(directory_walker *walker, const char *root) {
    for (size_t next = 0, depth = 1; next < walker->directories.count; depth++) {
        if (depth > BE_MAX_DIRECTORY_DEPTH)
            return be_fail(walker->error,
                           "%s: directories are nested over %d deep, which is the limit; flatten them", root,
                           BE_MAX_DIRECTORY_DEPTH);
        if (!sort_paths(walker->directories.paths + next, walker->directories.count - next, 0))
            return be_fail_memory(walker->error);
        for (const size_t end = walker->directories.count; next < end; next++)
            if (!visit_directory(walker, walker->directories.paths[next]))
                return false;
    }
    return true;
}

bool be_list_directory(be_listing *listing, const char *directory, bool recursive, boxeval_error *error) {
    be_listing_free(listing);
    directory_walker walker = {.files = listing, .error = error};
    const bool ok = visit_directory(&walker, directory) &&
                    (!recursive || visit_subdirectories(&walker, directory)) &&
                    sort_listing(listing, listing->prefix_length, error);
    listing->has_directories = walker.directories.count > 0;
    be_listing_free(&walker.directories);
    be_intern_free(&walker.visited);
    be_string_free(&walker.path);
    return ok;
}

bool be_list_subdirectories(be_listing *listing, const char *directory, boxeval_error *error) {
    be_listing files = {};
    directory_walker walker = {.files = &files, .skips_files = true, .error = error};
    const bool ok =
        visit_directory(&walker, directory) && sort_listing(&walker.directories, files.prefix_length, error);
    *listing = walker.directories;
    be_listing_free(&files);
    be_intern_free(&walker.visited);
    be_string_free(&walker.path);
    return ok;
}

bool be_search_directory(const char *directory, be_path_predicate *predicate, size_t depth,
                         bool *is_out_of_memory) {
    be_directory_stream *stream = be_os_open_directory(directory);
    if (!stream) {
        *is_out_of_memory |= errno == ENOMEM;
        return errno == EACCES;
    }
    bool has_match = false;
    be_file_type type;
    for (const char *name; !has_match && (name = be_os_read_directory(stream, &type));) {
        char path[BE_PATH_CAPACITY];
        if (!is_hidden(name) && be_format(path, sizeof path, "%s/%s", directory, name) < sizeof path)
            has_match = is_directory(type, path)
                            ? depth && be_search_directory(path, predicate, depth - 1, is_out_of_memory)
                            : predicate(path);
    }
    be_os_close_directory(stream);
    return has_match;
}

void be_listing_free(be_listing *listing) {
    free(listing->paths);
    be_arena_free(&listing->arena);
    *listing = (be_listing){};
}

const char *be_make_path(be_arena *arena, const char *format, ...) {
    char path[3 * BE_MAX_NAME_BYTES]; /* a path that is truncated here is still too long to open */
    va_list arguments;
    va_start(arguments, format);
    const size_t length = be_vformat(path, sizeof path, format, arguments);
    va_end(arguments);
    const char *copy = be_arena_copy_string(arena, path, BE_MIN(length, sizeof path - 1));
    return copy ? copy : "";
}

char *be_copy_path(be_arena *arena, const char *path) {
    return be_arena_copy_string(arena, path, strlen(path));
}

const char *be_copy_native_path(be_arena *arena, const char *path) {
    const char *copy = be_os_normalize_separators(be_copy_path(arena, path));
    return copy ? copy : "";
}

const char *be_make_child_path(be_arena *arena, const char *directory, const char *name) {
    const char *path = strcmp(directory, ".") == 0 ? be_make_path(arena, "%s", *name ? name : ".")
                                                   : be_make_path(arena, "%s%s%s", directory,
                                                                  be_get_child_separator(directory), name);
    return be_os_normalize_separators((char *)path);
}

const char *be_get_parent_path(be_arena *arena, const char *path) {
    path = strchr(path, '\\') ? be_copy_native_path(arena, path) : path;
    const size_t root_length = be_os_get_root_length(path);
    size_t end = strlen(path);
    while (end > root_length && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > root_length && path[start - 1] != '/')
        start--;
    if (end - start <= 2 && strspn(path + start, ".") == end - start)
        return be_make_child_path(arena, path, "..");
    return start ? be_make_path(arena, "%.*s", (int)(start - (start > root_length)), path) : ".";
}

const char *be_get_real_path(be_arena *arena, const char *path) {
    char real_path[BE_PATH_CAPACITY];
    return be_os_get_real_path(path, real_path) ? be_make_path(arena, "%s", real_path) : path;
}

bool be_path_is_file(const char *path) {
    return be_os_get_file_type(path) == BE_FILE_REGULAR;
}

bool be_value_names_file(const char *value) {
    const be_file_type type = be_os_get_file_type(value);
    return type != BE_FILE_UNKNOWN ? type != BE_FILE_DIRECTORY : errno == ELOOP || errno == EACCES;
}

static bool load_descriptor(be_window *window, int descriptor, const char *path, boxeval_error *error) {
    be_file_status status;
    if (!be_os_stat_descriptor(descriptor, &status))
        return be_fail_system(error, "read", path);
    if (status.type != BE_FILE_REGULAR)
        return be_fail(error, "%s: not a regular file; remove it from the directory", path);
    const be_source source = {.name = path, .size = (size_t)status.size, .descriptor = descriptor};
    return be_window_load(window, &source, 0, SIZE_MAX, error);
}

bool be_load_small_file(be_window *window, const char *path, boxeval_error *error) {
    const int descriptor = be_os_open(path, BE_OPEN_READ_NONBLOCKING);
    if (descriptor < 0)
        return be_fail_system(error, "read", path);
    const bool ok = load_descriptor(window, descriptor, path, error);
    be_os_close(descriptor);
    /* Byte-order marks and gzip are rare here, and be_read_file handles them. */
    const unsigned char first_byte = ok ? (unsigned char)window->bytes[0] : 0;
    return ok && ((first_byte != 0x1f && first_byte < 0xef) || be_read_file(window, path, error));
}

bool be_load_file_head(be_window *window, const char *path, size_t size) {
    const int descriptor = BE_RESERVE(window->bytes, window->capacity, size + BE_PADDING)
                               ? be_os_open(path, BE_OPEN_READ_NONBLOCKING)
                               : -1;
    if (descriptor < 0)
        return false;
    const ptrdiff_t length = be_os_read_at(descriptor, window->bytes, size, 0);
    be_os_close(descriptor);
    window->offset = 0;
    window->length = (size_t)BE_MAX(length, 0);
    memset(window->bytes + window->length, 0, BE_PADDING);
    return length >= 0;
}
