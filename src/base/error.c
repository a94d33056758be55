#include "base/error.h"

#include <errno.h>
#include <string.h>

#include "base/os.h"
#include "base/unicode.h"

void be_error_set(boxeval_error *error, boxeval_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    be_vformat(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    be_make_printable(error->message);
    error->status = status;
}

void be_error_set_system(boxeval_error *error, const char *action, const char *path) {
    if (errno == ENOMEM)
        (void)be_fail_memory(error);
    else
        be_error_set(error, BOXEVAL_ERROR_SYSTEM, "cannot %s %s: %s", action, path,
                     be_os_describe_error(errno));
}

void be_error_prefix(boxeval_error *error, const char *format, ...) {
    char location[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(location, sizeof location, format, arguments);
    va_end(arguments);
    const boxeval_error cause = *error;
    be_error_set(error, cause.status, "%s: %s", location, cause.message);
}
