#include <string.h>

#include "objective.h"

static const cli_option options[] = {
    CLI_OBJECTIVE_OPTIONS("precision=0.95, recall=0.9, fppi=0.1 or image-fpr=0.02"),
    {.name = "apply",
     .value_name = "FILE",
     .help = "use the thresholds that --json saved",
     .role = CLI_ROLE_INPUT},
    CLI_EXPORT_OPTION("json", BOXEVAL_FORMAT_JSON, "write the thresholds and every metric"),
    CLI_EXPORT_OPTION("csv", BOXEVAL_FORMAT_CSV, "write the box and image tables as one"),
    CLI_EXPORT_OPTION("markdown", BOXEVAL_FORMAT_MARKDOWN, "write the tables and notes"),
    CLI_LATEX_OPTION,
};

static char *render_thresholds(const void *thresholds, boxeval_format format, boxeval_error *error) {
    return boxeval_thresholds_render(thresholds, format, error);
}

static bool write_results(const cli_invocation *invocation, const boxeval_thresholds *thresholds,
                          boxeval_error *error) {
    const char *plot_directory = cli_get_value(invocation, "plots");
    size_t note_count;
    const boxeval_note *notes = boxeval_thresholds_notes(thresholds, &note_count);
    cli_print_notes(notes, note_count);
    return (!plot_directory ||
            boxeval_thresholds_plot(thresholds, plot_directory, &invocation->plot_options, error)) &&
           cli_write_exports(invocation, render_thresholds, thresholds, error);
}

static boxeval_thresholds *find_thresholds(cli_run *run, const cli_invocation *invocation,
                                           const boxeval_goal *objective, boxeval_error *error) {
    const char *saved_path = cli_get_value(invocation, "apply"), *nms = cli_get_value(invocation, "nms");
    if (saved_path && !boxeval_inherit_thresholds_options(invocation->options, saved_path, error))
        return NULL;
    if (saved_path || !nms || !strpbrk(nms, ",:"))
        return cli_evaluate(run, invocation, error)
                   ? boxeval_find_thresholds(run->evaluation, objective, saved_path, error)
                   : NULL;
    run->data = boxeval_load(invocation->arguments[0], invocation->arguments + 1,
                             invocation->argument_count - 1, invocation->options, error);
    boxeval_thresholds *thresholds =
        run->data ? boxeval_find_nms_thresholds(run->data, invocation->options, objective, error) : NULL;
    size_t note_count;
    if (thresholds) {
        const boxeval_note *notes = boxeval_notes(boxeval_thresholds_get_evaluation(thresholds), &note_count);
        cli_print_notes(notes, note_count);
    }
    return thresholds;
}

static enum cli_status run_thresholds(const cli_invocation *invocation, boxeval_error *error) {
    boxeval_goal objective;
    cli_run run = {};
    boxeval_thresholds *thresholds = NULL;
    boxeval_options_allow_no_objects(invocation->options);
    if (cli_read_objective(invocation, &objective, error) && boxeval_check_thresholds_goal(&objective, error))
        thresholds = find_thresholds(&run, invocation, &objective, error);
    const bool ok = thresholds && write_results(invocation, thresholds, error);
    boxeval_thresholds_free(thresholds);
    cli_run_free(&run);
    return ok ? CLI_SUCCESS : CLI_ERROR;
}

const cli_command cli_thresholds_command = {
    .name = "thresholds",
    .arguments = "GT PRED...",
    .summary = "confidence thresholds and their false positives",
    .description =
        "Finds the confidence for the best F1 or another objective, for all classes together and for each, "
        "and counts true positives, false negatives and false positives there, by box and by image. Keeping "
        "the predictions at or above a printed confidence gives exactly the printed counts.",
    .examples =
        "boxeval thresholds val.json val_predictions.json --target precision=0.95 --json thresholds.json\n"
        "boxeval thresholds test.json test_predictions.json --apply thresholds.json\n"
        "boxeval thresholds val.json raw_predictions.json --nms 0.4:0.8:0.05 --plots plots\n"
        "boxeval thresholds data.yaml predictions.json --conf 0.25 --prevalence 0.001 --negatives 100000\n",
    .options = options,
    .option_count = CLI_COUNT(options),
    .option_sets = CLI_LOADING | CLI_SCORING | CLI_PLOTS,
    .min_argument_count = 2,
    .run = run_thresholds,
};
