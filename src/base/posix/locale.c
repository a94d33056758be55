/* Numbers in the C locale, regardless of the embedding program's. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"

static locale_t enter_c_locale(void) {
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c_locale ? uselocale(c_locale) : (locale_t)0;
}

static void leave_c_locale(locale_t previous) {
    if (previous)
        freelocale(uselocale(previous));
}

int be_os_format(char *buffer, size_t size, const char *format, va_list arguments) {
    const locale_t previous = enter_c_locale();
    const int length = vsnprintf(buffer, size, format, arguments);
    leave_c_locale(previous);
    return length;
}

double be_os_parse_double(const char *text) {
    const locale_t previous = enter_c_locale();
    const double value = strtod(text, NULL);
    leave_c_locale(previous);
    return value;
}

const char *be_os_describe_error(int error_number) {
    return strerror(error_number);
}
