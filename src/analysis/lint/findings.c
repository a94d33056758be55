#include "analysis/lint/findings.h"

#include "base/error.h"

static_assert(BE_MAX_ERROR_EXAMPLES <= BOXEVAL_FINDING_EXAMPLES,
              "a finding must fit the examples of an input error");

static const char *copy_string(be_findings *findings, const char *text) {
    return be_arena_copy_string(&findings->arena, text, strlen(text));
}

/* A new finding has a count of 0. NULL if allocation fails. */
static boxeval_finding *find_or_add_finding(be_findings *findings, const be_check *check) {
    const char *code = be_note_infos[check->code].name;
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->items[i].code, code) == 0)
            return &findings->items[i];
    if (!BE_RESERVE(findings->items, findings->capacity, findings->count + 1)) {
        findings->arena.failed = true;
        return NULL;
    }
    findings->items[findings->count] = (boxeval_finding){
        .code = code, .severity = check->severity, .message = copy_string(findings, check->message)};
    return &findings->items[findings->count++];
}

void be_add_finding(be_findings *findings, be_check_id id, const be_dataset *dataset, uint32_t row,
                    const char *format, ...) {
    boxeval_finding *finding = find_or_add_finding(findings, be_get_check(id));
    if (!finding || finding->count++ >= BOXEVAL_FINDING_EXAMPLES)
        return;
    boxeval_error example = {};
    va_list arguments;
    va_start(arguments, format);
    be_vformat(example.message, sizeof example.message, format, arguments);
    va_end(arguments);
    if (dataset)
        (void)(row == BE_NONE ? be_fail_at(&example, "%s", dataset->path)
                              : be_dataset_fail_at(dataset, row, &example));
    finding->examples[finding->example_count++] = copy_string(findings, example.message);
}

void be_findings_add_error_list(be_findings *findings, const be_error_list *error_list) {
    findings->arena.failed |= error_list->arena.failed;
    for (size_t i = 0; i < error_list->count && !findings->arena.failed; i++) {
        const be_input_error *input_error = &error_list->items[i];
        const bool is_fatal = input_error->code == BE_CODE_UNUSABLE_INPUT;
        const be_check check = {input_error->code, BOXEVAL_SEVERITY_ERROR,
                                is_fatal ? "lint stopped at this error; fix it and run again"
                                         : "eval rejects this input"};
        boxeval_finding *finding = find_or_add_finding(findings, &check);
        if (!finding)
            return;
        finding->count = input_error->count;
        finding->example_count = BE_MIN(input_error->count, BE_MAX_ERROR_EXAMPLES);
        for (size_t example = 0; example < finding->example_count; example++)
            finding->examples[example] = copy_string(findings, input_error->examples[example]);
    }
}

void be_findings_add_notes(be_findings *findings, const be_notes *notes) {
    findings->arena.failed |= notes->arena.failed;
    for (size_t i = 0; i < notes->count; i++) {
        const boxeval_note *note = &notes->items[i];
        const be_note_code code = be_find_note_code(note->code);
        boxeval_finding *finding =
            find_or_add_finding(findings, &(be_check){code, be_get_lint_severity(code), note->message});
        if (finding && !finding->count)
            finding->count = note->count;
    }
}

static void add_example(be_findings *findings, boxeval_finding *finding, const char *split,
                        const char *text) {
    if (finding->example_count == BOXEVAL_FINDING_EXAMPLES)
        return;
    boxeval_error example = {};
    be_error_set(&example, BOXEVAL_ERROR_INPUT, "%s", text);
    if (split)
        be_error_prefix(&example, "split %.100s", split);
    finding->examples[finding->example_count++] = copy_string(findings, example.message);
}

void be_findings_merge(be_findings *findings, const be_findings *added, const char *split) {
    findings->arena.failed |= added->arena.failed;
    for (size_t i = 0; i < added->count && !findings->arena.failed; i++) {
        const boxeval_finding *source = &added->items[i];
        /* A note's message has the counts of one split, so it becomes that split's example. */
        const bool is_split_note = split && !source->example_count;
        boxeval_finding *finding = find_or_add_finding(
            findings, &(be_check){be_find_note_code(source->code), source->severity,
                                  is_split_note ? "a note on these splits" : source->message});
        if (!finding)
            return;
        finding->count += source->count;
        finding->severity = BE_MIN(finding->severity, source->severity);
        if (is_split_note)
            add_example(findings, finding, split, source->message);
        for (size_t example = 0; example < source->example_count; example++)
            add_example(findings, finding, split, source->examples[example]);
    }
}

void be_findings_sort(be_findings *findings) {
    for (size_t i = 1; i < findings->count; i++)
        for (boxeval_finding *current = &findings->items[i];
             current > findings->items && current[-1].severity > current->severity; current--) {
            const boxeval_finding moved = *current;
            *current = current[-1];
            current[-1] = moved;
        }
}

void be_findings_free(be_findings *findings) {
    free(findings->items);
    be_arena_free(&findings->arena);
}
