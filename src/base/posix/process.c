/* Signals, limits, libraries, the clock and the terminal. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/os.h"

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
constexpr unsigned INTERRUPT_COUNT = sizeof interrupts / sizeof *interrupts;

uint64_t be_os_get_address_space_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX : limit.rlim_cur;
}

uint32_t be_os_get_process_id(void) {
    return (uint32_t)getpid();
}

double be_os_get_monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Bit i of `selection` and of the result is interrupts[i]. Returns those that were not blocked before. */
static unsigned change_mask(int operation, unsigned selection) {
    sigset_t signals, previous;
    sigemptyset(&signals);
    for (unsigned i = 0; i < INTERRUPT_COUNT; i++)
        if (selection >> i & 1)
            sigaddset(&signals, interrupts[i]);
    pthread_sigmask(operation, &signals, &previous);
    unsigned unblocked = 0;
    for (unsigned i = 0; i < INTERRUPT_COUNT; i++)
        unblocked |= (unsigned)!sigismember(&previous, interrupts[i]) << i;
    return unblocked;
}

unsigned be_os_block_interrupts(void) {
    return change_mask(SIG_BLOCK, ~0U);
}

void be_os_restore_interrupts(unsigned state) {
    change_mask(SIG_UNBLOCK, state);
}

void *be_os_load_library(const char *file_name) {
    /* dlopen searches the run path of its caller, which a tail call would change. */
    void *volatile library = dlopen(file_name, RTLD_NOW | RTLD_LOCAL);
    return library;
}

be_library_function *be_os_find_function(void *library, const char *name) {
    return (be_library_function *)dlsym(library, name);
}

char **be_os_get_arguments(int *, char **arguments) {
    return arguments;
}

bool be_os_expand_wildcards(const char *argument, be_path_visitor *visit, void *context) {
    return visit(context, argument);
}

void be_os_prepare_console(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void be_os_restore_console(void) {
}

bool be_os_is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

bool be_os_is_ansi_terminal(FILE *stream) {
    const char *terminal = getenv("TERM");
    return be_os_is_terminal(stream) && !(terminal && strcmp(terminal, "dumb") == 0);
}
