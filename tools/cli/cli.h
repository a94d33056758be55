/* Declarations shared by the subcommands. Each subcommand is a file that defines a cli_command, plus an entry
 * in commands.c. The CLI uses only the library's public headers, and base/os.h. */
#ifndef CLI_H
#define CLI_H

#include <boxeval/boxeval.h>
#include <stdio.h>

#define CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum cli_status {
    CLI_SUCCESS,
    CLI_CHECK_FAILED,
    CLI_ERROR
};

typedef enum cli_option_role {
    CLI_ROLE_NONE,
    CLI_ROLE_INPUT,     /* may name an input file */
    CLI_ROLE_OUTPUT,    /* an output file; checked before the run starts */
    CLI_ROLE_EXPORT,    /* written in `format` by cli_write_exports; to stdout if a flag */
    CLI_ROLE_DIRECTORY, /* an output directory */
} cli_option_role;

typedef struct cli_option {
    const char *name;
    const char *value_name; /* placeholder in help text; NULL for a flag */
    const char *help;
    cli_option_role role;
    boxeval_format format;
    const char *choices;    /* space-separated, for shell completion */
    bool is_library_option; /* passed to boxeval_options_set */
    const char *group;      /* its heading in help text */
} cli_option;

#define CLI_EXPORT_OPTION(option_name, option_format, text)                                                  \
    {.name = (option_name),                                                                                  \
     .value_name = "FILE",                                                                                   \
     .help = (text),                                                                                         \
     .role = CLI_ROLE_EXPORT,                                                                                \
     .format = (option_format)}
#define CLI_LATEX_OPTION                                                                                     \
    CLI_EXPORT_OPTION("latex", BOXEVAL_FORMAT_LATEX, "write the tables for LaTeX, with booktabs")

/* Option sets that several subcommands accept. All accept the BOXEVAL_OPTION_RUNNING options. */
enum cli_option_set {
    CLI_LOADING = 1,
    CLI_SCORING = 2,
    CLI_PLOTS = 4,
    CLI_RESAMPLING = 8,
    CLI_SLICES = 16, /* --slice, a loading option that only some reports use */
    CLI_HTML = 32,
    CLI_GATE = 64,
    CLI_PLOT_BY = 1024
};

typedef struct cli_invocation cli_invocation;

typedef struct cli_command {
    const char *name, *arguments, *summary;
    const char *description; /* a paragraph */
    const char *examples;    /* command lines, each ending in a newline */
    const cli_option *options;
    size_t option_count;
    unsigned option_sets;
    size_t min_argument_count;
    bool has_output_argument; /* the last; every other argument is an input */
    enum cli_status (*run)(const cli_invocation *invocation,
                           boxeval_error *error); /* sets `error` on CLI_ERROR */
    /* May be NULL. Also called after a usage error, with the options that could be parsed. */
    void (*on_error)(const cli_invocation *invocation, const boxeval_error *cause);
} cli_command;

/* Returns NULL if `index` is out of range. */
const cli_command *cli_get_command(size_t index);

/* Lists every option of `command`, subcommand-specific ones first. Returns the count. */
#define CLI_MAX_OPTIONS 96
size_t cli_list_options(const cli_command *command, cli_option options[CLI_MAX_OPTIONS]);

typedef struct cli_parsed_option {
    cli_option option;
    const char *value; /* "true" for a flag */
} cli_parsed_option;

struct cli_invocation {
    const cli_command *command;
    const char **arguments;
    size_t argument_count;
    cli_parsed_option *parsed_options; /* in command-line order */
    size_t parsed_option_count;
    boxeval_options *options;
    boxeval_plot_settings *plot_settings;
    boxeval_plot_options plot_options; /* refers to `plot_settings` */
};

/* Parses the arguments after the subcommand. The caller frees `invocation`, also on failure. */
bool cli_parse_arguments(cli_invocation *invocation, const cli_command *command, char **args, size_t count,
                         boxeval_error *error);
void cli_invocation_free(cli_invocation *invocation);

/* Returns the last value of option `name`, or NULL. */
const char *cli_get_value(const cli_invocation *invocation, const char *name);
/* Iterates over the values of a repeated option; returns NULL at the end. Initialize `*cursor` to 0. */
const char *cli_get_next_value(const cli_invocation *invocation, const char *name, size_t *cursor);
/* Leaves `*top` unchanged without --top; "all" is SIZE_MAX. */
bool cli_parse_top(const cli_invocation *invocation, size_t *top, boxeval_error *error);

/* Sets a usage error and returns false. */
bool cli_fail(boxeval_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Returns whether `name` is similar enough to `input` to suggest it, with an edit distance below
 * `*best_distance`, which it then updates. Initialize `*best_distance` to SIZE_MAX. */
bool cli_is_better_suggestion(const char *input, const char *name, size_t *best_distance);

/* cli_evaluate loads and evaluates GT and PRED... and prints the notes. Initialize with {}. */
typedef struct cli_run {
    boxeval_data *data;
    boxeval_evaluation *evaluation;
} cli_run;
bool cli_evaluate(cli_run *run, const cli_invocation *invocation, boxeval_error *error);
/* The same through boxeval_load_and_evaluate, so `data` stays NULL. */
bool cli_evaluate_metrics(cli_run *run, const cli_invocation *invocation, boxeval_error *error);
void cli_run_free(cli_run *run);

/* Rejects outputs that are not writable, or that would overwrite an input or each other. */
bool cli_check_outputs(const cli_invocation *invocation, boxeval_error *error);
/* Registers callbacks that report each input and prevent outputs from overwriting its files. */
bool cli_observe_inputs(cli_invocation *invocation, boxeval_error *error);

bool cli_is_same_file(const char *a, const char *b);
bool cli_add_input_files(const char *const *paths, size_t count, boxeval_error *error);
/* Fails if `path` was registered with cli_add_input_files. */
bool cli_check_not_input(const char *path, boxeval_error *error);
void cli_free_input_files(void);

/* Writes to a file, or for "-" to standard output. */
bool cli_write_text(const char *path, const char *text, boxeval_error *error);
/* Writes each requested export, and the table unless an output goes to standard output. */
typedef char *cli_renderer(const void *result, boxeval_format format, boxeval_error *error);
bool cli_write_exports(const cli_invocation *invocation, cli_renderer *render, const void *result,
                       boxeval_error *error);

/* Hides info notes. */
void cli_set_quiet(bool quiet);
void cli_print_input(const boxeval_input_summary *input);
void cli_print_notes(const boxeval_note *notes, size_t count);
void cli_print_error(const boxeval_error *error);
bool cli_uses_color(FILE *stream);
/* Shows progress on a terminal once the run has taken a second. */
void cli_enable_progress(boxeval_options *options);
void cli_clear_progress(void);

void cli_print_overview(FILE *stream);
void cli_print_help(const cli_command *command);

#endif
