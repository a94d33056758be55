#include <process.h>

#include "base/windows/win32.h"

constexpr unsigned STACK_BYTES = 4 << 20; /* reserved, not committed */

typedef struct native_monitor {
    SRWLOCK mutex;
    CONDITION_VARIABLE condition;
} native_monitor;

static_assert(sizeof(native_monitor) <= sizeof(be_monitor));

static unsigned WINAPI run_thread(void *argument) {
    const be_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool be_os_start_thread(be_thread *thread) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the C runtime returns the handle as an integer
    thread->handle = (HANDLE)_beginthreadex(NULL, STACK_BYTES, run_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle;
}

void be_os_join_thread(be_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

static native_monitor *get_native(be_monitor *monitor) {
    return (native_monitor *)monitor->storage;
}

void be_os_init_monitor(be_monitor *monitor) {
    *get_native(monitor) = (native_monitor){SRWLOCK_INIT, CONDITION_VARIABLE_INIT};
}

void be_os_destroy_monitor(be_monitor *) {
}

void be_os_lock_monitor(be_monitor *monitor) {
    AcquireSRWLockExclusive(&get_native(monitor)->mutex);
}

void be_os_unlock_monitor(be_monitor *monitor) {
    ReleaseSRWLockExclusive(&get_native(monitor)->mutex);
}

void be_os_wait_monitor(be_monitor *monitor) {
    SleepConditionVariableSRW(&get_native(monitor)->condition, &get_native(monitor)->mutex, INFINITE, 0);
}

void be_os_broadcast_monitor(be_monitor *monitor) {
    WakeAllConditionVariable(&get_native(monitor)->condition);
}

/* The mask is 0 if the process spans several processor groups. */
unsigned be_os_count_cores(void) {
    DWORD_PTR process_mask, system_mask;
    if (GetProcessAffinityMask(GetCurrentProcess(), &process_mask, &system_mask) && process_mask)
        return (unsigned)__builtin_popcountll(process_mask);
    const DWORD count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count ? count : 1;
}
