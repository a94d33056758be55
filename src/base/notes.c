#include "base/notes.h"

#include <string.h>

#include "base/unicode.h"

#define MAX_EXAMPLES 5
#define MAX_EXAMPLE_BYTES 100

void be_add_note(be_notes *notes, be_note_code code, size_t count, const char *format, ...) {
    if (!count)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    be_make_printable(message);
    const char *copy = be_arena_copy_string(&notes->arena, message, strlen(message));
    if (copy && BE_RESERVE(notes->items, notes->capacity, notes->count + 1))
        notes->items[notes->count++] = (boxeval_note){be_note_infos[code].name, count, copy};
    else
        notes->arena.failed = true;
}

void be_notes_append(be_notes *notes, const be_notes *source) {
    for (size_t i = 0; i < source->count; i++)
        be_add_note(notes, be_find_note_code(source->items[i].code), source->items[i].count, "%s",
                    source->items[i].message);
    notes->arena.failed |= source->arena.failed;
}

bool be_has_note(const be_notes *notes, const boxeval_note *note) {
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->items[i].message, note->message) == 0)
            return true;
    return false;
}

void be_notes_merge(be_notes *notes, const be_notes *source, const char *label) {
    for (size_t i = 0; i < source->count; i++)
        if (!be_has_note(notes, &source->items[i]))
            be_add_note(notes, be_find_note_code(source->items[i].code), source->items[i].count, "%s%s%s",
                        label ? label : "", label ? ": " : "", source->items[i].message);
    notes->arena.failed |= source->arena.failed;
}

void be_notes_free(be_notes *notes) {
    free(notes->items);
    be_arena_free(&notes->arena);
    *notes = (be_notes){};
}

void be_examples_add(be_examples *examples, const char *value) {
    examples->count++;
    if (examples->is_truncated)
        return;
    const size_t text_length = strlen(examples->text);
    const char *separator = text_length ? ", " : "";
    size_t length = strnlen(value, MAX_EXAMPLE_BYTES);
    while (length && (value[length] & 0xc0) == 0x80) /* inside a UTF-8 sequence */
        length--;
    examples->is_truncated =
        examples->count > MAX_EXAMPLES || text_length + length + sizeof ", ..., ..." > sizeof examples->text;
    if (examples->is_truncated)
        be_format(examples->text + text_length, sizeof examples->text - text_length, "%s...", separator);
    else
        be_format(examples->text + text_length, sizeof examples->text - text_length, "%s%.*s%s", separator,
                  (int)length, value, value[length] ? "..." : "");
}
