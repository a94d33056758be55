/* Input errors that are collected instead of ending the run, so that `lint` can report them all at once. */
#ifndef BE_BASE_ERROR_LIST_H
#define BE_BASE_ERROR_LIST_H

#include <boxeval/common.h>

#include "base/memory.h"
#include "base/note_codes.h"

#define BE_MAX_ERROR_EXAMPLES 5

typedef struct be_input_error {
    be_note_code code;
    size_t count;
    const char *examples[BE_MAX_ERROR_EXAMPLES]; /* the first messages, each with its location */
} be_input_error;

/* Initialize with {}. Not thread-safe. `arena.failed` means that an error was dropped. */
typedef struct be_error_list {
    be_input_error *items;
    size_t count, capacity;
    be_arena arena;
} be_error_list;

/* Whether processing may continue after `error`: true after counting it under `code`; false if `error_list`
 * is NULL or it is not an input error. Use: `ok = read_row() || be_record_error(...)`. */
[[nodiscard]] bool be_record_error(be_error_list *error_list, be_note_code code, const boxeval_error *error);
/* Whether the next message under `code` will be shown, so that its location is worth computing. */
bool be_is_error_shown(const be_error_list *error_list, be_note_code code);
void be_error_list_free(be_error_list *error_list);

#endif
