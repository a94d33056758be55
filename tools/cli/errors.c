#include <string.h>

#include "cli.h"

#define DEFAULT_TOP 5

static const cli_option options[] = {
    {.name = "top",
     .value_name = "N",
     .help = "rows of each list (default 5), images in --html (200) and worst images to --draw (all); or all",
     .choices = "all"},
    CLI_EXPORT_OPTION("json", BOXEVAL_FORMAT_JSON,
                      "write delta AP by error type, the confusion matrix and the full lists"),
    {.name = "csv",
     .value_name = "FILE",
     .help = "write every box with its error type, match and IoU",
     .role = CLI_ROLE_OUTPUT},
    {.name = "class-csv",
     .value_name = "FILE",
     .help = "write each class's error counts and delta AP",
     .role = CLI_ROLE_OUTPUT},
    {.name = "keypoint-csv",
     .value_name = "FILE",
     .help = "write each keypoint's PCK, mean error and error counts",
     .role = CLI_ROLE_OUTPUT},
    CLI_EXPORT_OPTION("markdown", BOXEVAL_FORMAT_MARKDOWN, "write the tables and notes"),
    CLI_LATEX_OPTION,
    CLI_EXPORT_OPTION("html", BOXEVAL_FORMAT_HTML, "write an error browser: images to filter and review"),
    {.name = "draw",
     .value_name = "DIR",
     .help = "write the images with TP, FP and FN drawn on them",
     .role = CLI_ROLE_DIRECTORY},
    {.name = "hard-negatives",
     .value_name = "FILE",
     .help = "list the images with confident predictions on background",
     .role = CLI_ROLE_OUTPUT},
};

typedef struct analysis_result {
    boxeval_diagnosis *diagnosis;
    size_t row_count, browser_image_count, drawn_image_count;
} analysis_result;

static char *render_analysis(const void *context, boxeval_format format, boxeval_error *error) {
    const analysis_result *result = context;
    return boxeval_diagnosis_render(
        result->diagnosis, format,
        format == BOXEVAL_FORMAT_HTML ? result->browser_image_count : result->row_count, error);
}

static bool write_list(const char *path, char *(*render_list)(const boxeval_diagnosis *, boxeval_error *),
                       const boxeval_diagnosis *diagnosis, boxeval_error *error) {
    if (!path)
        return true;
    char *text = render_list(diagnosis, error);
    const bool ok = text && cli_write_text(path, text, error);
    boxeval_text_free(text);
    return ok;
}

static char *render_matches(const boxeval_diagnosis *diagnosis, boxeval_error *error) {
    return boxeval_diagnosis_render(diagnosis, BOXEVAL_FORMAT_CSV, SIZE_MAX, error);
}

static bool write_matches(const char *path, const boxeval_diagnosis *diagnosis, boxeval_error *error) {
    if (!path || strcmp(path, "-") == 0)
        return write_list(path, render_matches, diagnosis, error);
    return cli_check_not_input(path, error) && boxeval_diagnosis_write_csv(diagnosis, path, error);
}

static void print_note(void *, const boxeval_note *note) {
    cli_print_notes(note, 1);
}

static bool draw_images(const char *directory, const analysis_result *result, boxeval_error *error) {
    return !directory || boxeval_diagnosis_draw(result->diagnosis, directory, result->drawn_image_count,
                                                print_note, NULL, error);
}

static bool parse_options(const cli_invocation *invocation, analysis_result *result, boxeval_error *error) {
    *result = (analysis_result){NULL, DEFAULT_TOP, BOXEVAL_DEFAULT_BROWSER_IMAGES, SIZE_MAX};
    if (cli_get_value(invocation, "slice") && !cli_get_value(invocation, "html"))
        return cli_fail(error,
                        "--slice needs --html; `boxeval eval --slice` prints the metrics of each slice");
    if (!cli_parse_top(invocation, &result->row_count, error))
        return false;
    if (cli_get_value(invocation, "top"))
        result->browser_image_count = result->drawn_image_count = result->row_count;
    return true;
}

static bool write_outputs(const cli_invocation *invocation, const analysis_result *result,
                          boxeval_error *error) {
    const char *plot_directory = cli_get_value(invocation, "plots");
    return write_list(cli_get_value(invocation, "keypoint-csv"), boxeval_diagnosis_render_keypoint_csv,
                      result->diagnosis, error) &&
           (!plot_directory ||
            boxeval_diagnosis_plot(result->diagnosis, plot_directory, &invocation->plot_options, error)) &&
           write_list(cli_get_value(invocation, "class-csv"), boxeval_diagnosis_classes, result->diagnosis,
                      error) &&
           write_list(cli_get_value(invocation, "hard-negatives"), boxeval_diagnosis_hard_negatives,
                      result->diagnosis, error) &&
           draw_images(cli_get_value(invocation, "draw"), result, error) &&
           write_matches(cli_get_value(invocation, "csv"), result->diagnosis, error) &&
           cli_write_exports(invocation, render_analysis, result, error);
}

static enum cli_status run_errors(const cli_invocation *invocation, boxeval_error *error) {
    cli_run run = {};
    analysis_result result;
    if (parse_options(invocation, &result, error) && cli_evaluate(&run, invocation, error))
        result.diagnosis = boxeval_diagnose(run.evaluation, error);
    const bool ok = result.diagnosis && write_outputs(invocation, &result, error);
    boxeval_diagnosis_free(result.diagnosis);
    cli_run_free(&run);
    return ok ? CLI_SUCCESS : CLI_ERROR;
}

const cli_command cli_errors_command = {
    .name = "errors",
    .arguments = "GT PRED...",
    .summary = "error analysis by type, class and image",
    .description =
        "Ranks the six TIDE error types by their effect on mAP50-95, then lists the lowest-AP and most "
        "confused classes, the worst images, and labels that look wrong or missing. The lists are computed "
        "at the operating point.",
    .examples =
        "boxeval errors instances_val2017.json predictions.json --plots plots/\n"
        "boxeval errors instances_val2017.json predictions.json --image-dir val2017 --html errors.html\n"
        "boxeval errors data.yaml runs/detect/val/labels --conf 0.5 --hard-negatives negatives.txt\n"
        "boxeval errors instances_val2017.json predictions.json --csv boxes.csv --json errors.json\n",
    .options = options,
    .option_count = CLI_COUNT(options),
    .option_sets = CLI_LOADING | CLI_SCORING | CLI_PLOTS | CLI_HTML | CLI_SLICES,
    .min_argument_count = 2,
    .run = run_errors,
};
