/* Loading and evaluation, shared by most subcommands. */

#include "cli.h"

/* Returns false if there is no evaluation. */
static bool print_notes(const boxeval_evaluation *evaluation) {
    if (!evaluation)
        return false;
    size_t note_count;
    const boxeval_note *notes = boxeval_notes(evaluation, &note_count);
    cli_print_notes(notes, note_count);
    return true;
}

bool cli_evaluate(cli_run *run, const cli_invocation *invocation, boxeval_error *error) {
    run->data = boxeval_load(invocation->arguments[0], invocation->arguments + 1,
                             invocation->argument_count - 1, invocation->options, error);
    run->evaluation = run->data ? boxeval_evaluate(run->data, invocation->options, error) : NULL;
    return print_notes(run->evaluation);
}

bool cli_evaluate_metrics(cli_run *run, const cli_invocation *invocation, boxeval_error *error) {
    run->evaluation = boxeval_load_and_evaluate(invocation->arguments[0], invocation->arguments + 1,
                                                invocation->argument_count - 1, invocation->options, error);
    return print_notes(run->evaluation);
}

void cli_run_free(cli_run *run) {
    boxeval_evaluation_free(run->evaluation);
    boxeval_data_free(run->data);
}
