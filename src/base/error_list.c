#include "base/error_list.h"

#include <string.h>

static size_t find_code(const be_error_list *error_list, be_note_code code) {
    size_t index = 0;
    while (index < error_list->count && error_list->items[index].code != code)
        index++;
    return index;
}

bool be_is_error_shown(const be_error_list *error_list, be_note_code code) {
    const size_t index = error_list ? find_code(error_list, code) : 0;
    return !error_list || index == error_list->count ||
           error_list->items[index].count < BE_MAX_ERROR_EXAMPLES;
}

bool be_record_error(be_error_list *error_list, be_note_code code, const boxeval_error *error) {
    if (!error_list || error->status != BOXEVAL_ERROR_INPUT)
        return false;
    const size_t index = find_code(error_list, code);
    if (index == error_list->count) {
        if (!BE_RESERVE(error_list->items, error_list->capacity, index + 1)) {
            error_list->arena.failed = true;
            return false;
        }
        error_list->items[error_list->count++] = (be_input_error){.code = code};
    }
    be_input_error *entry = &error_list->items[index];
    if (entry->count < BE_MAX_ERROR_EXAMPLES)
        entry->examples[entry->count] =
            be_arena_copy_string(&error_list->arena, error->message, strlen(error->message));
    entry->count++;
    return !error_list->arena.failed;
}

void be_error_list_free(be_error_list *error_list) {
    free(error_list->items);
    be_arena_free(&error_list->arena);
    *error_list = (be_error_list){};
}
