/* Paths, files and directories. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"

static_assert(BE_PATH_CAPACITY >= PATH_MAX);

char *be_os_normalize_separators(char *path) {
    return path;
}

size_t be_os_get_root_length(const char *path) {
    return *path == '/';
}

bool be_os_is_valid_name(const char *) {
    return true;
}

bool be_os_is_descriptor_path(const char *path) {
    return strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0;
}

bool be_os_get_real_path(const char *path, char real_path[static BE_PATH_CAPACITY]) {
    return realpath(path, real_path);
}

bool be_os_get_working_directory(char path[static BE_PATH_CAPACITY]) {
    return getcwd(path, BE_PATH_CAPACITY);
}

static be_file_type convert_mode(mode_t mode) {
    return S_ISREG(mode)    ? BE_FILE_REGULAR
           : S_ISDIR(mode)  ? BE_FILE_DIRECTORY
           : S_ISFIFO(mode) ? BE_FILE_PIPE
           : S_ISCHR(mode)  ? BE_FILE_DEVICE
           : S_ISLNK(mode)  ? BE_FILE_LINK
                            : BE_FILE_OTHER;
}

static bool convert_status(const struct stat *native, be_file_status *status) {
    *status = (be_file_status){.type = convert_mode(native->st_mode),
                               .permissions = native->st_mode & 0777,
                               .size = (uint64_t)native->st_size,
                               .id = {.device = (uint64_t)native->st_dev, .inode = native->st_ino}};
    return true;
}

be_file_type be_os_get_file_type(const char *path) {
    struct stat native;
    return stat(path, &native) == 0 ? convert_mode(native.st_mode) : BE_FILE_UNKNOWN;
}

bool be_os_stat(const char *path, be_file_status *status) {
    struct stat native;
    return stat(path, &native) == 0 && convert_status(&native, status);
}

bool be_os_stat_descriptor(int descriptor, be_file_status *status) {
    struct stat native;
    return fstat(descriptor, &native) == 0 && convert_status(&native, status);
}

bool be_os_stat_standard_input(be_file_status *status) {
    return be_os_stat_descriptor(STDIN_FILENO, status);
}

bool be_os_can_write_file(const char *path) {
    return access(path, W_OK) == 0;
}

bool be_os_can_write_directory(const char *path) {
    return access(path, W_OK | X_OK) == 0;
}

int be_os_open(const char *path, be_open_mode mode) {
    static const int flags[] = {[BE_OPEN_READ] = O_RDONLY,
                                [BE_OPEN_READ_NONBLOCKING] = O_RDONLY | O_NONBLOCK,
                                [BE_OPEN_CREATE] = O_WRONLY | O_CREAT | O_EXCL,
                                [BE_OPEN_APPEND] = O_WRONLY | O_APPEND};
    return open(path, flags[mode] | O_CLOEXEC, 0666);
}

int be_os_duplicate_standard_input(void) {
    return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
}

bool be_os_close(int descriptor) {
    return close(descriptor) == 0;
}

bool be_os_is_at_start(int descriptor) {
    return lseek(descriptor, 0, SEEK_CUR) == 0;
}

/* macOS rejects a larger transfer. */
static size_t clamp_size(size_t size) {
    return size < INT_MAX ? size : INT_MAX;
}

ptrdiff_t be_os_read(int descriptor, void *bytes, size_t size) {
    ssize_t count;
    do
        count = read(descriptor, bytes, clamp_size(size));
    while (count < 0 && errno == EINTR);
    return count;
}

ptrdiff_t be_os_read_at(int descriptor, void *bytes, size_t size, uint64_t offset) {
    ssize_t count;
    do
        count = pread(descriptor, bytes, clamp_size(size), (off_t)offset);
    while (count < 0 && errno == EINTR);
    return count;
}

ptrdiff_t be_os_write(int descriptor, const void *bytes, size_t size) {
    ssize_t count;
    do
        count = write(descriptor, bytes, clamp_size(size));
    while (count < 0 && errno == EINTR);
    return count;
}

void be_os_set_permissions(int descriptor, unsigned permissions) {
    fchmod(descriptor, (mode_t)permissions);
}

bool be_os_rename(const char *old_path, const char *new_path) {
    return rename(old_path, new_path) == 0;
}

bool be_os_remove(const char *path) {
    return remove(path) == 0;
}

bool be_os_create_link(const char *target, const char *path) {
    return symlink(target, path) == 0;
}

bool be_os_create_directory(const char *path) {
    return mkdir(path, 0777) == 0;
}

be_directory_stream *be_os_open_directory(const char *path) {
    return (be_directory_stream *)opendir(path);
}

const char *be_os_read_directory(be_directory_stream *stream, be_file_type *type) {
    for (const struct dirent *entry; errno = 0, (entry = readdir((DIR *)stream));) {
        const char *name = entry->d_name;
        if (name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2])))
            continue;
        *type = entry->d_type == DT_UNKNOWN ? BE_FILE_UNKNOWN : convert_mode(DTTOIF(entry->d_type));
        return name;
    }
    return NULL;
}

void be_os_close_directory(be_directory_stream *stream) {
    closedir((DIR *)stream);
}
