/* The codes that lint can report. */
#ifndef BE_ANALYSIS_LINT_CODES_H
#define BE_ANALYSIS_LINT_CODES_H

#include <boxeval/lint.h>

#include "base/note_codes.h"

typedef struct be_check {
    be_note_code code;
    boxeval_severity severity;
    const char *message;
} be_check;

/* The checks that lint itself performs. */
typedef enum be_check_id {
    BE_CHECK_EMPTY_OBJECTS,
    BE_CHECK_OUTSIDE_OBJECTS,
    BE_CHECK_DUPLICATE_OBJECTS,
    BE_CHECK_NEAR_DUPLICATE_OBJECTS,
    BE_CHECK_CONFLICTING_OBJECTS,
    BE_CHECK_EMPTY_PREDICTIONS,
    BE_CHECK_NEGATIVE_PREDICTIONS,
    BE_CHECK_OUTSIDE_PREDICTIONS,
    BE_CHECK_DUPLICATE_PREDICTIONS,
    BE_CHECK_COPIED_LABELS,
    BE_CHECK_BAD_SHAPES,
    BE_CHECK_UNUSABLE_SHAPES,
    BE_CHECK_REPEATED_FILE_NAMES,
    BE_CHECK_REPEATED_CLASS_NAMES,
    BE_CHECK_UNUSED_CLASSES,
    BE_CHECK_RARE_CLASSES,
    BE_CHECK_UNDECLARED_IMAGES,
    BE_CHECK_UNDECLARED_CLASSES,
    BE_CHECK_IMAGES_IN_TWO_SPLITS,
    BE_CHECK_MISSING_SPLITS,
    BE_CHECK_COUNT
} be_check_id;

const be_check *be_get_check(be_check_id id);
/* Some notes are errors in a dataset, although `eval` can score it. */
boxeval_severity be_get_lint_severity(be_note_code code);

#endif
