/* Command-line parsing. */
#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "cli.h"

#define MAX_NAME_LENGTH 40

static size_t get_min(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Counts insertions, deletions, substitutions and transpositions of adjacent characters. */
static size_t compute_edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t edits[MAX_NAME_LENGTH + 1][MAX_NAME_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = get_min(get_min(edits[i - 1][j], edits[i][j - 1]) + 1,
                                  edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = get_min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    return edits[a_length][b_length];
}

bool cli_is_better_suggestion(const char *input, const char *name, size_t *best_distance) {
    const size_t input_length = get_min(strcspn(input, "="), MAX_NAME_LENGTH),
                 length = get_min(strlen(name), MAX_NAME_LENGTH);
    const size_t distance = compute_edit_distance(input, input_length, name, length),
                 min_length = get_min(input_length, length);
    const bool is_similar =
        distance <= 1 + min_length / 4 || (min_length >= 3 && strncmp(input, name, min_length) == 0);
    if (!is_similar || distance >= *best_distance)
        return false;
    *best_distance = distance;
    return true;
}

static bool find_option(cli_option *result, const cli_command *command, const char *arg,
                        boxeval_error *error) {
    cli_option options[CLI_MAX_OPTIONS];
    const size_t count = cli_list_options(command, options), dash_count = strspn(arg, "-");
    const char *name = arg + dash_count, *suggestion = NULL;
    const size_t length = strcspn(name, "=");
    size_t distance = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        *result = options[i];
        if (dash_count == 2 && strlen(result->name) == length && strncmp(result->name, name, length) == 0)
            return true;
        if (cli_is_better_suggestion(name, result->name, &distance))
            suggestion = result->name;
    }
    const int printed_length = (int)get_min(dash_count + length, 80);
    if (suggestion)
        cli_fail(error, "%s has no option %.*s; did you mean --%s?", command->name, printed_length, arg,
                 suggestion);
    else
        cli_fail(error, "%s has no option %.*s; see `boxeval %s --help`", command->name, printed_length, arg,
                 command->name);
    return false;
}

/* Parses the option at `*index`, and advances `*index` to its last argument. */
static bool parse_option(cli_invocation *invocation, char **args, size_t count, size_t *index,
                         boxeval_error *error) {
    cli_parsed_option *parsed = &invocation->parsed_options[invocation->parsed_option_count];
    if (!find_option(&parsed->option, invocation->command, args[*index], error))
        return false;
    const cli_option *option = &parsed->option;
    const char *equals = strchr(args[*index], '=');
    if (!option->value_name && equals)
        return cli_fail(error, "--%s takes no value", option->name);
    if (option->value_name && !equals && (*index + 1 == count || strncmp(args[*index + 1], "--", 2) == 0))
        return cli_fail(error, "--%s needs a value: --%s %s", option->name, option->name, option->value_name);
    parsed->value = !option->value_name ? "true" : equals ? equals + 1 : args[++*index];
    invocation->parsed_option_count++;
    return !option->is_library_option ||
           boxeval_options_set(invocation->options, option->name, parsed->value, error);
}

/* Applies --plot-labels files first, so that --plot-label overrides them. */
static bool parse_plot_options(cli_invocation *invocation, boxeval_error *error) {
    invocation->plot_settings = boxeval_plot_settings_new(error);
    if (!invocation->plot_settings)
        return false;
    invocation->plot_options = *boxeval_plot_settings_get_options(invocation->plot_settings);
    for (int is_file = 1; is_file >= 0; is_file--)
        for (const cli_parsed_option *parsed = invocation->parsed_options;
             parsed < invocation->parsed_options + invocation->parsed_option_count; parsed++) {
            if (strncmp(parsed->option.name, "plot-", strlen("plot-")) != 0 ||
                (parsed->option.role == CLI_ROLE_INPUT) != is_file)
                continue;
            if (!cli_get_value(invocation, "plots"))
                return cli_fail(error, "the plot options need --plots DIR");
            if (!boxeval_plot_settings_set(invocation->plot_settings, parsed->option.name + strlen("plot-"),
                                           parsed->value, error))
                return false;
        }
    return true;
}

static bool add_argument(void *context, const char *path) {
    cli_invocation *invocation = context;
    const size_t count = invocation->argument_count;
    if (!(count & (count - 1))) { /* the capacity doubles at each power of two, and includes a final NULL */
        const char **arguments = realloc(invocation->arguments, (2 * count + 2) * sizeof *arguments);
        if (!arguments)
            return false;
        invocation->arguments = arguments;
    }
    invocation->arguments[count] = be_os_normalize_separators(strdup(path));
    invocation->arguments[count + 1] = NULL;
    invocation->argument_count += invocation->arguments[count] != NULL;
    return invocation->argument_count > count;
}

/* `argument` may be NULL. A wildcard in an output path would select existing files to overwrite. */
static bool add_positional_argument(cli_invocation *invocation, const char *argument, bool is_output,
                                    boxeval_error *error) {
    return !argument ||
           (is_output ? add_argument(invocation, argument)
                      : be_os_expand_wildcards(argument, add_argument, invocation)) ||
           cli_fail(error, "out of memory");
}

bool cli_parse_arguments(cli_invocation *invocation, const cli_command *command, char **args, size_t count,
                         boxeval_error *error) {
    *invocation = (cli_invocation){.command = command,
                                   .parsed_options = calloc(count + 1, sizeof *invocation->parsed_options),
                                   .options = boxeval_options_new(error)};
    if (!invocation->parsed_options || !invocation->options)
        return cli_fail(error, "out of memory");
    bool options_ended = false, ok = true;
    boxeval_error ignored_error; /* parsing continues after an error, for on_error */
    const char *last_argument = NULL;
    for (size_t index = 0; index < count; index++) {
        if (options_ended || args[index][0] != '-' || !args[index][1]) {
            ok &= add_positional_argument(invocation, last_argument, false, ok ? error : &ignored_error);
            last_argument = args[index];
        } else if (strcmp(args[index], "--") == 0)
            options_ended = true;
        else
            ok &= parse_option(invocation, args, count, &index, ok ? error : &ignored_error);
    }
    ok &= add_positional_argument(invocation, last_argument, command->has_output_argument,
                                  ok ? error : &ignored_error);
    if (!ok)
        return false;
    if (invocation->argument_count < command->min_argument_count)
        return cli_fail(error, "an argument is missing: boxeval %s %s; see `boxeval %s --help`",
                        command->name, command->arguments, command->name);
    cli_set_quiet(cli_get_value(invocation, "quiet") != NULL);
    cli_enable_progress(invocation->options);
    return parse_plot_options(invocation, error);
}

void cli_invocation_free(cli_invocation *invocation) {
    for (size_t i = 0; i < invocation->argument_count; i++)
        free((char *)invocation->arguments[i]);
    free(invocation->arguments);
    free(invocation->parsed_options);
    boxeval_options_free(invocation->options);
    boxeval_plot_settings_free(invocation->plot_settings);
}

const char *cli_get_next_value(const cli_invocation *invocation, const char *name, size_t *cursor) {
    while (*cursor < invocation->parsed_option_count)
        if (strcmp(invocation->parsed_options[(*cursor)++].option.name, name) == 0)
            return invocation->parsed_options[*cursor - 1].value;
    return NULL;
}

const char *cli_get_value(const cli_invocation *invocation, const char *name) {
    const char *last = NULL, *value;
    for (size_t cursor = 0; (value = cli_get_next_value(invocation, name, &cursor));)
        last = value;
    return last;
}

bool cli_parse_top(const cli_invocation *invocation, size_t *top, boxeval_error *error) {
    const char *text = cli_get_value(invocation, "top");
    if (!text)
        return true;
    const bool is_all = strcmp(text, "all") == 0;
    *top = is_all ? SIZE_MAX : strtoull(text, NULL, 10);
    return is_all || (*text && !text[strspn(text, "0123456789")]) ||
           cli_fail(error, "--top %.80s: expected a non-negative integer, or all", text);
}
