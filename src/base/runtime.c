#include "base/runtime.h"

#include "base/error.h"
#include "base/parallel.h"

be_isa be_detect_isa(void) {
#ifdef BE_HAVE_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        return BE_ISA_AVX2;
#endif
    return BE_ISA_BASELINE;
}

be_runtime be_get_default_runtime(void) {
    return (be_runtime){.threads = be_limit_threads_by_rlimit(be_count_available_cores()),
                        .isa = be_detect_isa()};
}

void be_report_progress(const be_runtime *runtime, const char *activity, size_t done, size_t total) {
    if (runtime->progress)
        runtime->progress(runtime->progress_user, activity, total ? (double)done / (double)total : 0);
}

bool be_is_canceled(const be_runtime *runtime) {
    return runtime->cancel_flag && __atomic_load_n(runtime->cancel_flag, __ATOMIC_RELAXED);
}

bool be_check_not_canceled(const be_runtime *runtime, boxeval_error *error) {
    if (!be_is_canceled(runtime))
        return true;
    be_error_set(error, BOXEVAL_ERROR_CANCELED, "canceled");
    return false;
}
