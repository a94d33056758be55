/* Validation of output paths, and writing of results. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "cli.h"

static bool is_dash(const char *path) {
    return strcmp(path, "-") == 0;
}

/* Returns the path that an option writes to, or NULL. */
static const char *get_output_path(const cli_parsed_option *parsed) {
    if (parsed->option.role != CLI_ROLE_OUTPUT && parsed->option.role != CLI_ROLE_EXPORT)
        return NULL;
    return parsed->option.value_name ? parsed->value : "-";
}

/* Iterates over the input paths; returns NULL at the end. Initialize `*cursor` to 0. */
static const char *get_next_input(const cli_invocation *invocation, size_t *cursor) {
    *cursor += invocation->command->has_output_argument && *cursor + 1 == invocation->argument_count;
    if (*cursor < invocation->argument_count)
        return invocation->arguments[(*cursor)++];
    while (*cursor < invocation->argument_count + invocation->parsed_option_count) {
        const cli_parsed_option *parsed =
            &invocation->parsed_options[(*cursor)++ - invocation->argument_count];
        if (parsed->option.role == CLI_ROLE_INPUT)
            return parsed->value;
    }
    return NULL;
}

/* Which images a run reads and draws is known only later, but all of them have an image extension. */
static bool check_not_image(const cli_invocation *invocation, const cli_parsed_option *parsed,
                            const char *path, boxeval_error *error) {
    const char *image_option = cli_get_value(invocation, "draw")        ? "draw"
                               : cli_get_value(invocation, "image-dir") ? "image-dir"
                                                                        : NULL;
    char target[BE_PATH_CAPACITY];
    if (!image_option || !(boxeval_is_image_path(path) ||
                           (be_os_get_real_path(path, target) && boxeval_is_image_path(target))))
        return true;
    return cli_fail(error,
                    "--%s %s could overwrite an image of --%s; give it a path without an image extension",
                    parsed->option.name, path, image_option);
}

static bool check_output_file(const cli_invocation *invocation, const cli_parsed_option *parsed,
                              const char *path, boxeval_error *error) {
    for (const cli_parsed_option *previous = invocation->parsed_options; previous < parsed; previous++)
        if (get_output_path(previous) && cli_is_same_file(path, get_output_path(previous)))
            return cli_fail(error, "--%s and --%s both write to %s; give each a file of its own",
                            previous->option.name, parsed->option.name,
                            is_dash(path) ? "standard output" : path);
    if (is_dash(path))
        return true;
    const char *input;
    for (size_t cursor = 0; (input = get_next_input(invocation, &cursor));)
        if (cli_is_same_file(path, input))
            return cli_fail(error, "--%s would overwrite the input %s; name another file",
                            parsed->option.name, input);
    return check_not_image(invocation, parsed, path, error) && boxeval_check_writable(path, error);
}

static bool check_output_directory(const cli_parsed_option *parsed, boxeval_error *error) {
    if (!*parsed->value || is_dash(parsed->value))
        return cli_fail(error, "--%s needs the name of a directory", parsed->option.name);
    char child_path[BE_PATH_CAPACITY + 8];
    snprintf(child_path, sizeof child_path, "%s/...", parsed->value);
    return boxeval_check_writable(child_path, error);
}

bool cli_check_outputs(const cli_invocation *invocation, boxeval_error *error) {
    if ((invocation->command->option_sets & CLI_HTML) && cli_get_value(invocation, "image-dir") &&
        !cli_get_value(invocation, "html") && !cli_get_value(invocation, "draw"))
        return cli_fail(error, "--image-dir needs --html, or --draw in `errors`");
    if (cli_get_value(invocation, "title") && !cli_get_value(invocation, "html"))
        return cli_fail(error, "--title needs --html; --plot-title is the title of plots");
    size_t stdin_count = 0;
    const char *input;
    for (size_t cursor = 0; (input = get_next_input(invocation, &cursor));)
        stdin_count += is_dash(input);
    if (stdin_count > 1)
        return cli_fail(error, "only one input can be - (standard input)");
    for (const cli_parsed_option *parsed = invocation->parsed_options;
         parsed < invocation->parsed_options + invocation->parsed_option_count; parsed++) {
        const char *path = get_output_path(parsed);
        if ((path && !check_output_file(invocation, parsed, path, error)) ||
            (parsed->option.role == CLI_ROLE_DIRECTORY && !check_output_directory(parsed, error)))
            return false;
    }
    return true;
}

static bool has_output_files(const cli_invocation *invocation) {
    for (const cli_parsed_option *parsed = invocation->parsed_options;
         parsed < invocation->parsed_options + invocation->parsed_option_count; parsed++)
        if (parsed->option.role == CLI_ROLE_DIRECTORY ||
            (get_output_path(parsed) && !is_dash(get_output_path(parsed))))
            return true;
    return false;
}

static bool observe_input(void *user_data, const boxeval_input_summary *input, boxeval_error *error) {
    const cli_invocation *invocation = user_data;
    cli_print_input(input);
    if (has_output_files(invocation) && !cli_add_input_files(input->files, input->file_count, error))
        return false;
    for (const cli_parsed_option *parsed = invocation->parsed_options;
         parsed < invocation->parsed_options + invocation->parsed_option_count; parsed++)
        if (get_output_path(parsed) && !is_dash(get_output_path(parsed)) &&
            !cli_check_not_input(get_output_path(parsed), error))
            return false;
    return true;
}

static bool observe_plot_file(void *user_data, const char *path, boxeval_error *error) {
    const cli_invocation *invocation = user_data;
    for (const cli_parsed_option *parsed = invocation->parsed_options;
         parsed < invocation->parsed_options + invocation->parsed_option_count; parsed++)
        if (get_output_path(parsed) && cli_is_same_file(path, get_output_path(parsed)))
            return cli_fail(error, "--plots and --%s both write to %s; give --%s another path",
                            parsed->option.name, path, parsed->option.name);
    return cli_check_not_input(path, error);
}

bool cli_observe_inputs(cli_invocation *invocation, boxeval_error *error) {
    boxeval_options_on_input(invocation->options, observe_input, invocation);
    boxeval_options_on_plot_file(invocation->options, observe_plot_file, invocation);
    const char *input;
    for (size_t cursor = 0; (input = get_next_input(invocation, &cursor));)
        if (!cli_add_input_files(&input, 1, error))
            return false;
    return true;
}

static bool print_to_stdout(const char *text, boxeval_error *error) {
    cli_clear_progress();
    return (fputs(text, stdout) != EOF && fflush(stdout) == 0 && !ferror(stdout)) ||
           cli_fail(error, "cannot write to standard output: %s", strerror(errno));
}

/* CSV and JSON keep names verbatim, but a terminal would interpret their control characters. */
static bool print_on_terminal(const char *text, boxeval_error *error) {
    while (*text) {
        const size_t length = strcspn(text, "\t\n");
        char *field = strndup(text, length);
        if (!field)
            return cli_fail(error, "out of memory");
        boxeval_make_printable(field);
        printf("%s%.1s", field, text + length);
        free(field);
        text += length + (text[length] != '\0');
    }
    return print_to_stdout("", error);
}

bool cli_write_text(const char *path, const char *text, boxeval_error *error) {
    if (!is_dash(path))
        return cli_check_not_input(path, error) && boxeval_write_file(path, text, strlen(text), error);
    cli_clear_progress();
    return be_os_is_terminal(stdout) ? print_on_terminal(text, error) : print_to_stdout(text, error);
}

static bool write_rendered(const char *path, cli_renderer *render, const void *result, boxeval_format format,
                           boxeval_error *error) {
    char *text = render(result, format, error);
    const bool ok = text && (format == BOXEVAL_FORMAT_COLOUR_TEXT ? print_to_stdout(text, error)
                                                                  : cli_write_text(path, text, error));
    boxeval_text_free(text);
    return ok;
}

bool cli_write_exports(const cli_invocation *invocation, cli_renderer *render, const void *result,
                       boxeval_error *error) {
    bool prints_table = true;
    for (const cli_parsed_option *parsed = invocation->parsed_options;
         parsed < invocation->parsed_options + invocation->parsed_option_count; parsed++) {
        const char *path = get_output_path(parsed);
        prints_table &= !path || !is_dash(path);
        if (path && parsed->option.role == CLI_ROLE_EXPORT &&
            !write_rendered(path, render, result, parsed->option.format, error))
            return false;
    }
    const boxeval_format format = cli_uses_color(stdout) ? BOXEVAL_FORMAT_COLOUR_TEXT : BOXEVAL_FORMAT_TEXT;
    return !prints_table || write_rendered("-", render, result, format, error);
}
