/* The options handle, and the checks by which a function applies each option or fails. */
#ifndef BE_API_OPTIONS_H
#define BE_API_OPTIONS_H

#include "options/table.h"

struct boxeval_options {
    be_options core;
    const char *values[BE_MAX_OPTIONS]; /* in the order of be_option_table */
    be_arena arena;
};

/* Bits for the options that a function applies. */
enum : unsigned {
    BE_STAGE_LOADING = 1U << BOXEVAL_OPTION_LOADING,
    BE_STAGE_SCORING = 1U << BOXEVAL_OPTION_SCORING,
    BE_STAGE_RUNNING = 1U << BOXEVAL_OPTION_RUNNING,
    BE_STAGE_RESAMPLING = 1U << BOXEVAL_OPTION_RESAMPLING,
    BE_STAGE_HTML = 1U << BOXEVAL_OPTION_HTML,
    BE_STAGE_SLICING = 1U << 16, /* the loading options with `is_report_only` */
    BE_STAGES_AFTER_LOADING = BE_STAGE_SCORING | BE_STAGE_RUNNING | BE_STAGE_RESAMPLING | BE_STAGE_HTML,
};

/* A copy of `options`, with the values of `defaults` for those that it lacks. Either may be NULL. Callbacks
 * come from `options` alone, since the user data of an earlier call may have been freed. */
boxeval_options *be_merge_options(const boxeval_options *options, const boxeval_options *defaults,
                                  boxeval_error *error);

/* Fails if an option outside `stages` differs from its default. `function` is for the message. */
[[nodiscard]] bool be_check_applied_options(const boxeval_options *options, unsigned stages,
                                            const char *function, boxeval_error *error);
/* Fails if an option outside `stages` differs from `fixed`, the options of the data or of an evaluation. */
[[nodiscard]] bool be_check_fixed_options(const boxeval_options *options, unsigned stages,
                                          const boxeval_options *fixed, boxeval_error *error);
/* Fails if `other` sets a resampling option to a value that `applied`, the bootstrap's options, lacks. */
[[nodiscard]] bool be_check_same_resampling(const boxeval_options *other, const boxeval_options *applied,
                                            boxeval_error *error);
/* Fails if --group-by names a field that the data was not loaded with. */
[[nodiscard]] bool be_check_group_field(const boxeval_options *options, const boxeval_options *loading,
                                        boxeval_error *error);
/* Fails on an option that needs files. `path_inputs` has the be_input_role of each input that is a path. */
[[nodiscard]] bool be_check_path_options(const boxeval_options *options, unsigned path_inputs,
                                         boxeval_error *error);

#endif
