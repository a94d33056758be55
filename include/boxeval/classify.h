/* A classifier's metrics, from a table of true labels with predicted labels or scores, or from four counts.
 */
#ifndef BOXEVAL_CLASSIFY_H
#define BOXEVAL_CLASSIFY_H

#include <boxeval/goal.h>
#include <boxeval/inputs.h>
#include <boxeval/table.h>

typedef struct boxeval_classification boxeval_classification;

/* Initialize with {0}, and set `path` or `counts`. Values are strings in command-line syntax, and are not
 * retained. */
typedef struct boxeval_classify_request {
    const char *path;   /* "-" is standard input */
    const char *counts; /* "TP,FN,FP,TN" */
    bool vpl;           /* the file is in the VPL exercise format */
    /* Columns by name, or by number from 1, if they cannot be detected. */
    const char *truth, *predicted, *score;
    bool exact_labels;     /* case, Unicode form, separators and a final period distinguish labels */
    const char *positive;  /* the label to evaluate against all others */
    const char *threshold; /* the score from which a case counts as positive */
    boxeval_goal goal;
    const char *score_type;   /* "raw", "inverted", "confidence" or "logits"; NULL infers it */
    const char *count_column; /* the column with each row's number of cases, or "none" */
} boxeval_classify_request;

/* Takes only the options of BOXEVAL_OPTION_RUNNING. */
BOXEVAL_API boxeval_classification *boxeval_classify(const boxeval_classify_request *request,
                                                     const boxeval_options *options, boxeval_error *error);

/* One row for each case, with predicted labels, scores or both. Labels are numbers or indices of texts, and
 * are case-sensitive. Initialize with {0}. */
typedef struct boxeval_classifier_arrays {
    size_t count;
    boxeval_ids true_labels, predicted_labels;
    const double *scores; /* `score_count` for each row: the positive class's score, or one for each class */
    size_t score_count;
    boxeval_ids score_labels; /* the class of each of a row's scores, if `score_count` is over 1 */
} boxeval_classifier_arrays;

/* Initialize with {0}, and set `text` or `arrays`. Both are copied. */
typedef struct boxeval_classifier_input {
    const char *text; /* the content of a file that `path` could name */
    size_t text_size;
    const boxeval_classifier_arrays *arrays;
    const char *name; /* the input's name in messages; may be NULL */
} boxeval_classifier_input;

/* The same from memory. `request` may be NULL; it has no `path` or `counts` and, for arrays, selects no
 * columns. */
BOXEVAL_API boxeval_classification *boxeval_classify_input(const boxeval_classifier_input *input,
                                                           const boxeval_classify_request *request,
                                                           const boxeval_options *options,
                                                           boxeval_error *error);
BOXEVAL_API void boxeval_classification_free(boxeval_classification *classification);

/* A metric by its name among the "metrics" in JSON: "accuracy", "fpr", "roc_auc", "threshold"... NaN if it is
 * undefined or there is no such name. */
BOXEVAL_API double boxeval_classification_metric(const boxeval_classification *classification,
                                                 const char *name);

/* The classification owns them. */
BOXEVAL_API const boxeval_note *boxeval_classification_notes(const boxeval_classification *classification,
                                                             size_t *count);

/* As text, JSON, CSV or Markdown, for boxeval_text_free. After a `vpl` request, text is that format's. */
BOXEVAL_API char *boxeval_classification_render(const boxeval_classification *classification,
                                                boxeval_format format, boxeval_error *error);

/* Writes the confusion matrix and, given scores, the ROC and precision-recall curves into `directory`. */
BOXEVAL_API bool boxeval_classification_plot(const boxeval_classification *classification,
                                             const char *directory, const boxeval_plot_options *options,
                                             boxeval_error *error);

/* The result table name at `index`, or NULL if out of range; and a table by name, for boxeval_table_free. */
BOXEVAL_API const char *boxeval_classification_get_table_name(const boxeval_classification *classification,
                                                              size_t index);
BOXEVAL_API boxeval_table *boxeval_classification_get_table(const boxeval_classification *classification,
                                                            const char *name, boxeval_error *error);

#endif
