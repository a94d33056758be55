/* Every operating-system call. Meson compiles posix/ or windows/.
 *
 * Paths and other text are UTF-8. A function that fails returns false, NULL or -1, and sets errno. */
#ifndef BE_BASE_OS_H
#define BE_BASE_OS_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

constexpr int BE_PATH_CAPACITY = 4096; /* bytes, with the terminator */

/* Paths */

/* Replaces the platform's other separator, if it has one, with '/'. Returns `path`, which may be NULL. */
char *be_os_normalize_separators(char *path);
/* The length of a leading "/" or, on Windows, "C:", "C:/" or "//server/share/". 0 for a relative path. */
size_t be_os_get_root_length(const char *path);
/* Whether two names in one directory would be the same file, on the platform's default file system. */
bool be_os_is_same_name(const char *a, const char *b);
/* Whether each component of a relative path can be the name of an ordinary file. */
bool be_os_is_valid_name(const char *path);
/* Whether the path is an alias of an open descriptor, such as /dev/stdout. */
bool be_os_is_descriptor_path(const char *path);
/* Both give an absolute path with '/' as its separator. A real path exists and has no symbolic links. */
[[nodiscard]] bool be_os_get_real_path(const char *path, char real_path[static BE_PATH_CAPACITY]);
[[nodiscard]] bool be_os_get_working_directory(char path[static BE_PATH_CAPACITY]);

/* File status */

typedef enum be_file_type {
    BE_FILE_UNKNOWN,
    BE_FILE_REGULAR,
    BE_FILE_DIRECTORY,
    BE_FILE_PIPE,
    BE_FILE_DEVICE,
    BE_FILE_LINK, /* only of a directory entry */
    BE_FILE_OTHER,
} be_file_type;

typedef struct be_file_id {
    uint64_t device, inode, inode_high;
} be_file_id;

typedef struct be_file_status {
    be_file_type type;
    unsigned permissions;
    uint64_t size;
    be_file_id id;
} be_file_status;

static inline bool be_is_same_file_id(be_file_id a, be_file_id b) {
    return a.device == b.device && a.inode == b.inode && a.inode_high == b.inode_high;
}

/* These follow symbolic links. The type alone is faster, and is BE_FILE_UNKNOWN on failure. */
be_file_type be_os_get_file_type(const char *path);
[[nodiscard]] bool be_os_stat(const char *path, be_file_status *status);
[[nodiscard]] bool be_os_stat_descriptor(int descriptor, be_file_status *status);
[[nodiscard]] bool be_os_stat_standard_input(be_file_status *status);
[[nodiscard]] bool be_os_can_write_file(const char *path);
[[nodiscard]] bool be_os_can_write_directory(const char *path);

/* Files. A descriptor is non-negative, binary, and not inherited by child processes. */

typedef enum be_open_mode {
    BE_OPEN_READ,
    BE_OPEN_READ_NONBLOCKING, /* waits for no pipe or device */
    BE_OPEN_CREATE,           /* for writing; fails with EEXIST if the file exists */
    BE_OPEN_APPEND,
} be_open_mode;

[[nodiscard]] int be_os_open(const char *path, be_open_mode mode);
[[nodiscard]] int be_os_duplicate_standard_input(void);
bool be_os_close(int descriptor);
/* Whether the descriptor is seekable and at offset 0. */
bool be_os_is_at_start(int descriptor);
/* Each returns the number of bytes transferred, which is 0 at the end of the input. Threads may call
 * be_os_read_at on one descriptor concurrently. */
[[nodiscard]] ptrdiff_t be_os_read(int descriptor, void *bytes, size_t size);
[[nodiscard]] ptrdiff_t be_os_read_at(int descriptor, void *bytes, size_t size, uint64_t offset);
[[nodiscard]] ptrdiff_t be_os_write(int descriptor, const void *bytes, size_t size);
void be_os_set_permissions(int descriptor, unsigned permissions);
/* Atomically replaces a file at `new_path`. */
[[nodiscard]] bool be_os_rename(const char *old_path, const char *new_path);
/* Removes a file, a link or an empty directory. */
bool be_os_remove(const char *path);
/* A symbolic link; on Windows, where that needs a privilege, a hard link or else a copy. */
[[nodiscard]] bool be_os_create_link(const char *target, const char *path);

/* Directories */

typedef struct be_directory_stream be_directory_stream;

[[nodiscard]] bool be_os_create_directory(const char *path);
[[nodiscard]] be_directory_stream *be_os_open_directory(const char *path);
/* The next name other than "." and "..", valid until the next call. At the end, NULL with errno 0. */
const char *be_os_read_directory(be_directory_stream *stream, be_file_type *type);
void be_os_close_directory(be_directory_stream *stream);

/* Threads */

typedef struct be_thread {
    void (*run)(void *argument);
    void *argument;
    void *handle;
} be_thread;

/* A mutex with one condition variable. */
typedef struct be_monitor {
    alignas(16) unsigned char storage[128];
} be_monitor;

/* The thread handles no signals. `thread` must outlive it. */
[[nodiscard]] bool be_os_start_thread(be_thread *thread);
void be_os_join_thread(be_thread *thread);
void be_os_init_monitor(be_monitor *monitor);
void be_os_destroy_monitor(be_monitor *monitor);
void be_os_lock_monitor(be_monitor *monitor);
void be_os_unlock_monitor(be_monitor *monitor);
void be_os_wait_monitor(be_monitor *monitor);
void be_os_broadcast_monitor(be_monitor *monitor);
/* Those that this process may use: 1 or more. */
unsigned be_os_count_cores(void);

/* Memory */

/* malloc for a block of at least one huge page. */
[[nodiscard]] void *be_os_allocate_huge(size_t size);
/* Hints, which change no content. */
void be_os_populate_pages(void *start, size_t size);
void be_os_trim_heap(void);
/* Makes freeing a large block return its memory. It affects the whole process, so only the command calls it.
 */
void be_os_configure_heap(void);
/* In bytes; UINT64_MAX without a limit. */
uint64_t be_os_get_address_space_limit(void);

/* Text */

/* vsnprintf and strtod in the C locale, correctly rounded. */
int be_os_format(char *buffer, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
double be_os_parse_double(const char *text);
const char *be_os_describe_error(int error_number);

struct be_string_buffer;
/* Appends `bytes` to `decoded` as UTF-8. errno is EINVAL for an unknown encoding, ENOTSUP if this build has
 * no converters, and EILSEQ for invalid bytes at `*invalid_offset`. */
[[nodiscard]] bool be_os_decode_text(const char *encoding, const char *bytes, size_t size,
                                     struct be_string_buffer *decoded, size_t *invalid_offset);

/* The process */

uint32_t be_os_get_process_id(void);
double be_os_get_monotonic_seconds(void);
/* Defers termination by Ctrl-C until the matching call, which takes the returned state. */
[[nodiscard]] unsigned be_os_block_interrupts(void);
void be_os_restore_interrupts(unsigned state);

typedef void be_library_function(void);
/* A library is never unloaded, and loading it again is fast. */
void *be_os_load_library(const char *file_name);
be_library_function *be_os_find_function(void *library, const char *name);

/* Windows only, which has no fontconfig. Index 0 is the system's directory, and 1 the user's. */
[[nodiscard]] bool be_os_get_font_directory(size_t index, char path[static BE_PATH_CAPACITY]);

/* For the command only */

/* The arguments of main as UTF-8. They are never freed. */
[[nodiscard]] char **be_os_get_arguments(int *count, char **arguments);
typedef bool be_path_visitor(void *context, const char *path);
/* Where the shell does not expand wildcards, visits the paths that match `argument` in sorted order.
 * Otherwise, or without a match, visits `argument`. False if the visitor returns false or memory runs out. */
[[nodiscard]] bool be_os_expand_wildcards(const char *argument, be_path_visitor *visit, void *context);
/* Makes the standard streams binary, the console UTF-8 with ANSI styles, and a closed pipe a write error.
 * stderr may then be buffered. */
void be_os_prepare_console(void);
void be_os_restore_console(void);
bool be_os_is_terminal(FILE *stream);
bool be_os_is_ansi_terminal(FILE *stream);

#endif
