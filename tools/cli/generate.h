/* `boxeval --generate KIND`: the manual page and shell completions, from the tables of subcommands and
 * options. Each goes to standard output. */
#ifndef CLI_GENERATE_H
#define CLI_GENERATE_H

#include "cli.h"

/* `args` are the arguments after --generate. */
bool cli_generate(char **args, size_t count, boxeval_error *error);

void cli_print_manual(void);
void cli_print_bash_completions(void);
void cli_print_zsh_completions(void);
void cli_print_fish_completions(void);

#endif
