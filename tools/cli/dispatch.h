/* The whole command, for its executable and for `python -m boxeval`. */
#ifndef CLI_DISPATCH_H
#define CLI_DISPATCH_H

#include <boxeval/common.h>

/* Both return the exit status. `argv` is UTF-8 here, and for cli_run_main as the system passes it. */
BOXEVAL_API int boxeval_run_command(int argc, char **argv);
int cli_run_main(int argc, char **argv);

#endif
