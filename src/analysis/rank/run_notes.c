#include "analysis/rank/run_notes.h"

#include "base/intern.h"

constexpr size_t MAX_MESSAGES_PER_CODE = 3;

typedef struct message_group {
    const boxeval_note *note;
    be_examples labels;
    bool is_from_report;
} message_group;

typedef struct code_group {
    size_t message_count;
    be_examples omitted_labels;
    const be_run *last_omitted_run;
} code_group;

typedef struct note_groups {
    be_intern messages;
    message_group *items; /* parallel to `messages` */
    size_t capacity;
    code_group *codes;
} note_groups;

/* All messages of the first run are kept, since they may be about the ground truth. */
static bool group_note(note_groups *groups, const be_run *run, const boxeval_note *note, bool is_first_run) {
    const size_t length = strlen(note->message);
    code_group *code = &groups->codes[be_find_note_code(note->code)];
    uint32_t index = be_intern_find(&groups->messages, note->message, length);
    if (index == BE_NONE && code->message_count >= MAX_MESSAGES_PER_CODE && !is_first_run) {
        if (code->last_omitted_run != run)
            be_examples_add(&code->omitted_labels, run->label);
        code->last_omitted_run = run;
        return true;
    }
    if (index == BE_NONE) {
        if (!BE_RESERVE(groups->items, groups->capacity, groups->messages.count + 1) ||
            (index = be_intern_add(&groups->messages, note->message, length)) == BE_NONE)
            return false;
        groups->items[index] = (message_group){note, .is_from_report = run->is_report};
        code->message_count++;
    }
    be_examples_add(&groups->items[index].labels, run->label);
    return true;
}

void be_merge_run_notes(be_notes *notes, const be_run *runs, size_t run_count) {
    note_groups groups = {.codes = be_alloc_zero(BE_CODE_COUNT, sizeof *groups.codes)};
    bool ok = groups.codes != NULL;
    size_t scored_count = 0;
    for (const be_run *run = runs; ok && run < runs + run_count; run++) {
        scored_count += !run->is_report;
        ok = !run->notes.arena.failed;
        for (size_t i = 0; ok && i < run->notes.count; i++)
            ok = group_note(&groups, run, &run->notes.items[i], run == runs);
    }
    for (size_t i = 0; ok && i < groups.messages.count; i++) {
        const message_group *group = &groups.items[i];
        const bool is_shared =
            !group->is_from_report && scored_count > 1 && group->labels.count >= scored_count;
        be_add_note(notes, be_find_note_code(group->note->code), group->note->count, "%s%s%s",
                    is_shared ? "" : group->labels.text, is_shared ? "" : ": ", group->note->message);
    }
    for (be_note_code code = 0; ok && code < BE_CODE_COUNT; code++) {
        const be_examples *labels = &groups.codes[code].omitted_labels;
        be_add_note(notes, code, labels->count, "the note %s also applies to %zu more run%s: %s",
                    be_note_infos[code].name, labels->count, be_pluralize(labels->count), labels->text);
    }
    notes->arena.failed |= !ok;
    be_intern_free(&groups.messages);
    free(groups.items);
    free(groups.codes);
}
