#include "generate.h"

#include <string.h>

#include "cli.h"

static void print_plot_labels(void) {
    puts("# For --plot-labels: replace the text after each =. {1} to {4} stand for values, in any order.");
    const char *key;
    for (size_t i = 0; (key = boxeval_get_plot_label_key(i)); i++)
        printf("%s=%s\n", key, key);
}

static const struct {
    const char *kind;
    void (*print)(void);
} generators[] = {
    {"man", cli_print_manual},          {"bash", cli_print_bash_completions},
    {"zsh", cli_print_zsh_completions}, {"fish", cli_print_fish_completions},
    {"plot-labels", print_plot_labels},
};

bool cli_generate(char **args, size_t count, boxeval_error *error) {
    for (size_t i = 0; count == 1 && i < CLI_COUNT(generators); i++)
        if (strcmp(args[0], generators[i].kind) == 0) {
            generators[i].print();
            return true;
        }
    return cli_fail(error,
                    "--generate takes one argument: man for the manual page; bash, zsh or fish for "
                    "that shell's completions; or plot-labels for the text that --plot-labels replaces");
}
