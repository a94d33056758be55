/* Help text, from the tables of subcommands and options. */
#include <string.h>

#include "cli.h"

#define LINE_WIDTH 100
#define HELP_COLUMN 28

/* Word-wraps `text`, starting at `column`; continuation lines start at `indent`. */
static void print_wrapped(const char *text, int column, int indent) {
    for (bool is_first_word = true; *text; is_first_word = false) {
        const int length = (int)strcspn(text, " ");
        if (!is_first_word && column + 1 + length > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        else if (!is_first_word)
            column += printf(" ");
        column += printf("%.*s", length, text);
        text += length + (text[length] == ' ');
    }
    printf("\n");
}

void cli_print_overview(FILE *stream) {
    fputs("boxeval evaluates object detectors: mAP, per-class tables, curves and a gate for CI.\n\nUsage:\n",
          stream);
    const cli_command *command;
    for (size_t i = 0; (command = cli_get_command(i)); i++)
        fprintf(stream, "  boxeval %-10s %-14s %s\n", command->name, command->arguments, command->summary);
    fputs("\nGT and PRED are COCO, YOLO, Pascal VOC, CVAT or CSV files or directories, detected by "
          "content.\n"
          "\nExamples:\n",
          stream);
    for (size_t i = 0; (command = cli_get_command(i)); i++)
        fprintf(stream, "  %.*s\n", (int)strcspn(command->examples, "\n"), command->examples);
    fputs("\n`boxeval SUBCOMMAND --help` lists the options, and `boxeval --version` prints the version.\n"
          "`boxeval --generate man|bash|zsh|fish` prints the manual page or a shell's completions.\n"
          "Exit status: 0 success, 1 a gate or lint check failed, 2 invalid usage or input.\n",
          stream);
}

void cli_print_help(const cli_command *command) {
    printf("Usage: boxeval %s %s [OPTION]...\n\n", command->name, command->arguments);
    print_wrapped(command->description, 0, 0);
    printf("\nExamples:\n");
    for (const char *line = command->examples; *line; line += strcspn(line, "\n") + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
    cli_option options[CLI_MAX_OPTIONS];
    const size_t count = cli_list_options(command, options);
    for (size_t i = 0; i < count; i++) {
        if (!i || strcmp(options[i].group, options[i - 1].group) != 0)
            printf("\n%s:\n", options[i].group);
        int column = printf("  --%s %s", options[i].name, options[i].value_name ? options[i].value_name : "");
        if (column >= HELP_COLUMN)
            column = printf("\n") - 1;
        printf("%*s", HELP_COLUMN - column, "");
        print_wrapped(options[i].help, HELP_COLUMN, HELP_COLUMN);
    }
}
