/* Options for loading and evaluating, with the names and values of the command line. Wherever a
 * function takes options, it keeps its own copy, and NULL sets none. Those given at load time are the
 * defaults for the evaluation, except for callbacks. An option that a function cannot apply is a usage error,
 * unless the data or evaluation already has that value (docs/c-api.md). */
#ifndef BOXEVAL_OPTIONS_H
#define BOXEVAL_OPTIONS_H

#include <boxeval/common.h>

typedef struct boxeval_options boxeval_options;

BOXEVAL_API boxeval_options *boxeval_options_new(boxeval_error *error);
BOXEVAL_API boxeval_options *boxeval_options_copy(const boxeval_options *options, boxeval_error *error);
BOXEVAL_API void boxeval_options_free(boxeval_options *options);

/* Sets an option, as in ("max-dets", "300"). A switch takes "true" or "false". The value is copied. If it
 * names a pipe, that is read now. It replaces an earlier value, except that "merge" adds to it. */
BOXEVAL_API bool boxeval_options_set(boxeval_options *options, const char *name, const char *value,
                                     boxeval_error *error);
/* The value that was set, which the options own, or NULL. */
BOXEVAL_API const char *boxeval_options_get(const boxeval_options *options, const char *name);

/* Called often during long work, from any thread but one at a time. `fraction` runs from 0 to 1. */
typedef void boxeval_progress(void *user, const char *activity, double fraction);
BOXEVAL_API void boxeval_options_on_progress(boxeval_options *options, boxeval_progress *progress,
                                             void *user);

/* Once another thread or a signal handler sets `*flag`, loading, evaluating and resampling with these options
 * soon fail with BOXEVAL_ERROR_CANCELED. The flag has to outlive their results. */
BOXEVAL_API void boxeval_options_set_cancel_flag(boxeval_options *options, const bool *flag);

/* Makes the evaluation of masks, keypoints and rotated boxes faster, by computing only the overlaps that can
 * match. Its error analysis, confusion matrix, table of matches, plots and HTML are then unavailable. */
BOXEVAL_API void boxeval_options_skip_error_analysis(boxeval_options *options);

/* What was read for the ground truth, or for one run's predictions. It is valid during the call. */
typedef struct boxeval_input_summary {
    bool is_ground_truth;
    const char *path;   /* the file or directory that has the boxes; the first of several shards */
    const char *format; /* as in a report's `inputs` */
    const char *split;  /* NULL if the data has none */
    size_t image_count, box_count;
    const char *const *files; /* every file that was read or found: labels, lists, names and images */
    size_t file_count;
} boxeval_input_summary;

/* An observer stops the work by filling in `error` and returning false. It runs on the calling thread. */
typedef bool boxeval_input_observer(void *user, const boxeval_input_summary *input, boxeval_error *error);
typedef bool boxeval_plot_file_observer(void *user, const char *path, boxeval_error *error);
/* Called after each input is read from files. */
BOXEVAL_API void boxeval_options_on_input(boxeval_options *options, boxeval_input_observer *observer,
                                          void *user);
/* Called with the path of each plot file before it is written. */
BOXEVAL_API void boxeval_options_on_plot_file(boxeval_options *options, boxeval_plot_file_observer *observer,
                                              void *user);

typedef enum boxeval_option_stage {
    BOXEVAL_OPTION_LOADING,    /* used where data is loaded */
    BOXEVAL_OPTION_SCORING,    /* used where it is evaluated */
    BOXEVAL_OPTION_RUNNING,    /* used by both, and never changes a result */
    BOXEVAL_OPTION_RESAMPLING, /* used where intervals are computed */
    BOXEVAL_OPTION_HTML,       /* given where data is evaluated, and used where that is rendered as HTML */
    /* Only in boxeval_get_gate_option. */
    BOXEVAL_OPTION_GATE_RULES,
    BOXEVAL_OPTION_GATE_BASELINE,
} boxeval_option_stage;

typedef struct boxeval_option_info {
    const char *name;
    const char *value; /* the name of its value in help text; NULL for a switch */
    const char *help;
    const char *choices; /* common values, separated by spaces; may be NULL */
    boxeval_option_stage stage;
    bool may_name_file;
} boxeval_option_info;

/* The option at `index`, or NULL if `index` is out of range. */
BOXEVAL_API const boxeval_option_info *boxeval_option_at(size_t index);

#endif
