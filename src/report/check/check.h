/* A gate's results, in each of their formats. */
#ifndef BE_REPORT_CHECK_CHECK_H
#define BE_REPORT_CHECK_CHECK_H

#include "analysis/gate/gate.h"
#include "report/eval/report.h"

#define BE_GATE_TITLE "boxeval check"

typedef struct be_gate_report {
    const be_gate *gate;
    const be_report *report; /* of the evaluation under test */
    const char *inherited;   /* the options that came from the baseline, in command-line syntax; may be "" */
} be_gate_report;

/* The caller frees the text. NULL after an error. */
char *be_render_gate(const be_gate_report *report, boxeval_format format, boxeval_error *error);
/* The same for a gate that could not be applied. */
char *be_render_gate_error(const char *message, boxeval_format format, boxeval_error *error);

/* The rule as text, without its class: "mAP drop <= 0.005", or "segm.mAP drop <= 0.005" unless the run has
 * boxes alone. */
typedef struct be_rule_title {
    char text[128];
} be_rule_title;
be_rule_title be_format_rule_title(const be_gate *gate, const be_gate_result *result);
/* NULL for a result that is not about one class. */
const be_class *be_get_result_class(const be_gate *gate, const be_gate_result *result);

/* tables.c: a row for each of `gate->results`. */
be_report_table be_make_gate_result_table(const be_gate *gate);

/* document.c */
void be_write_gate(be_document_writer *document, const be_gate_report *report);

/* junit.c */
void be_add_junit(be_string_buffer *text, const be_gate *gate);
void be_add_junit_error(be_string_buffer *text, const char *message);

#endif
