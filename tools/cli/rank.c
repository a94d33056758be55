#include <stdlib.h>

#include "cli.h"
#include "labels.h"

static const cli_option options[] = {
    {.name = "by",
     .value_name = "METRIC",
     .help = "the metric to order by, such as mAP50, segm.mAP, f1 or fppi (default mAP)",
     .choices =
         "mAP mAP50 mAP75 mAP_small mAP_medium mAP_large AR precision recall f1 fppi segm.mAP keypoints.mAP"},
    {.name = "labels", .value_name = "LIST", .help = "comma-separated run names (default: from their paths)"},
    {.name = "per-class", .help = "add a column for each class, with its value of the metric"},
    CLI_EXPORT_OPTION("json", BOXEVAL_FORMAT_JSON, "write the runs, best first, with all their metrics"),
    CLI_EXPORT_OPTION("csv", BOXEVAL_FORMAT_CSV, "write a row for each run, with all its metrics"),
    CLI_EXPORT_OPTION("markdown", BOXEVAL_FORMAT_MARKDOWN, "write the table and notes"),
    CLI_LATEX_OPTION,
    CLI_EXPORT_OPTION("html", BOXEVAL_FORMAT_HTML, "write an HTML page with the table and the plots"),
    {.name = "title", .value_name = "TEXT", .help = "the title of the HTML page", .is_library_option = true},
};

static boxeval_shape_input make_input(const char *const *path) {
    return (boxeval_shape_input){.input = {.paths = path, .path_count = 1}};
}

static bool add_runs(boxeval_ranking *ranking, const char *const *paths, size_t count, const char *label_list,
                     boxeval_error *error) {
    char **labels = (char **)calloc(count + 1, sizeof *labels);
    if (!labels)
        return cli_fail(error, "out of memory");
    bool ok = label_list ? cli_split_labels(labels, label_list, count, error)
                         : boxeval_derive_labels(labels, paths, count, false, error);
    for (size_t i = 0; i < count; i++) {
        const boxeval_shape_input run = make_input(&paths[i]);
        ok = ok && boxeval_ranking_add_run(ranking, labels[i], &run, error);
        free(labels[i]);
    }
    free((void *)labels);
    return ok && boxeval_ranking_finish(ranking, error);
}

static char *render_ranking(const void *ranking, boxeval_format format, boxeval_error *error) {
    return boxeval_ranking_render(ranking, format, error);
}

static bool write_ranking(const boxeval_ranking *ranking, const cli_invocation *invocation,
                          boxeval_error *error) {
    size_t note_count;
    const boxeval_note *notes = boxeval_ranking_notes(ranking, &note_count);
    cli_print_notes(notes, note_count);
    const char *plot_directory = cli_get_value(invocation, "plots");
    return (!plot_directory ||
            boxeval_ranking_plot(ranking, plot_directory, &invocation->plot_options, error)) &&
           cli_write_exports(invocation, render_ranking, ranking, error);
}

static enum cli_status run_rank(const cli_invocation *invocation, boxeval_error *error) {
    bool starts_with_report;
    if (!boxeval_probe_report(invocation->arguments[0], &starts_with_report, error))
        return CLI_ERROR;
    const bool has_ground_truth = !starts_with_report;
    const boxeval_shape_input ground_truth = make_input(invocation->arguments);
    boxeval_ranking *ranking = boxeval_ranking_new(
        has_ground_truth ? &ground_truth : NULL, cli_get_value(invocation, "by"), invocation->options, error);
    if (!ranking)
        return CLI_ERROR;
    if (!cli_get_value(invocation, "plots") && !cli_get_value(invocation, "html"))
        boxeval_ranking_skip_curves(ranking);
    if (cli_get_value(invocation, "per-class"))
        boxeval_ranking_show_classes(ranking);
    const bool ok =
        add_runs(ranking, invocation->arguments + has_ground_truth,
                 invocation->argument_count - has_ground_truth, cli_get_value(invocation, "labels"), error) &&
        write_ranking(ranking, invocation, error);
    boxeval_ranking_free(ranking);
    return ok ? CLI_SUCCESS : CLI_ERROR;
}

const cli_command cli_rank_command = {
    .name = "rank",
    .arguments = "GT RUN...",
    .summary = "many runs in one table, best first",
    .description =
        "Orders runs by one metric, and marks those that a paired bootstrap cannot tell from the best; "
        "--resamples 0 skips that test. Each RUN is one model's predictions, or a report that `boxeval eval "
        "--json` saved. With only reports, GT may be omitted.",
    .examples = "boxeval rank gt.json runs/*/predictions.json --plots plots/\n"
                "boxeval rank data.yaml runs/*/ --by mAP50 --per-class --latex table.tex\n"
                "boxeval rank history/*.json --html history.html\n",
    .options = options,
    .option_count = CLI_COUNT(options),
    .option_sets = CLI_LOADING | CLI_SCORING | CLI_PLOTS | CLI_RESAMPLING,
    .min_argument_count = 1,
    .run = run_rank,
};
