#include <string.h>

#include "base/os.h"
#include "cli.h"

static const cli_option options[] = {
    CLI_EXPORT_OPTION("junit", BOXEVAL_FORMAT_JUNIT, "write the results as JUnit XML"),
    CLI_EXPORT_OPTION("markdown", BOXEVAL_FORMAT_MARKDOWN, "write a summary for a pull request"),
    CLI_LATEX_OPTION,
    CLI_EXPORT_OPTION("json", BOXEVAL_FORMAT_JSON, "write the results"),
};

/* Applies --rules files first, so that command-line rules override them. */
static bool configure_gate(boxeval_gate *gate, const cli_invocation *invocation, boxeval_error *error) {
    for (int is_rules_file = 1; is_rules_file >= 0; is_rules_file--)
        for (const cli_parsed_option *parsed = invocation->parsed_options;
             parsed < invocation->parsed_options + invocation->parsed_option_count; parsed++) {
            const cli_option *option = &parsed->option;
            if (!option->is_library_option && option->role != CLI_ROLE_EXPORT &&
                (strcmp(option->name, "rules") == 0) == is_rules_file &&
                !boxeval_gate_set(gate, option->name, parsed->value, error))
                return false;
        }
    return true;
}

static char *render_check(const void *check, boxeval_format format, boxeval_error *error) {
    return boxeval_check_render(check, format, error);
}

static enum cli_status write_results(const cli_invocation *invocation, const boxeval_check *check,
                                     boxeval_error *error) {
    size_t count;
    const boxeval_note *notes = boxeval_check_notes(check, &count);
    cli_print_notes(notes, count);
    if (!cli_write_exports(invocation, render_check, check, error))
        return CLI_ERROR;
    return boxeval_check_passed(check) ? CLI_SUCCESS : CLI_CHECK_FAILED;
}

static enum cli_status run_check(const cli_invocation *invocation, boxeval_error *error) {
    boxeval_options_skip_error_analysis(invocation->options);
    boxeval_gate *gate = boxeval_gate_new(error);
    boxeval_check *check = NULL;
    if (gate && configure_gate(gate, invocation, error))
        check = boxeval_check_new(gate, invocation->arguments[0], invocation->arguments + 1,
                                  invocation->argument_count - 1, invocation->options, error);
    const enum cli_status status = check ? write_results(invocation, check, error) : CLI_ERROR;
    boxeval_check_free(check);
    boxeval_gate_free(gate);
    return status;
}

/* After an error the arguments are unreliable: `--junit gt.json pred.json` must not overwrite the ground
 * truth. The file must therefore be missing, empty, or the output of a previous check. */
static bool can_overwrite(const char *path) {
    const be_file_type type = be_os_get_file_type(path);
    if (type == BE_FILE_UNKNOWN)
        return true;
    const int descriptor = type == BE_FILE_REGULAR ? be_os_open(path, BE_OPEN_READ) : -1;
    if (descriptor < 0)
        return false;
    char prefix[80] = "";
    const ptrdiff_t length = be_os_read(descriptor, prefix, sizeof prefix - 1);
    be_os_close(descriptor);
    return !length || strstr(prefix, "### boxeval check:") == prefix ||
           strstr(prefix, "% boxeval check:") == prefix || strstr(prefix, "name=\"boxeval check\"") ||
           strstr(prefix, "\"boxeval-check\"");
}

/* Otherwise a CI service would show a previous run's passing results beside this run's error. */
static void write_error_results(const cli_invocation *invocation, const boxeval_error *cause) {
    for (const cli_parsed_option *parsed = invocation->parsed_options;
         parsed < invocation->parsed_options + invocation->parsed_option_count; parsed++) {
        if (parsed->option.role != CLI_ROLE_EXPORT || strcmp(parsed->value, "-") == 0 ||
            !can_overwrite(parsed->value))
            continue;
        boxeval_error ignored_error;
        char *text = boxeval_check_render_error(cause, parsed->option.format, &ignored_error);
        if (text)
            cli_write_text(parsed->value, text, &ignored_error);
        boxeval_text_free(text);
    }
}

const cli_command cli_check_command = {
    .name = "check",
    .arguments = "GT PRED...",
    .summary = "a gate for CI: minimums, maximums and drops from a baseline",
    .description =
        "Checks predictions against rules, each of which may be repeated. Exits with 0 if all pass, 1 if one "
        "fails, and 2 if they cannot be applied. A METRIC is a name in the JSON of eval or thresholds, such "
        "as mAP50, recall or fppi, or for one IoU type segm.mAP. Limits are absolute: 0.005 is half a "
        "percentage point.",
    .examples =
        "boxeval check gt.json new.json --baseline baseline.json --max-drop 0.005 --min mAP50=0.6\n"
        "boxeval check gt.json new.json --baseline baseline.json --slice weather --slice-max-drop 0.02\n"
        "boxeval check gt.json new.json --conf 0.4 --min person:recall=0.9 --max fppi=0.5\n"
        "boxeval check gt.json new.json --baseline baseline.json --rules gate.json --junit junit.xml\n"
        "boxeval check gt.json new.json --baseline-predictions main.json --max-drop 0 --significant\n",
    .options = options,
    .option_count = CLI_COUNT(options),
    .option_sets = CLI_GATE | CLI_LOADING | CLI_SCORING | CLI_RESAMPLING | CLI_SLICES,
    .min_argument_count = 2,
    .run = run_check,
    .on_error = write_error_results,
};
