/* Execution settings, none of which changes a result. */
#ifndef BE_BASE_RUNTIME_H
#define BE_BASE_RUNTIME_H

#include <boxeval/options.h>

/* Kernels (the *_kernel.c files) are compiled once for each instruction set. */
typedef enum be_isa {
    BE_ISA_BASELINE,
    BE_ISA_AVX2,
} be_isa;

typedef struct be_runtime {
    unsigned threads; /* 1 or more */
    be_isa isa;
    void (*progress)(void *user, const char *activity, double fraction); /* may be NULL */
    void *progress_user;
    const bool *cancel_flag;                  /* may be NULL */
    boxeval_input_observer *on_input;         /* may be NULL */
    boxeval_plot_file_observer *on_plot_file; /* may be NULL */
    void *input_user, *plot_file_user;
} be_runtime;

/* The best instruction set that the processor has. */
be_isa be_detect_isa(void);
/* Every core, and be_detect_isa. */
be_runtime be_get_default_runtime(void);

/* The number of threads whose startup cost is justified for `box_count` boxes. */
static inline unsigned be_choose_thread_count(const be_runtime *runtime, size_t box_count) {
    const size_t max_threads = 1 + box_count / 8192;
    return max_threads < runtime->threads ? (unsigned)max_threads : runtime->threads;
}

/* Reports the progress of `activity` to the callback. Only one thread may call at a time. */
void be_report_progress(const be_runtime *runtime, const char *activity, size_t done, size_t total);

/* Any thread may call these. */
bool be_is_canceled(const be_runtime *runtime);
[[nodiscard]] bool be_check_not_canceled(const be_runtime *runtime, boxeval_error *error);

/* Declaring, defining and choosing a kernel's variants. */
#define BE_CONCAT_NAME(name, suffix) name##_##suffix
#define BE_VARIANT_NAME(name, suffix) BE_CONCAT_NAME(name, suffix)
#define BE_KERNEL(name) BE_VARIANT_NAME(name, BE_KERNEL_SUFFIX)
#ifdef BE_HAVE_AVX2
#define BE_DECLARE_KERNEL(type, name) type name##_baseline, name##_avx2
#define BE_CHOOSE_KERNEL(name, isa) ((isa) == BE_ISA_AVX2 ? name##_avx2 : name##_baseline)
#else
#define BE_DECLARE_KERNEL(type, name) type name##_baseline
#define BE_CHOOSE_KERNEL(name, isa) ((void)(isa), name##_baseline)
#endif

#endif
