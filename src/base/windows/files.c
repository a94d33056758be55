/* Files and directories. A descriptor is a handle, of which only 32 bits are significant. */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "base/windows/win32.h"

constexpr size_t MAX_TRANSFER_BYTES = 16 << 20;      /* network drives fail on large transfers */
constexpr DWORD MAX_RETRY_DELAY_MILLISECONDS = 1024; /* the delays double, for two seconds in total */

/* A pipe delivers an empty write as a read of 0 bytes. Under Wine, the end of a Unix pipe repeats them. */
constexpr int MAX_EMPTY_READS = 64;

static HANDLE open_handle(const be_wide_path *path, DWORD access, DWORD disposition, DWORD flags) {
    return CreateFileW(path->text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       disposition, flags, NULL);
}

static HANDLE open_metadata(const be_wide_path *path) {
    return open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

/* Keeps the last error on failure. */
static bool can_open(const be_wide_path *path, DWORD access) {
    const HANDLE handle = open_handle(path, access, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    return handle != INVALID_HANDLE_VALUE && CloseHandle(handle);
}

static bool is_directory(const be_wide_path *path) {
    const DWORD attributes = GetFileAttributesW(path->text);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY);
}

/* Virus scanners and indexers hold a file briefly after it changes. Initialize `*delay` to 1. */
static bool wait_before_retry(DWORD *delay) {
    if (*delay > MAX_RETRY_DELAY_MILLISECONDS)
        return false;
    Sleep(*delay);
    *delay *= 2;
    return true;
}

/* Some RAM disks and virtual drives have no final paths. */
static bool get_final_path(HANDLE handle, wchar_t path[static BE_PATH_CAPACITY]) {
    const DWORD length = GetFinalPathNameByHandleW(handle, path, BE_PATH_CAPACITY, 0);
    return length && length < BE_PATH_CAPACITY;
}

bool be_os_get_real_path(const char *path, char real_path[static BE_PATH_CAPACITY]) {
    be_wide_path wide;
    if (!be_widen_path(path, &wide))
        return false;
    if (wide.device_type)
        return be_narrow_path(wide.text, real_path);
    const HANDLE handle = open_metadata(&wide);
    if (handle == INVALID_HANDLE_VALUE)
        return be_set_errno();
    wchar_t final_path[BE_PATH_CAPACITY];
    const bool has_final_path = get_final_path(handle, final_path);
    CloseHandle(handle);
    return be_narrow_path(has_final_path ? final_path : wide.text, real_path);
}

/* ReFS needs 128 bits. Some network file systems give every file the index 0, so its path identifies it. */
static be_file_id get_file_id(HANDLE handle, const BY_HANDLE_FILE_INFORMATION *information) {
    be_file_id id = {.device = information->dwVolumeSerialNumber,
                     .inode = (uint64_t)information->nFileIndexHigh << 32 | information->nFileIndexLow};
    FILE_ID_INFO long_id;
    if (GetFileInformationByHandleEx(handle, FileIdInfo, &long_id, sizeof long_id)) {
        id.device = long_id.VolumeSerialNumber;
        memcpy(&id.inode, long_id.FileId.Identifier, 8);
        memcpy(&id.inode_high, long_id.FileId.Identifier + 8, 8);
    }
    wchar_t path[BE_PATH_CAPACITY];
    if (!id.inode && !id.inode_high && get_final_path(handle, path))
        for (const wchar_t *cursor = _wcsupr(path); *cursor; cursor++)
            id.inode = (id.inode ^ *cursor) * UINT64_C(0x100000001b3); /* FNV-1a */
    return id;
}

static bool stat_handle(HANDLE handle, be_file_status *status) {
    const DWORD type = GetFileType(handle);
    *status = (be_file_status){.type = type == FILE_TYPE_PIPE ? BE_FILE_PIPE : BE_FILE_DEVICE};
    if (type == FILE_TYPE_PIPE || type == FILE_TYPE_CHAR)
        return true;
    BY_HANDLE_FILE_INFORMATION information;
    if (!GetFileInformationByHandle(handle, &information)) { /* under Wine, for a redirected stream */
        LARGE_INTEGER size = {};
        const bool has_size = GetFileSizeEx(handle, &size) || be_set_errno();
        *status = (be_file_status){.type = BE_FILE_REGULAR,
                                   .size = (uint64_t)size.QuadPart,
                                   .id = get_file_id(handle, &(BY_HANDLE_FILE_INFORMATION){})};
        return has_size;
    }
    status->type =
        information.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? BE_FILE_DIRECTORY : BE_FILE_REGULAR;
    status->size = (uint64_t)information.nFileSizeHigh << 32 | information.nFileSizeLow;
    status->id = get_file_id(handle, &information);
    return true;
}

/* Opening a named pipe would consume its connection. */
static bool stat_path(const be_wide_path *path, be_file_status *status) {
    *status = (be_file_status){.type = path->device_type};
    if (path->device_type)
        return true;
    const HANDLE handle = open_metadata(path);
    if (handle == INVALID_HANDLE_VALUE)
        return be_set_errno();
    const bool ok = stat_handle(handle, status);
    CloseHandle(handle);
    return ok;
}

be_file_type be_os_get_file_type(const char *path) {
    be_wide_path wide;
    if (!be_widen_path(path, &wide))
        return BE_FILE_UNKNOWN;
    const DWORD attributes = wide.device_type ? 0 : GetFileAttributesW(wide.text);
    if (attributes == INVALID_FILE_ATTRIBUTES) {
        be_set_errno();
        return BE_FILE_UNKNOWN;
    }
    be_file_status status;
    if (wide.device_type || (attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return stat_path(&wide, &status) ? status.type : BE_FILE_UNKNOWN;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? BE_FILE_DIRECTORY : BE_FILE_REGULAR;
}

bool be_os_stat(const char *path, be_file_status *status) {
    be_wide_path wide;
    return be_widen_path(path, &wide) && stat_path(&wide, status);
}

bool be_os_stat_descriptor(int descriptor, be_file_status *status) {
    return stat_handle(LongToHandle(descriptor), status);
}

bool be_os_stat_standard_input(be_file_status *status) {
    return stat_handle(GetStdHandle(STD_INPUT_HANDLE), status);
}

bool be_os_can_write_file(const char *path) {
    be_wide_path wide;
    if (!be_widen_path(path, &wide))
        return false;
    for (DWORD delay = 1; !wide.device_type && !can_open(&wide, FILE_WRITE_DATA);) {
        be_set_errno();
        if (errno != EBUSY || !wait_before_retry(&delay))
            return false;
    }
    return true;
}

bool be_os_can_write_directory(const char *path) {
    be_wide_path wide;
    if (!be_widen_path(path, &wide))
        return false;
    if (be_os_get_file_type(path) == BE_FILE_REGULAR) {
        errno = ENOTDIR;
        return false;
    }
    /* Users may add only directories to C:\. A directory that a program holds is still writable. */
    return can_open(&wide, FILE_ADD_FILE) || can_open(&wide, FILE_ADD_SUBDIRECTORY) ||
           GetLastError() == ERROR_SHARING_VIOLATION || be_set_errno();
}

int be_os_open(const char *path, be_open_mode mode) {
    be_wide_path wide;
    if (!be_widen_path(path, &wide))
        return -1;
    errno = ENOENT; /* a name in the data, such as "con.jpg", must not read the console */
    if (mode == BE_OPEN_READ_NONBLOCKING && wide.device_type)
        return -1;
    const bool is_writing = mode == BE_OPEN_CREATE || mode == BE_OPEN_APPEND;
    const DWORD access = !is_writing                                   ? GENERIC_READ
                         : mode == BE_OPEN_APPEND && !wide.device_type ? FILE_APPEND_DATA | SYNCHRONIZE
                                                                       : GENERIC_WRITE;
    const HANDLE handle = open_handle(&wide, access, mode == BE_OPEN_CREATE ? CREATE_NEW : OPEN_EXISTING,
                                      FILE_ATTRIBUTE_NORMAL);
    if (handle == INVALID_HANDLE_VALUE) {
        be_set_errno();
        if (errno == EACCES && is_directory(&wide))
            errno = mode == BE_OPEN_CREATE ? EEXIST : EISDIR;
    }
    return HandleToLong(handle);
}

int be_os_duplicate_standard_input(void) {
    const HANDLE process = GetCurrentProcess();
    HANDLE copy;
    if (DuplicateHandle(process, GetStdHandle(STD_INPUT_HANDLE), process, &copy, 0, FALSE,
                        DUPLICATE_SAME_ACCESS))
        return HandleToLong(copy);
    be_set_errno();
    return -1;
}

bool be_os_close(int descriptor) {
    return CloseHandle(LongToHandle(descriptor)) || be_set_errno();
}

bool be_os_is_at_start(int descriptor) {
    const HANDLE handle = LongToHandle(descriptor);
    const DWORD type = GetFileType(handle);
    DWORD mode;
    if (type == FILE_TYPE_CHAR)
        return !GetConsoleMode(handle, &mode);
    LARGE_INTEGER offset;
    return type == FILE_TYPE_DISK && SetFilePointerEx(handle, (LARGE_INTEGER){}, &offset, FILE_CURRENT) &&
           !offset.QuadPart;
}

static ptrdiff_t read_handle(HANDLE handle, void *bytes, size_t size, OVERLAPPED *position) {
    DWORD count;
    for (int empty_count = 0;
         ReadFile(handle, bytes, (DWORD)BE_MIN(size, MAX_TRANSFER_BYTES), &count, position);)
        if (count || !size || GetFileType(handle) != FILE_TYPE_PIPE || ++empty_count == MAX_EMPTY_READS)
            return count;
    if (GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE)
        return 0;
    be_set_errno();
    return -1;
}

ptrdiff_t be_os_read(int descriptor, void *bytes, size_t size) {
    return read_handle(LongToHandle(descriptor), bytes, size, NULL);
}

ptrdiff_t be_os_read_at(int descriptor, void *bytes, size_t size, uint64_t offset) {
    return read_handle(LongToHandle(descriptor), bytes, size,
                       &(OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)});
}

ptrdiff_t be_os_write(int descriptor, const void *bytes, size_t size) {
    DWORD count;
    if (WriteFile(LongToHandle(descriptor), bytes, (DWORD)BE_MIN(size, MAX_TRANSFER_BYTES), &count, NULL))
        return count;
    be_set_errno();
    return -1;
}

/* A new file inherits the access control list of its directory. */
void be_os_set_permissions(int, unsigned) {
}

bool be_os_rename(const char *old_path, const char *new_path) {
    be_wide_path source, target;
    if (!be_widen_path(old_path, &source) || !be_widen_path(new_path, &target))
        return false;
    const DWORD flags = is_directory(&source) ? 0 : MOVEFILE_REPLACE_EXISTING;
    for (DWORD delay = 1; !MoveFileExW(source.text, target.text, flags);) {
        be_set_errno();
        /* An open target, or an open file below the source, is also reported as ERROR_ACCESS_DENIED. */
        if (errno == EACCES && (can_open(&target, DELETE) || GetLastError() != ERROR_ACCESS_DENIED))
            errno = EBUSY;
        if (errno != EBUSY || !wait_before_retry(&delay))
            return false;
    }
    return true;
}

bool be_os_remove(const char *path) {
    be_wide_path wide;
    if (!be_widen_path(path, &wide))
        return false;
    for (DWORD delay = 1; !(is_directory(&wide) ? RemoveDirectoryW(wide.text) : DeleteFileW(wide.text));) {
        be_set_errno();
        if (errno != EBUSY || !wait_before_retry(&delay))
            return false;
    }
    return true;
}

bool be_os_create_link(const char *target, const char *path) {
    be_wide_path wide_target, wide_path;
    return be_widen_path(target, &wide_target) && be_widen_path(path, &wide_path) &&
           (CreateHardLinkW(wide_path.text, wide_target.text, NULL) ||
            CopyFileW(wide_target.text, wide_path.text, TRUE) || be_set_errno());
}

bool be_os_create_directory(const char *path) {
    be_wide_path wide;
    if (!be_widen_path(path, &wide))
        return false;
    if (CreateDirectoryW(wide.text, NULL))
        return true;
    be_set_errno();
    if (errno == EACCES && is_directory(&wide))
        errno = EEXIST;
    return false;
}

struct be_directory_stream {
    HANDLE handle; /* invalid for an empty root directory, which has no "." */
    bool has_unread_entry;
    WIN32_FIND_DATAW entry;
    char name[BE_PATH_CAPACITY];
};

be_directory_stream *be_os_open_directory(const char *path) {
    const be_file_type type = be_os_get_file_type(path);
    if (type && type != BE_FILE_DIRECTORY)
        errno = ENOTDIR;
    be_wide_path pattern;
    if (type != BE_FILE_DIRECTORY || !be_widen_path(path, &pattern))
        return NULL;
    be_directory_stream *stream = malloc(sizeof *stream);
    if (!stream)
        return NULL;
    wcscat(pattern.text, pattern.text[wcslen(pattern.text) - 1] == L'\\' ? L"*" : L"\\*");
    stream->handle = FindFirstFileExW(pattern.text, FindExInfoBasic, &stream->entry, FindExSearchNameMatch,
                                      NULL, FIND_FIRST_EX_LARGE_FETCH);
    stream->has_unread_entry = stream->handle != INVALID_HANDLE_VALUE;
    if (stream->has_unread_entry || GetLastError() == ERROR_FILE_NOT_FOUND)
        return stream;
    be_set_errno();
    free(stream);
    return NULL;
}

/* Other reparse points, such as OneDrive's, are ordinary files. */
static be_file_type get_entry_type(const WIN32_FIND_DATAW *entry) {
    if ((entry->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
        IsReparseTagNameSurrogate(entry->dwReserved0))
        return BE_FILE_LINK;
    return entry->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? BE_FILE_DIRECTORY : BE_FILE_REGULAR;
}

const char *be_os_read_directory(be_directory_stream *stream, be_file_type *type) {
    errno = 0;
    if (stream->handle == INVALID_HANDLE_VALUE)
        return NULL;
    while (stream->has_unread_entry || FindNextFileW(stream->handle, &stream->entry)) {
        stream->has_unread_entry = false;
        const wchar_t *name = stream->entry.cFileName;
        if (wcscmp(name, L".") == 0 || wcscmp(name, L"..") == 0)
            continue;
        *type = get_entry_type(&stream->entry);
        return be_narrow_path(name, stream->name) ? stream->name : NULL;
    }
    if (GetLastError() != ERROR_NO_MORE_FILES)
        be_set_errno();
    return NULL;
}

void be_os_close_directory(be_directory_stream *stream) {
    if (stream->handle != INVALID_HANDLE_VALUE)
        FindClose(stream->handle);
    free(stream);
}
