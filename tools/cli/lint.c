#include "cli.h"

static const cli_option options[] = {
    {.name = "strict", .help = "fail on warnings too"},
    {.name = "allow",
     .value_name = "CODE",
     .help = "downgrade the findings with this code to notes; may be repeated"},
    CLI_EXPORT_OPTION("json", BOXEVAL_FORMAT_JSON, "write the findings and the counts"),
    CLI_EXPORT_OPTION("csv", BOXEVAL_FORMAT_CSV, "write the counts by class and size"),
    CLI_EXPORT_OPTION("markdown", BOXEVAL_FORMAT_MARKDOWN, "write the findings and the counts"),
    CLI_LATEX_OPTION,
};

static char *render_lint(const void *lint, boxeval_format format, boxeval_error *error) {
    return boxeval_lint_render(lint, format, error);
}

static enum cli_status run_lint(const cli_invocation *invocation, boxeval_error *error) {
    const char *code;
    for (size_t cursor = 0; (code = cli_get_next_value(invocation, "allow", &cursor));)
        if (!boxeval_is_lint_code(code)) {
            cli_fail(error,
                     "--allow %.80s: lint has no such code; copy it from a finding, such as unused-classes",
                     code);
            return CLI_ERROR;
        }
    boxeval_lint *lint = boxeval_lint_new(invocation->arguments[0], invocation->arguments + 1,
                                          invocation->argument_count - 1, invocation->options, error);
    if (!lint)
        return CLI_ERROR;
    for (size_t cursor = 0; (code = cli_get_next_value(invocation, "allow", &cursor));)
        boxeval_lint_allow(lint, code);
    size_t finding_count;
    const boxeval_finding *findings = boxeval_lint_findings(lint, &finding_count);
    const boxeval_severity failure_severity =
        cli_get_value(invocation, "strict") ? BOXEVAL_SEVERITY_WARNING : BOXEVAL_SEVERITY_ERROR;
    const enum cli_status status =
        finding_count && findings[0].severity <= failure_severity ? CLI_CHECK_FAILED : CLI_SUCCESS;
    const bool written = cli_write_exports(invocation, render_lint, lint, error);
    boxeval_lint_free(lint);
    return written ? status : CLI_ERROR;
}

const cli_command cli_lint_command = {
    .name = "lint",
    .arguments = "GT [PRED...]",
    .summary = "validate the data without evaluating it",
    .description = "Checks every split of the ground truth, alone or with predictions, and reports every "
                   "finding with its count, examples and location, after the dataset's counts by class and "
                   "size. The exit status is 1 if there are errors.",
    .examples = "boxeval lint data.yaml\n"
                "boxeval lint instances_val2017.json predictions.json --json findings.json\n"
                "boxeval lint _annotations.coco.json --strict --allow unused-classes\n",
    .options = options,
    .option_count = CLI_COUNT(options),
    .option_sets = CLI_LOADING | CLI_SCORING,
    .min_argument_count = 1,
    .run = run_lint,
};
