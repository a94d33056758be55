/* What the files of this directory share. */
#ifndef BE_BASE_WINDOWS_WIN32_H
#define BE_BASE_WINDOWS_WIN32_H

#define WIN32_LEAN_AND_MEAN
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0a00 /* Windows 10 */
#include <errno.h>
#include <windows.h>

#include "base/os.h"

typedef struct be_wide_path {
    wchar_t text[BE_PATH_CAPACITY + 16];
    be_file_type device_type; /* of a pipe or a device such as NUL; otherwise BE_FILE_UNKNOWN */
} be_wide_path;

/* Makes the path absolute, in a form that has no limit of 260 characters. */
[[nodiscard]] bool be_widen_path(const char *path, be_wide_path *wide);
/* The inverse, with '/' as the separator. */
[[nodiscard]] bool be_narrow_path(const wchar_t *wide, char path[static BE_PATH_CAPACITY]);
/* Sets errno from GetLastError, and returns false. */
bool be_set_errno(void);

#endif
