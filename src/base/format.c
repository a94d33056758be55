#include "base/format.h"

#include "base/os.h"

size_t be_vformat(char *buffer, size_t size, const char *format, va_list arguments) {
    const int length = be_os_format(buffer, size, format, arguments);
    return length < 0 ? 0 : (size_t)length;
}

size_t be_format(char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t length = be_vformat(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}
