
#include "base/os.h"
#include "objective.h"

static const cli_option options[] = {
    {.name = "counts", .value_name = "TP,FN,FP,TN", .help = "binary confusion counts, instead of FILE"},
    {.name = "positive",
     .value_name = "LABEL",
     .help = "evaluate this label against the rest (default: 1, true or yes)"},
    {.name = "threshold",
     .value_name = "SCORE",
     .help = "the minimum score that counts as positive (default 0.5)"},
    CLI_OBJECTIVE_OPTIONS("precision=0.95, recall=0.9 or fpr=0.02"),
    {.name = "truth", .value_name = "COLUMN", .help = "the true labels' column, by name or by number from 1"},
    {.name = "predicted", .value_name = "COLUMN", .help = "the predicted labels' column"},
    {.name = "score", .value_name = "COLUMN", .help = "the column of the positive class's scores"},
    {.name = "score-type",
     .value_name = "TYPE",
     .help = "raw, inverted, confidence or logits (default: inferred)",
     .choices = "raw inverted confidence logits"},
    {.name = "count-column",
     .value_name = "COLUMN",
     .help = "the column with each row's sample count, or none"},
    {.name = "exact-labels", .help = "count Cat and cat as two labels"},
    {.name = "vpl", .help = "read and print the VPL exercise format"},
    CLI_EXPORT_OPTION("json", BOXEVAL_FORMAT_JSON, "write every metric"),
    CLI_EXPORT_OPTION("csv", BOXEVAL_FORMAT_CSV, "write the class table"),
    CLI_EXPORT_OPTION("markdown", BOXEVAL_FORMAT_MARKDOWN, "write the tables and notes"),
    CLI_LATEX_OPTION,
};

static char *render_classification(const void *classification, boxeval_format format, boxeval_error *error) {
    return boxeval_classification_render(classification, format, error);
}

static bool read_request(const cli_invocation *invocation, boxeval_classify_request *request,
                         boxeval_error *error) {
    *request =
        (boxeval_classify_request){.path = invocation->argument_count ? invocation->arguments[0] : NULL,
                                   .counts = cli_get_value(invocation, "counts"),
                                   .vpl = cli_get_value(invocation, "vpl") != NULL,
                                   .truth = cli_get_value(invocation, "truth"),
                                   .predicted = cli_get_value(invocation, "predicted"),
                                   .score = cli_get_value(invocation, "score"),
                                   .score_type = cli_get_value(invocation, "score-type"),
                                   .count_column = cli_get_value(invocation, "count-column"),
                                   .exact_labels = cli_get_value(invocation, "exact-labels") != NULL,
                                   .positive = cli_get_value(invocation, "positive"),
                                   .threshold = cli_get_value(invocation, "threshold")};
    if (!request->path && !request->counts && (request->vpl || !be_os_is_terminal(stdin)))
        request->path = "-";
    if (invocation->argument_count > 1)
        return cli_fail(error,
                        "classify reads one table; concatenate several with `cat A B | boxeval classify`");
    return cli_read_objective(invocation, &request->goal, error);
}

static enum cli_status run_classify(const cli_invocation *invocation, boxeval_error *error) {
    boxeval_classify_request request;
    boxeval_classification *result = read_request(invocation, &request, error)
                                         ? boxeval_classify(&request, invocation->options, error)
                                         : NULL;
    if (!result)
        return CLI_ERROR;
    size_t note_count;
    const boxeval_note *notes = boxeval_classification_notes(result, &note_count);
    cli_print_notes(notes, note_count);
    const char *plot_directory = cli_get_value(invocation, "plots");
    const bool ok = (!plot_directory ||
                     boxeval_classification_plot(result, plot_directory, &invocation->plot_options, error)) &&
                    cli_write_exports(invocation, render_classification, result, error);
    boxeval_classification_free(result);
    return ok ? CLI_SUCCESS : CLI_ERROR;
}

const cli_command cli_classify_command = {
    .name = "classify",
    .arguments = "[FILE]",
    .summary = "a classifier's confusion matrix, rates and curves",
    .description = "Evaluates a table of true labels with predicted labels, scores or both: CSV, TSV or "
                   "space-separated, with or "
                   "without a header. Without FILE it reads standard input.",
    .examples = "boxeval classify results.csv --plots plots/\n"
                "boxeval classify scores.csv --positive fraud --target fpr=0.001 --prevalence 0.002\n"
                "boxeval classify --counts 900,100,90,8910\n",
    .options = options,
    .option_count = CLI_COUNT(options),
    .option_sets = CLI_PLOTS,
    .run = run_classify,
};
