/* The list of subcommands. */
#include "cli.h"

extern const cli_command cli_eval_command;
extern const cli_command cli_check_command;
extern const cli_command cli_compare_command;
extern const cli_command cli_rank_command;
extern const cli_command cli_thresholds_command;
extern const cli_command cli_classify_command;
extern const cli_command cli_errors_command;
extern const cli_command cli_lint_command;
extern const cli_command cli_convert_command;

static const cli_command *const commands[] = {
    &cli_eval_command, &cli_check_command,      &cli_compare_command,
    &cli_rank_command, &cli_thresholds_command, &cli_errors_command,
    &cli_lint_command, &cli_classify_command,   &cli_convert_command,
};

const cli_command *cli_get_command(size_t index) {
    return index < CLI_COUNT(commands) ? commands[index] : NULL;
}
