/* Memory, the clock, libraries, the console and Ctrl-C. The console and its handlers belong to the process,
 * so their state is static. */
#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/windows/win32.h"

constexpr DWORD POLL_MILLISECONDS = 10;
constexpr size_t CONSOLE_BUFFER_BYTES = 1 << 20;
constexpr int TERMINATING = -1;

static atomic_int blocker_count; /* of be_os_block_interrupts, or TERMINATING */

static struct {
    UINT code_page; /* 0 without a console */
    HANDLE handles[2];
    DWORD modes[2];
} original_console;

/* Large pages need a privilege. */
void *be_os_allocate_huge(size_t size) {
    return malloc(size);
}

void be_os_populate_pages(void *, size_t) {
}

void be_os_configure_heap(void) {
}

void be_os_trim_heap(void) {
}

uint64_t be_os_get_address_space_limit(void) {
    return UINT64_MAX;
}

uint32_t be_os_get_process_id(void) {
    return GetCurrentProcessId();
}

double be_os_get_monotonic_seconds(void) {
    return (double)GetTickCount64() / 1000;
}

unsigned be_os_block_interrupts(void) {
    for (int count = blocker_count;;)
        if (count == TERMINATING)
            Sleep(INFINITE);
        else if (atomic_compare_exchange_weak(&blocker_count, &count, count + 1))
            return 0;
}

void be_os_restore_interrupts(unsigned) {
    blocker_count--;
}

/* Not from the working directory, which holds users' data. */
void *be_os_load_library(const char *file_name) {
    return LoadLibraryExA(file_name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

be_library_function *be_os_find_function(void *library, const char *name) {
    return (be_library_function *)GetProcAddress(library, name);
}

static void restore_console_modes(void) {
    for (size_t i = 2; i--;) /* in reverse, since both handles may be one console */
        if (original_console.handles[i])
            SetConsoleMode(original_console.handles[i], original_console.modes[i]);
    if (original_console.code_page)
        SetConsoleOutputCP(original_console.code_page);
}

/* Runs on its own thread. */
static BOOL WINAPI handle_interrupt(DWORD) {
    for (int count = 0; !atomic_compare_exchange_strong(&blocker_count, &count, TERMINATING); count = 0)
        Sleep(POLL_MILLISECONDS);
    restore_console_modes();
    ExitProcess(STATUS_CONTROL_C_EXIT);
}

static HANDLE get_stream_handle(FILE *stream) {
    return GetStdHandle(stream == stdin    ? STD_INPUT_HANDLE
                        : stream == stdout ? STD_OUTPUT_HANDLE
                                           : STD_ERROR_HANDLE);
}

void be_os_prepare_console(void) {
    FILE *const streams[] = {stdout, stderr};
    original_console = (typeof(original_console)){};
    for (size_t i = 0; i < 2; i++) {
        if (_fileno(streams[i]) >= 0)
            _setmode(_fileno(streams[i]), _O_BINARY);
        const HANDLE handle = get_stream_handle(streams[i]);
        if (!GetConsoleMode(handle, &original_console.modes[i]))
            continue;
        /* The C runtime writes an unbuffered console byte by byte, which splits UTF-8 sequences. */
        setvbuf(streams[i], NULL, _IOFBF, CONSOLE_BUFFER_BYTES);
        original_console.handles[i] = handle;
        original_console.code_page = GetConsoleOutputCP();
        SetConsoleMode(handle, (original_console.modes[i] & ~(DWORD)DISABLE_NEWLINE_AUTO_RETURN) |
                                   ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    SetConsoleCtrlHandler(handle_interrupt, TRUE);
    if (original_console.code_page)
        SetConsoleOutputCP(CP_UTF8);
}

void be_os_restore_console(void) {
    fflush(NULL);
    restore_console_modes();
    SetConsoleCtrlHandler(handle_interrupt, FALSE);
}

/* _isatty is also true for NUL. */
bool be_os_is_terminal(FILE *stream) {
    DWORD mode;
    return GetConsoleMode(get_stream_handle(stream), &mode);
}

bool be_os_is_ansi_terminal(FILE *stream) {
    DWORD mode;
    return GetConsoleMode(get_stream_handle(stream), &mode) && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}
