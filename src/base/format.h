/* snprintf that ignores the locale. */
#ifndef BE_BASE_FORMAT_H
#define BE_BASE_FORMAT_H

#include <stdarg.h>
#include <stddef.h>

#define BE_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

/* Both return the untruncated length, as snprintf does. */
size_t be_vformat(char *buffer, size_t size, const char *format, va_list arguments) BE_PRINTF(3, 0);
size_t be_format(char *buffer, size_t size, const char *format, ...) BE_PRINTF(3, 4);

#endif
