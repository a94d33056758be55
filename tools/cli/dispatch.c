#include <string.h>

#include "base/os.h"
#include "cli.h"
#include "dispatch.h"
#include "generate.h"

static const cli_command *find_command(const char *name, boxeval_error *error) {
    const char *suggestion = NULL;
    size_t distance = SIZE_MAX;
    const cli_command *command;
    for (size_t i = 0; (command = cli_get_command(i)); i++) {
        if (strcmp(name, command->name) == 0)
            return command;
        if (cli_is_better_suggestion(name, command->name, &distance))
            suggestion = command->name;
    }
    if (suggestion)
        cli_fail(error, "there is no subcommand \"%.80s\"; did you mean %s?", name, suggestion);
    else
        cli_fail(error,
                 "there is no subcommand \"%.80s\"; try `boxeval eval GT PRED`, or see `boxeval --help`",
                 name);
    return NULL;
}

static bool has_help_flag(char **args, size_t count) {
    for (size_t i = 0; i < count && strcmp(args[i], "--") != 0; i++)
        if (strcmp(args[i], "--help") == 0 || strcmp(args[i], "-h") == 0)
            return true;
    return false;
}

static enum cli_status run_command(const cli_command *command, char **args, size_t count,
                                   boxeval_error *error) {
    cli_invocation invocation;
    const bool is_valid = cli_parse_arguments(&invocation, command, args, count, error) &&
                          cli_check_outputs(&invocation, error) && cli_observe_inputs(&invocation, error);
    const enum cli_status status = is_valid ? command->run(&invocation, error) : CLI_ERROR;
    const boxeval_note *warning =
        is_valid ? boxeval_plot_settings_get_warning(invocation.plot_settings) : NULL;
    cli_print_notes(warning, warning != NULL);
    if (status == CLI_ERROR && command->on_error)
        command->on_error(&invocation, error);
    cli_free_input_files();
    cli_invocation_free(&invocation);
    return status;
}

static enum cli_status dispatch_command(char **args, size_t count, boxeval_error *error) {
    if (strcmp(args[0], "--version") == 0 || strcmp(args[0], "-V") == 0) {
        printf("boxeval %s\n", boxeval_version());
        return CLI_SUCCESS;
    }
    if (strcmp(args[0], "--generate") == 0)
        return cli_generate(args + 1, count - 1, error) ? CLI_SUCCESS : CLI_ERROR;
    const bool starts_with_help = strcmp(args[0], "help") == 0 || has_help_flag(args, 1);
    if (starts_with_help && count == 1) {
        cli_print_overview(stdout);
        return CLI_SUCCESS;
    }
    const cli_command *command = find_command(args[starts_with_help], error);
    if (!command)
        return CLI_ERROR;
    if (!starts_with_help && !has_help_flag(args, count))
        return run_command(command, args + 1, count - 1, error);
    cli_print_help(command);
    return CLI_SUCCESS;
}

static enum cli_status run_arguments(int argc, char **argv) {
    if (argc < 2) {
        cli_print_overview(stderr);
        return CLI_ERROR;
    }
    boxeval_error error = {};
    enum cli_status status = dispatch_command(argv + 1, (size_t)argc - 1, &error);
    if (status != CLI_ERROR && !cli_write_text("-", "", &error))
        status = CLI_ERROR;
    if (status == CLI_ERROR)
        cli_print_error(&error);
    return status;
}

int boxeval_run_command(int argc, char **argv) {
    be_os_prepare_console();
    const enum cli_status status = run_arguments(argc, argv);
    be_os_restore_console();
    return (int)status;
}

int cli_run_main(int argc, char **argv) {
    be_os_configure_heap();
    argv = be_os_get_arguments(&argc, argv);
    return argv ? boxeval_run_command(argc, argv) : CLI_ERROR;
}
