/* The manual page, in roff. */
#include <string.h>

#include "generate.h"

/* Characters that roff would interpret, or typeset as Unicode variants that a shell rejects. */
static const char *const escapes[128] = {
    ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
    ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
};

static void print_escaped(const char *text) {
    for (const char *cursor = text; *cursor; cursor++) {
        const unsigned char byte = (unsigned char)*cursor;
        if (byte == '.' && (cursor == text || cursor[-1] == '\n'))
            fputs("\\&", stdout);
        if (byte < CLI_COUNT(escapes) && escapes[byte])
            fputs(escapes[byte], stdout);
        else
            putchar(byte);
    }
}

static void print_line(const char *text) {
    print_escaped(text);
    putchar('\n');
}

static void print_option(const cli_option *option) {
    fputs(".TP\n\\fB\\-\\-", stdout);
    print_escaped(option->name);
    fputs(option->value_name ? "\\fR \\fI" : "", stdout);
    print_escaped(option->value_name ? option->value_name : "");
    puts("\\fR");
    print_line(option->help);
}

static void print_subcommand(const cli_command *command) {
    printf(".SH \"boxeval %s\"\n", command->name);
    print_line(command->description);
    puts(".SS Examples");
    /* One paragraph per example, so that a long one wraps on a narrow terminal. */
    puts(".PD 0\n.HP 4");
    for (const char *cursor = command->examples; *cursor; cursor++) {
        print_escaped((const char[]){*cursor, '\0'});
        if (*cursor == '\n' && cursor[1])
            puts(".HP 4");
    }
    puts(".PD");
    cli_option options[CLI_MAX_OPTIONS];
    const size_t count = cli_list_options(command, options);
    for (size_t i = 0; i < count; i++) {
        if (!i || strcmp(options[i].group, options[i - 1].group) != 0)
            printf(".SS \"%s\"\n", options[i].group);
        print_option(&options[i]);
    }
}

static void print_synopsis(void) {
    puts(".SH SYNOPSIS\n.nf");
    const cli_command *command;
    for (size_t i = 0; (command = cli_get_command(i)); i++)
        printf("\\fBboxeval %s\\fR \\fI%s\\fR [\\fIOPTION\\fR]...\n", command->name, command->arguments);
    puts("\\fBboxeval\\fR [\\fISUBCOMMAND\\fR] \\fB\\-\\-help\\fR\n"
         "\\fBboxeval \\-\\-version\\fR\n"
         "\\fBboxeval \\-\\-generate\\fR \\fBman\\fR|\\fBbash\\fR|\\fBzsh\\fR|\\fBfish\\fR\n"
         ".fi");
}

static void print_description(void) {
    puts(".SH DESCRIPTION\n"
         ".B boxeval\n"
         "evaluates a detector's predictions\n.RI ( PRED )\nagainst ground truth\n.RI ( GT ).\n"
         "Each is a COCO, YOLO, Pascal VOC, CVAT or CSV file or directory, detected from its content.\n"
         "A file named\n.B \\-\nis standard input or output.\n"
         "Results go to standard output; notes and progress go to standard error.");
    const cli_command *command;
    for (size_t i = 0; (command = cli_get_command(i)); i++) {
        printf(".TP 12\n.B %s\n", command->name);
        print_line(command->summary);
    }
    puts(".PP\n.B \\-\\-generate\nprints this page, or the completions for a shell.");
}

void cli_print_manual(void) {
    printf(".TH BOXEVAL 1 \"\" \"boxeval %s\" \"User Commands\"\n", boxeval_version());
    /* No hyphenation or justification: most of the page is options and paths. */
    puts(".nr HY 0\n.nh\n.ds AD l\n.ad l\n"
         ".SH NAME\nboxeval \\- evaluate object detectors: mAP, curves and a gate for CI");
    print_synopsis();
    print_description();
    const cli_command *command;
    for (size_t i = 0; (command = cli_get_command(i)); i++)
        print_subcommand(command);
    puts(".SH \"EXIT STATUS\"\n"
         ".TP\n.B 0\nSuccess.\n"
         ".TP\n.B 1\nA gate or lint check failed.\n"
         ".TP\n.B 2\nInvalid usage or input.\n"
         ".SH ENVIRONMENT\n"
         ".TP\n.B NO_COLOR\nWhen set and not empty, disables color.");
}
