#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "base/os.h"

constexpr size_t STACK_BYTES = 1 << 20;

typedef struct native_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} native_monitor;

static_assert(sizeof(native_monitor) <= sizeof(be_monitor) && sizeof(pthread_t) <= sizeof(void *));

static void *run_thread(void *argument) {
    const be_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

bool be_os_start_thread(be_thread *thread) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* The thread inherits the mask: only the embedding program's threads handle signals. */
    sigset_t all_signals, previous;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, &previous);
    pthread_t handle = {};
    const bool ok = pthread_create(&handle, &attributes, run_thread, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    memcpy(&thread->handle, &handle, sizeof handle);
    return ok;
}

void be_os_join_thread(be_thread *thread) {
    pthread_t handle;
    memcpy(&handle, &thread->handle, sizeof handle);
    pthread_join(handle, NULL);
}

static native_monitor *get_native(be_monitor *monitor) {
    return (native_monitor *)monitor->storage;
}

void be_os_init_monitor(be_monitor *monitor) {
    *get_native(monitor) = (native_monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

void be_os_destroy_monitor(be_monitor *monitor) {
    pthread_cond_destroy(&get_native(monitor)->condition);
    pthread_mutex_destroy(&get_native(monitor)->mutex);
}

void be_os_lock_monitor(be_monitor *monitor) {
    pthread_mutex_lock(&get_native(monitor)->mutex);
}

void be_os_unlock_monitor(be_monitor *monitor) {
    pthread_mutex_unlock(&get_native(monitor)->mutex);
}

void be_os_wait_monitor(be_monitor *monitor) {
    pthread_cond_wait(&get_native(monitor)->condition, &get_native(monitor)->mutex);
}

void be_os_broadcast_monitor(be_monitor *monitor) {
    pthread_cond_broadcast(&get_native(monitor)->condition);
}
