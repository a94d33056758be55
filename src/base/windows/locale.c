/* Numbers in the C locale. MinGW-w64's conversions round as glibc's do; those of the UCRT vary by release. */
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"

typedef struct saved_locale {
    int thread_mode; /* 0 if the locale was not changed */
    char name[256];
} saved_locale;

static void enter_c_locale(saved_locale *saved) {
    saved->thread_mode = 0;
    if (strcmp(localeconv()->decimal_point, ".") == 0)
        return;
    saved->thread_mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    snprintf(saved->name, sizeof saved->name, "%s", setlocale(LC_NUMERIC, NULL));
    setlocale(LC_NUMERIC, "C");
}

static void leave_c_locale(const saved_locale *saved) {
    if (saved->thread_mode) {
        setlocale(LC_NUMERIC, saved->name);
        _configthreadlocale(saved->thread_mode);
    }
}

int be_os_format(char *buffer, size_t size, const char *format, va_list arguments) {
    saved_locale saved;
    enter_c_locale(&saved);
    const int length = __mingw_vsnprintf(buffer, size, format, arguments);
    leave_c_locale(&saved);
    return length;
}

double be_os_parse_double(const char *text) {
    saved_locale saved;
    enter_c_locale(&saved);
    const double value = __mingw_strtod(text, NULL);
    leave_c_locale(&saved);
    return value;
}

const char *be_os_describe_error(int error_number) {
    switch (error_number) {
    case EBUSY:
        return "another program, such as Excel, has the file open; close it there";
    case ELOOP:
        return "Too many levels of symbolic links";
    case ENAMETOOLONG:
        return "File name too long";
    default:
        return strerror(error_number);
    }
}
