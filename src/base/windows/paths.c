/* Path syntax, and conversion between UTF-8 paths and those of the wide API. */
#include <string.h>
#include <wchar.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "base/windows/win32.h"

static int convert_error(DWORD code) {
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_NOT_READY:
    case ERROR_NO_UNICODE_TRANSLATION:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_NETWORK_ACCESS_DENIED:
    case ERROR_LOGON_FAILURE:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return ENOMEM;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        return EPIPE;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_CANT_RESOLVE_FILENAME:
        return ELOOP;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    default:
        return EIO;
    }
}

bool be_set_errno(void) {
    errno = convert_error(GetLastError());
    return false;
}

static bool is_separator(char byte) {
    return byte == '/' || byte == '\\';
}

char *be_os_normalize_separators(char *path) {
    for (char *cursor = path; cursor && (cursor = strchr(cursor, '\\'));)
        *cursor = '/';
    return path;
}

/* The offset after `count` components and their separators. */
static size_t skip_components(const char *path, size_t offset, int count) {
    while (count--) {
        offset += strcspn(path + offset, "/\\");
        offset += path[offset] != '\0';
    }
    return offset;
}

size_t be_os_get_root_length(const char *path) {
    if (is_separator(path[0]) && is_separator(path[1])) {
        const bool is_long_unc = path[2] == '?' && path[3] && be_ncasecmp(path + 4, "UNC", 3) == 0;
        return skip_components(path, 2, is_long_unc ? 4 : 2);
    }
    if ((unsigned)((path[0] | 0x20) - 'a') < 26 && path[1] == ':')
        return 2 + is_separator(path[2]);
    return is_separator(path[0]);
}

static bool widen_text(const char *text, wchar_t wide[static BE_PATH_CAPACITY]) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, BE_PATH_CAPACITY);
}

/* Windows strips trailing dots and spaces from a name, unless it is "." or "..". */
static int get_trimmed_length(const wchar_t *name) {
    size_t length = wcslen(name);
    while (length && wcschr(L". ", name[length - 1]))
        length--;
    return (int)(length ? length : wcslen(name));
}

bool be_os_is_same_name(const char *a, const char *b) {
    wchar_t wide_a[BE_PATH_CAPACITY], wide_b[BE_PATH_CAPACITY];
    return widen_text(a, wide_a) && widen_text(b, wide_b) &&
           CompareStringOrdinal(wide_a, get_trimmed_length(wide_a), wide_b, get_trimmed_length(wide_b),
                                TRUE) == CSTR_EQUAL;
}

/* A device's name is reserved with any extension, and with trailing spaces. */
static bool is_device_name(const char *name) {
    static const char *const devices[] = {"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"};
    size_t length = strcspn(name, "./");
    while (length && name[length - 1] == ' ')
        length--;
    for (size_t i = 0; i < BE_COUNT(devices); i++)
        if (length == strlen(devices[i]) && be_ncasecmp(name, devices[i], length) == 0)
            return true;
    if (be_ncasecmp(name, "COM", 3) != 0 && be_ncasecmp(name, "LPT", 3) != 0)
        return false;
    const bool has_superscript_digit = length == 5 && name[3] == '\xc2' && strchr("\xb9\xb2\xb3", name[4]);
    return has_superscript_digit || (length == 4 && name[3] >= '1' && name[3] <= '9');
}

bool be_os_is_valid_name(const char *path) {
    for (const char *cursor = path; *cursor; cursor++) {
        const bool is_first = cursor == path || cursor[-1] == '/', is_last = !cursor[1] || cursor[1] == '/';
        if ((unsigned char)*cursor < ' ' || strchr("<>:\"\\|?*", *cursor) ||
            (is_first && is_device_name(cursor)) || (is_last && strchr(". ", *cursor)))
            return false;
    }
    return true;
}

bool be_os_is_descriptor_path(const char *) {
    return false;
}

static bool has_prefix(const wchar_t *text, const wchar_t *prefix) {
    return _wcsnicmp(text, prefix, wcslen(prefix)) == 0;
}

static void replace_prefix(wchar_t *text, size_t length, const wchar_t *prefix) {
    wmemmove(text + wcslen(prefix), text + length, wcslen(text + length) + 1);
    wmemcpy(text, prefix, wcslen(prefix));
}

bool be_widen_path(const char *path, be_wide_path *wide) {
    wchar_t relative[BE_PATH_CAPACITY], *text = wide->text;
    if (!widen_text(path, relative))
        return be_set_errno();
    for (wchar_t *cursor = relative; (cursor = wcschr(cursor, L'/'));)
        *cursor = L'\\';
    /* Windows strips trailing dots, so it would take "directory/..." for the directory. */
    const wchar_t *separator = wcsrchr(relative, L'\\'), *name = separator ? separator + 1 : relative;
    errno = ENOENT;
    if (!*relative || (wcslen(name) > 2 && !name[wcsspn(name, L".")]))
        return false;
    const DWORD length = GetFullPathNameW(relative, BE_PATH_CAPACITY, text, NULL);
    if (length >= BE_PATH_CAPACITY)
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
    if (!length || length >= BE_PATH_CAPACITY)
        return be_set_errno();
    wide->device_type = BE_FILE_UNKNOWN;
    if (has_prefix(text, L"\\\\.\\pipe\\") || has_prefix(text, L"\\\\?\\pipe\\"))
        wide->device_type = BE_FILE_PIPE;
    else if (has_prefix(text, L"\\\\.\\"))
        wide->device_type = wcschr(text + 4, L'\\') ? BE_FILE_UNKNOWN : BE_FILE_DEVICE;
    else if (!has_prefix(text, L"\\\\"))
        replace_prefix(text, 0, L"\\\\?\\");
    else if (!has_prefix(text, L"\\\\?\\"))
        replace_prefix(text, 2, L"\\\\?\\UNC\\");
    return true;
}

bool be_narrow_path(const wchar_t *wide, char path[static BE_PATH_CAPACITY]) {
    const bool is_unc = has_prefix(wide, L"\\\\?\\UNC\\");
    wide += is_unc ? 6 : has_prefix(wide, L"\\\\?\\") && wide[4] && wide[5] == L':' ? 4 : 0;
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, BE_PATH_CAPACITY, NULL, NULL))
        return be_set_errno();
    if (is_unc)
        *path = '/';
    be_os_normalize_separators(path);
    return true;
}

bool be_os_get_working_directory(char path[static BE_PATH_CAPACITY]) {
    be_wide_path wide;
    return be_widen_path(".", &wide) && be_narrow_path(wide.text, path);
}

bool be_os_get_font_directory(size_t index, char path[static BE_PATH_CAPACITY]) {
    static const wchar_t *const directories[] = {L"%SystemRoot%\\Fonts",
                                                 L"%LOCALAPPDATA%\\Microsoft\\Windows\\Fonts"};
    wchar_t wide[BE_PATH_CAPACITY];
    const DWORD size = index < BE_COUNT(directories)
                           ? ExpandEnvironmentStringsW(directories[index], wide, BE_PATH_CAPACITY)
                           : 0;
    return size && size <= BE_PATH_CAPACITY && be_narrow_path(wide, path);
}
