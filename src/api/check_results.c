/* The results of a check, as text and as tables. */
#include "api/check_run.h"
#include "api/table.h"
#include "base/unicode.h"
#include "report/check/check.h"

bool boxeval_check_passed(const boxeval_check *check) {
    return be_has_gate_passed(&check->core);
}

const boxeval_note *boxeval_check_notes(const boxeval_check *check, size_t *count) {
    *count = check->notes.count;
    return check->notes.items;
}

char *boxeval_check_render(const boxeval_check *check, boxeval_format format, boxeval_error *error) {
    const be_gate_report report = {&check->core, &check->candidate_run.evaluation->report,
                                   be_string_get(&check->candidate_run.inherited)};
    return be_render_gate(&report, format, error);
}

char *boxeval_check_render_error(const boxeval_error *cause, boxeval_format format, boxeval_error *error) {
    char message[sizeof cause->message];
    be_format(message, sizeof message, "%s", cause->message);
    be_make_printable(message);
    return be_render_gate_error(message, format, error);
}

static be_table_request offer_tables(const boxeval_check *check, const char *name) {
    be_table_request request = {.name = name};
    if (be_offer_table(&request, "results"))
        request.table = be_make_gate_result_table(&check->core);
    if (be_offer_table(&request, "metrics"))
        request.table = be_make_metric_table(check->core.evaluation);
    if (be_offer_table(&request, "notes"))
        request.table = be_make_note_table(check->core.notes);
    return request;
}

const char *boxeval_check_get_table_name(const boxeval_check *check, size_t index) {
    return be_get_offered_name(offer_tables(check, NULL), index);
}

boxeval_table *boxeval_check_get_table(const boxeval_check *check, const char *name, boxeval_error *error) {
    return be_release_table(offer_tables(check, name), error);
}
