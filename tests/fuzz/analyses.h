/* Runs one subcommand's analysis and renderer on a fuzz target's inputs, and checks the results. */
#ifndef BE_TESTS_FUZZ_ANALYSES_H
#define BE_TESTS_FUZZ_ANALYSES_H

#include <boxeval/boxeval.h>

typedef struct fuzz_run {
    const char *ground_truth, *predictions, *other_predictions; /* paths */
    boxeval_options *options;
    unsigned analysis; /* any number; selects the subcommand */
    unsigned variant;  /* below 256; selects its settings */
    boxeval_format format;
    /* Set by fuzz_run_analysis. */
    boxeval_data *data;
    boxeval_evaluation *evaluation;
    const boxeval_plot_options *plots; /* usually NULL, since drawing is slow */
    boxeval_error error;
} fuzz_run;

void fuzz_run_analysis(fuzz_run *run);
/* Checks text in `run->format` and frees it. If `text` is NULL, checks `run->error`. */
void fuzz_check_text(const fuzz_run *run, char *text);

#endif
