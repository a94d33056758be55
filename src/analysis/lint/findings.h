/* Lint findings, grouped by code. */
#ifndef BE_ANALYSIS_LINT_FINDINGS_H
#define BE_ANALYSIS_LINT_FINDINGS_H

#include "analysis/lint/codes.h"
#include "base/error_list.h"
#include "model/dataset.h"

/* Initialize with {}. `arena.failed` is set if an allocation failed and findings were lost. */
typedef struct be_findings {
    boxeval_finding *items;
    size_t count, capacity;
    be_arena arena;
} be_findings;

/* Counts one occurrence. Its example starts with the location of `row` in `dataset`, or with the dataset's
 * path if `row` is BE_NONE. `dataset` is NULL if the example has its own location. */
void be_add_finding(be_findings *findings, be_check_id id, const be_dataset *dataset, uint32_t row,
                    const char *format, ...) BE_PRINTF(5, 6);

/* Add the errors and notes from loading and evaluation. A note whose code already has a finding is skipped.
 */
void be_findings_add_error_list(be_findings *findings, const be_error_list *error_list);
void be_findings_add_notes(be_findings *findings, const be_notes *notes);

/* Adds the findings of one split. Their examples are prefixed with `split`, unless it is NULL. */
void be_findings_merge(be_findings *findings, const be_findings *added, const char *split);

/* A stable sort: errors, then warnings, then notes. */
void be_findings_sort(be_findings *findings);
void be_findings_free(be_findings *findings);

#endif
