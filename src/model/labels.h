/* A classifier's labels. These are equivalent spellings: an integer in any style ("1", "1.0", "1e+00"); a
 * name in any form that be_fold_class_name equates; and 1, true and yes, or 0, false and no, in a table that
 * has no others. */
#ifndef BE_MODEL_LABELS_H
#define BE_MODEL_LABELS_H

#include "base/intern.h"
#include "base/notes.h"

typedef enum be_boolean_label {
    BE_LABEL_NOT_BOOLEAN,
    BE_LABEL_FALSE,
    BE_LABEL_TRUE,
} be_boolean_label;

/* Initialize with {}, fill in `spellings` and `exact`, then call be_build_labels. */
typedef struct be_labels {
    be_intern spellings, keys;
    bool is_exact; /* those forms of a name are distinct labels */
    uint32_t *label_by_spelling, *label_by_key;
    be_examples merged_variants; /* spellings that were merged as such forms */
    const char **names;          /* numbers by value, then text by its bytes */
    size_t count;
    bool are_boolean; /* each is yes or no */
    be_arena arena;
} be_labels;

/* False if memory runs out. */
bool be_build_labels(be_labels *labels);
void be_labels_free(be_labels *labels);

/* In any spelling; BE_NONE if there is no such label. False if memory runs out. */
bool be_find_label(const be_labels *labels, const char *text, uint32_t *label);
be_boolean_label be_parse_boolean_label(const char *text);

/* Whether the text is a number, with either decimal mark. If it could be a fraction, it is one. */
bool be_parse_label_number(const char *text, double *value);
bool be_is_fraction(const char *text);

/* The first few names, for a message. */
be_examples be_get_label_examples(const be_labels *labels);

#endif
