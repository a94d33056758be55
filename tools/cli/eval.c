#include "cli.h"

static const cli_option options[] = {
    CLI_EXPORT_OPTION("json", BOXEVAL_FORMAT_JSON, "write the report, which also serves as a baseline"),
    CLI_EXPORT_OPTION("full-json", BOXEVAL_FORMAT_FULL_JSON,
                      "write the report with every metric that check can compare with a baseline"),
    CLI_EXPORT_OPTION("csv", BOXEVAL_FORMAT_CSV, "write the class table"),
    CLI_EXPORT_OPTION("slice-csv", BOXEVAL_FORMAT_SLICE_CSV, "write the slice table of --slice"),
    CLI_EXPORT_OPTION("markdown", BOXEVAL_FORMAT_MARKDOWN, "write the tables and notes"),
    CLI_LATEX_OPTION,
    CLI_EXPORT_OPTION("html", BOXEVAL_FORMAT_HTML, "write an HTML report with curves, errors and images"),
    {.name = "coco-summary",
     .help = "print pycocotools' 12-line summary instead of the table",
     .role = CLI_ROLE_EXPORT,
     .format = BOXEVAL_FORMAT_COCO_SUMMARY},
    {.name = "intervals", .help = "add 95% intervals, from a bootstrap over images or groups of them"},
};

static char *render_evaluation(const void *evaluation, boxeval_format format, boxeval_error *error) {
    return boxeval_render(evaluation, format, error);
}

/* Prints only the notes that resampling adds. */
static bool add_intervals(boxeval_evaluation *evaluation, boxeval_error *error) {
    size_t printed_count, note_count;
    boxeval_notes(evaluation, &printed_count);
    if (!boxeval_add_intervals(evaluation, error))
        return false;
    const boxeval_note *notes = boxeval_notes(evaluation, &note_count);
    if (note_count > printed_count)
        cli_print_notes(notes + printed_count, note_count - printed_count);
    return true;
}

static enum cli_status run_eval(const cli_invocation *invocation, boxeval_error *error) {
    const char *plot_directory = cli_get_value(invocation, "plots");
    const bool with_intervals = cli_get_value(invocation, "intervals");
    if (!with_intervals && (cli_get_value(invocation, "resamples") || cli_get_value(invocation, "seed") ||
                            cli_get_value(invocation, "group-by"))) {
        cli_fail(error, "--group-by, --resamples and --seed need --intervals");
        return CLI_ERROR;
    }
    if (cli_get_value(invocation, "slice-csv") && !boxeval_options_get(invocation->options, "slice")) {
        cli_fail(error, "--slice-csv needs --slice");
        return CLI_ERROR;
    }
    /* The summary is pycocotools' output, so it uses the COCO protocol on LVIS ground truth too. */
    if (cli_get_value(invocation, "coco-summary") && !boxeval_options_get(invocation->options, "protocol") &&
        !boxeval_options_set(invocation->options, "protocol", "coco", error))
        return CLI_ERROR;
    const bool analyzes_errors = plot_directory || cli_get_value(invocation, "html"),
               needs_boxes = analyzes_errors || with_intervals || cli_get_value(invocation, "full-json");
    if (!analyzes_errors)
        boxeval_options_skip_error_analysis(invocation->options);
    cli_run run = {};
    const bool ok =
        (needs_boxes ? cli_evaluate : cli_evaluate_metrics)(&run, invocation, error) &&
        (!with_intervals || add_intervals(run.evaluation, error)) &&
        (!plot_directory || boxeval_plot(run.evaluation, plot_directory, &invocation->plot_options, error)) &&
        cli_write_exports(invocation, render_evaluation, run.evaluation, error);
    cli_run_free(&run);
    return ok ? CLI_SUCCESS : CLI_ERROR;
}

const cli_command cli_eval_command = {
    .name = "eval",
    .arguments = "GT PRED...",
    .summary = "mAP, a per-class table and curves",
    .description =
        "Evaluates predictions against ground truth. Several PRED arguments are shards of one run. A file "
        "named - is standard input or output; an export to - replaces the table.",
    .examples = "boxeval eval instances_val2017.json predictions.json --plots plots/ --json report.json\n"
                "boxeval eval data.yaml runs/detect/val/labels --split test\n"
                "boxeval eval data.yaml runs/detect/val/predictions.json --protocol all\n"
                "boxeval eval VOC2007/Annotations detections/ --protocol voc07\n",
    .options = options,
    .option_count = CLI_COUNT(options),
    .option_sets =
        CLI_LOADING | CLI_SCORING | CLI_PLOTS | CLI_PLOT_BY | CLI_RESAMPLING | CLI_HTML | CLI_SLICES,
    .min_argument_count = 2,
    .run = run_eval,
};
