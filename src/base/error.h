/* Filling the caller's error record. Each be_fail macro evaluates to false, for `return be_fail(...)`. */
#ifndef BE_BASE_ERROR_H
#define BE_BASE_ERROR_H

#include <boxeval/common.h>

#include "base/string_buffer.h"

void be_error_set(boxeval_error *error, boxeval_status status, const char *format, ...) BE_PRINTF(3, 4);
/* Reports errno for an action on a path: "cannot read x.json: No such file or directory". */
void be_error_set_system(boxeval_error *error, const char *action, const char *path);
/* Prepends "LOCATION: " to the message. */
void be_error_prefix(boxeval_error *error, const char *format, ...) BE_PRINTF(2, 3);

/* False for a failure that says nothing about the input or the options. */
static inline bool be_is_rejection(const boxeval_error *error) {
    return error->status == BOXEVAL_ERROR_INPUT || error->status == BOXEVAL_ERROR_USAGE;
}

static inline bool be_false(void) {
    return false;
}

#define be_fail(error, ...) (be_error_set(error, BOXEVAL_ERROR_INPUT, __VA_ARGS__), be_false())
#define be_fail_usage(error, ...) (be_error_set(error, BOXEVAL_ERROR_USAGE, __VA_ARGS__), be_false())
#define be_fail_memory(error) (be_error_set(error, BOXEVAL_ERROR_MEMORY, "out of memory"), be_false())
#define be_fail_system(error, action, path) (be_error_set_system(error, action, path), be_false())
#define be_fail_at(error, ...) (be_error_prefix(error, __VA_ARGS__), be_false())

#endif
