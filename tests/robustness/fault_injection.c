/* An LD_PRELOAD library that injects one fault. FAULT selects its kind, and FAULT_INDEX the call:
 *
 *     allocation   that allocation fails, counting from 0
 *     memory       that allocation and every later one fail
 *     thread       that pthread_create call fails
 *     threads      that pthread_create call and every later one fail
 *     signal       FAULT_SIGNAL arrives halfway through that write to a file
 *     shrink       the file FAULT_FILE is truncated to half its size before that read
 *     locale       the program adopts the environment's locale, as one that embeds the library may
 *
 * With FAULT_LOG no fault is injected; that file gets an 8-byte call stack hash for each eligible call.
 */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALL_NEXT(function, ...)                                                                             \
    static _Atomic(__typeof__(function) *) next;                                                             \
    if (!next)                                                                                               \
        next = (__typeof__(function) *)dlsym(RTLD_NEXT, #function);                                          \
    return next(__VA_ARGS__)

enum call_kind {
    CALL_NONE,
    CALL_ALLOCATION,
    CALL_THREAD,
    CALL_WRITE,
    CALL_READ
};

static enum call_kind target_call;
static bool is_persistent;
static long fault_index;
static int log_file = -1;
static atomic_long call_count;
static atomic_int loading_count; /* of dlopen calls in progress */

static long get_env_number(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void configure_fault(void) {
    static const struct {
        const char *name;
        enum call_kind call;
        bool is_persistent;
    } faults[] = {{"allocation", CALL_ALLOCATION, false}, {"memory", CALL_ALLOCATION, true},
                  {"thread", CALL_THREAD, false},         {"threads", CALL_THREAD, true},
                  {"signal", CALL_WRITE, false},          {"shrink", CALL_READ, false}};
    const char *name = getenv("FAULT"), *log = getenv("FAULT_LOG");
    if (!name ||
        (strcmp(name, "locale") == 0 && !(setlocale(LC_ALL, "") && *localeconv()->decimal_point != '.')))
        abort();
    if (log) {
        backtrace((void *[1]){}, 1); /* its first call allocates */
        log_file = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
    }
    fault_index = get_env_number("FAULT_INDEX");
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (strcmp(name, faults[i].name) == 0) {
            is_persistent = faults[i].is_persistent;
            target_call = faults[i].call;
        }
}

static void log_stack(void) {
    void *frames[6];
    uint64_t hash = 0;
    for (int count = backtrace(frames, sizeof frames / sizeof *frames); count--;)
        hash = hash * 1099511628211U + (uintptr_t)frames[count];
    syscall(SYS_write, log_file, &hash, sizeof hash);
}

static bool should_inject_fault(enum call_kind call) {
    if (call != target_call || loading_count)
        return false;
    if (log_file >= 0) {
        log_stack();
        return false;
    }
    const long index = call_count++;
    if (index != fault_index && !(is_persistent && index > fault_index))
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's own are reserved names
void *malloc(size_t size) {
    if (should_inject_fault(CALL_ALLOCATION))
        return NULL;
    CALL_NEXT(malloc, size);
}

void *calloc(size_t count, size_t size) {
    if (should_inject_fault(CALL_ALLOCATION))
        return NULL;
    CALL_NEXT(calloc, count, size);
}

void *realloc(void *block, size_t size) {
    if (should_inject_fault(CALL_ALLOCATION))
        return NULL;
    CALL_NEXT(realloc, block, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    if (should_inject_fault(CALL_ALLOCATION))
        return NULL;
    CALL_NEXT(aligned_alloc, alignment, size);
}

/* No fault is injected while a library loads: the constructor of cairo's pixman crashes if an allocation
 * fails. */
void *dlopen(const char *path, int flags) {
    loading_count++;
    void *library = ((__typeof__(dlopen) *)dlsym(RTLD_NEXT, "dlopen"))(path, flags);
    loading_count--;
    return library;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
    if (should_inject_fault(CALL_THREAD))
        return EAGAIN;
    CALL_NEXT(pthread_create, thread, attributes, run, argument);
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
    if (!should_inject_fault(CALL_WRITE))
        return syscall(SYS_write, descriptor, bytes, size);
    const ssize_t written = syscall(SYS_write, descriptor, bytes, size / 2);
    kill(getpid(), (int)get_env_number("FAULT_SIGNAL"));
    usleep(2000); /* lets another thread handle the signal */
    return written;
}

ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset) {
    const char *path = target_call == CALL_READ ? getenv("FAULT_FILE") : NULL;
    struct stat opened_file, target_file;
    if (path && fstat(descriptor, &opened_file) == 0 && stat(path, &target_file) == 0 &&
        opened_file.st_ino == target_file.st_ino && should_inject_fault(CALL_READ) &&
        truncate(path, target_file.st_size / 2) != 0)
        abort();
    return syscall(SYS_pread64, descriptor, bytes, size, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
