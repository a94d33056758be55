/* Findings about usable data, counted rather than repeated. Messages go into reports, so they name no paths.
 */
#ifndef BE_BASE_NOTES_H
#define BE_BASE_NOTES_H

#include "base/memory.h"
#include "base/note_codes.h"
#include "base/string_buffer.h"

/* Initialize with {}. `arena.failed` means that a note was dropped because memory ran out. */
typedef struct be_notes {
    boxeval_note *items;
    size_t count, capacity;
    be_arena arena;
} be_notes;

/* Adds a note unless `count` is 0. */
void be_add_note(be_notes *notes, be_note_code code, size_t count, const char *format, ...) BE_PRINTF(4, 5);
void be_notes_append(be_notes *notes, const be_notes *source);
/* Appends the notes whose message `notes` lacks, prefixed with `label` unless it is NULL. */
void be_notes_merge(be_notes *notes, const be_notes *source, const char *label);
bool be_has_note(const be_notes *notes, const boxeval_note *note);
void be_notes_free(be_notes *notes);

/* The first few of many values, for a message: "a, b, c, ...". Initialize with {}. */
typedef struct be_examples {
    char text[256];
    size_t count; /* including those not shown */
    bool is_truncated;
} be_examples;

void be_examples_add(be_examples *examples, const char *value);

#endif
