#include <stdlib.h>

#include "cli.h"
#include "labels.h"

static const cli_option options[] = {
    {.name = "labels",
     .value_name = "LIST",
     .help = "comma-separated model names (default: from their paths)"},
    {.name = "top",
     .value_name = "N",
     .help = "the number of objects and images to list, or all (default 10, and 1000 in JSON)",
     .choices = "all"},
    CLI_EXPORT_OPTION("json", BOXEVAL_FORMAT_JSON, "write the comparison, with each model's report"),
    CLI_EXPORT_OPTION("csv", BOXEVAL_FORMAT_CSV, "write a row for each model, class and metric"),
    CLI_EXPORT_OPTION("markdown", BOXEVAL_FORMAT_MARKDOWN, "write the tables and notes"),
    CLI_LATEX_OPTION,
    CLI_EXPORT_OPTION("html", BOXEVAL_FORMAT_HTML, "write an HTML report with curves, errors and images"),
};

typedef struct model_list {
    size_t count;
    char *labels[BOXEVAL_MOST_MODELS];
    boxeval_data *data[BOXEVAL_MOST_MODELS];
    boxeval_evaluation *evaluations[BOXEVAL_MOST_MODELS];
} model_list;

static bool evaluate_models(model_list *models, const cli_invocation *invocation, boxeval_error *error) {
    for (size_t i = 0; i < models->count; i++) {
        const char *const *path = &invocation->arguments[1 + i];
        models->data[i] = i ? boxeval_load_beside(models->data[0], path, 1, error)
                            : boxeval_load(invocation->arguments[0], path, 1, invocation->options, error);
        models->evaluations[i] =
            models->data[i] ? boxeval_evaluate(models->data[i], invocation->options, error) : NULL;
        if (!models->evaluations[i])
            return false;
    }
    return true;
}

static char *render_comparison(const void *comparison, boxeval_format format, boxeval_error *error) {
    return boxeval_comparison_render(comparison, format, error);
}

static bool compare_models(const model_list *models, const cli_invocation *invocation, size_t top,
                           boxeval_error *error) {
    boxeval_comparison *comparison =
        boxeval_compare((const boxeval_evaluation *const *)models->evaluations,
                        (const char *const *)models->labels, models->count, invocation->options, error);
    if (!comparison)
        return false;
    if (cli_get_value(invocation, "top"))
        boxeval_comparison_limit_lists(comparison, top);
    size_t note_count;
    const boxeval_note *notes = boxeval_comparison_notes(comparison, &note_count);
    cli_print_notes(notes, note_count);
    const char *plot_directory = cli_get_value(invocation, "plots");
    const bool ok = (!plot_directory ||
                     boxeval_comparison_plot(comparison, plot_directory, &invocation->plot_options, error)) &&
                    cli_write_exports(invocation, render_comparison, comparison, error);
    boxeval_comparison_free(comparison);
    return ok;
}

static enum cli_status run_compare(const cli_invocation *invocation, boxeval_error *error) {
    model_list models = {.count = invocation->argument_count - 1};
    if (models.count > BOXEVAL_MOST_MODELS) {
        cli_fail(error, "compare takes up to %d models, not %zu; pass each model's files as one directory",
                 BOXEVAL_MOST_MODELS, models.count);
        return CLI_ERROR;
    }
    const char *label_list = cli_get_value(invocation, "labels");
    size_t top = 0;
    const bool ok =
        cli_parse_top(invocation, &top, error) &&
        (label_list
             ? cli_split_labels(models.labels, label_list, models.count, error)
             : boxeval_derive_labels(models.labels, invocation->arguments + 1, models.count, true, error)) &&
        evaluate_models(&models, invocation, error) && compare_models(&models, invocation, top, error);
    for (size_t i = models.count; i--;) {
        boxeval_evaluation_free(models.evaluations[i]);
        boxeval_data_free(models.data[i]);
        free(models.labels[i]);
    }
    return ok ? CLI_SUCCESS : CLI_ERROR;
}

const cli_command cli_compare_command = {
    .name = "compare",
    .arguments = "GT A B...",
    .summary = "models side by side, with intervals",
    .description =
        "Compares each later model with the first, on one ground truth. Every change comes with a 95% "
        "interval and a p-value from a paired bootstrap over images (or whole videos or other groups), and a "
        "verdict: better, worse, or within noise. Each argument after GT is one model's predictions.",
    .examples =
        "boxeval compare gt.json main.json new.json --plots plots/\n"
        "boxeval compare data.yaml runs/a/predictions.json runs/b/predictions.json --labels small,large\n",
    .options = options,
    .option_count = CLI_COUNT(options),
    .option_sets =
        CLI_LOADING | CLI_SCORING | CLI_PLOTS | CLI_PLOT_BY | CLI_RESAMPLING | CLI_HTML | CLI_SLICES,
    .min_argument_count = 3,
    .run = run_compare,
};
