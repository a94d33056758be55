/* Completions for bash, zsh and fish. */
#include <string.h>

#include "generate.h"

#define TOP_LEVEL_OPTIONS "--help --version --generate"
#define GENERATE_KINDS "man bash zsh fish"

typedef void option_printer(const cli_command *command, const cli_option *option);

static void print_options(const cli_command *command, option_printer *print) {
    cli_option options[CLI_MAX_OPTIONS];
    const size_t count = cli_list_options(command, options);
    for (size_t i = 0; i < count; i++)
        print(command, &options[i]);
    print(command, &(cli_option){.name = "help", .help = "list the options"});
}

static bool takes_file(const cli_option *option) {
    return option->role != CLI_ROLE_NONE && option->role != CLI_ROLE_DIRECTORY;
}

/* Escapes `text` for single quotes, with a backslash before each of `special_characters`. */
static void print_quoted(const char *text, const char *special_characters) {
    for (; *text; text++) {
        if (strchr(special_characters, *text))
            putchar('\\');
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*text);
    }
}

static void print_bash_name(const cli_command *, const cli_option *option) {
    printf(" --%s", option->name);
}

static void print_bash_value(const cli_command *, const cli_option *option) {
    const char *path_completion = option->role == CLI_ROLE_DIRECTORY ? "dirnames"
                                  : takes_file(option)               ? "default"
                                                                     : "";
    if (option->value_name)
        printf("        --%s) words='%s' paths=%s ;;\n", option->name, option->choices ? option->choices : "",
               path_completion);
}

void cli_print_bash_completions(void) {
    puts("_boxeval() {\n"
         "    local current=$2 previous=$3 words= paths=default\n"
         "    # Bash splits --name=value into three words.\n"
         "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    case $COMP_CWORD:${COMP_WORDS[1]} in");
    const cli_command *command;
    fputs("    1:* | 2:help) paths= words='", stdout);
    for (size_t i = 0; (command = cli_get_command(i)); i++)
        printf("%s ", command->name);
    puts(TOP_LEVEL_OPTIONS "' ;;\n    2:--generate) paths= words='" GENERATE_KINDS "' ;;");
    for (size_t i = 0; (command = cli_get_command(i)); i++) {
        printf("    *:%s)\n        case $previous in\n", command->name);
        print_options(command, print_bash_value);
        fputs("        *) [[ $current == -* ]] && words='", stdout);
        print_options(command, print_bash_name);
        puts("' ;;\n        esac ;;");
    }
    puts("    esac\n"
         "    [[ $paths ]] && compopt -o \"$paths\"\n"
         "    COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
         "}\n"
         "complete -F _boxeval boxeval");
}

/* The `*` makes an option repeatable, as the rules of `check` are. */
static void print_zsh_option(const cli_command *, const cli_option *option) {
    printf("            '*--%s%s[", option->name, option->value_name ? "=" : "");
    print_quoted(option->help, "\\[]");
    putchar(']');
    if (option->value_name) {
        putchar(':');
        print_quoted(option->value_name, "\\:");
        if (option->choices && takes_file(option))
            printf(":{compadd %s; _files}", option->choices);
        else if (option->choices)
            printf(":(%s)", option->choices);
        else
            printf(":%s", option->role == CLI_ROLE_DIRECTORY ? "_files -/"
                          : takes_file(option)               ? "_files"
                                                             : " ");
    }
    puts("' \\");
}

void cli_print_zsh_completions(void) {
    puts("#compdef boxeval\n\nlocal -a subcommands=(");
    const cli_command *command;
    for (size_t i = 0; (command = cli_get_command(i)); i++) {
        printf("    '%s:", command->name);
        print_quoted(command->summary, "\\");
        puts("'");
    }
    puts(")\nshift words\n(( CURRENT-- ))\n"
         "case $CURRENT:$words[1] in\n"
         "    1:-*) compadd -- " TOP_LEVEL_OPTIONS " ;;\n"
         "    1:* | 2:help) _describe subcommand subcommands ;;\n"
         "    2:--generate) compadd " GENERATE_KINDS " ;;");
    for (size_t i = 0; (command = cli_get_command(i)); i++) {
        printf("    *:%s)\n        _arguments -S \\\n", command->name);
        print_options(command, print_zsh_option);
        puts("            '*:file:_files' ;;");
    }
    puts("esac");
}

static void print_fish_option(const cli_command *command, const cli_option *option) {
    printf("complete -c boxeval -n '__boxeval_in %s' -l %s", command->name, option->name);
    if (option->value_name)
        fputs(takes_file(option) ? " -r" : " -x", stdout);
    if (option->choices || option->role == CLI_ROLE_DIRECTORY)
        printf(" -a '%s'", option->choices ? option->choices : "(__fish_complete_directories)");
    fputs(" -d '", stdout);
    print_quoted(option->help, "\\");
    puts("'");
}

void cli_print_fish_completions(void) {
    puts("# Tests whether the subcommand is $argv[1] or, without an argument, has not been typed yet.\n"
         "function __boxeval_in\n"
         "    set -l words (commandline -opc)\n"
         "    test \"$words[2]\" = \"$argv[1]\"\n"
         "end\n"
         "complete -c boxeval -n __boxeval_in -l help -l version -l generate\n"
         "complete -c boxeval -n '__boxeval_in --generate' -f -a '" GENERATE_KINDS "'");
    const cli_command *command;
    for (size_t i = 0; (command = cli_get_command(i)); i++) {
        printf("complete -c boxeval -n '__boxeval_in; or __boxeval_in help' -f -a %s -d '", command->name);
        print_quoted(command->summary, "\\");
        puts("'");
        print_options(command, print_fish_option);
    }
}
