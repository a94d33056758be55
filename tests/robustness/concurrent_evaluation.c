/* concurrent_evaluation GT PRED: two threads each evaluate, analyze and plot private data and then shared
 * data. The exit status is 0 if all four runs produce the same output. */
#include <boxeval/boxeval.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    REPORT,
    ERRORS,
    THRESHOLDS,
    OUTPUT_COUNT
};

typedef struct job {
    char **paths;
    const char *directory;
    const boxeval_data *shared_data;
    char *outputs[2][OUTPUT_COUNT];
    boxeval_error error;
} job;

static void analyze_data(const boxeval_data *data, const char *directory, char **outputs,
                         boxeval_error *error) {
    const boxeval_plot_options plot_options = {.width = 200, .height = 200};
    boxeval_evaluation *evaluation = data ? boxeval_evaluate(data, NULL, error) : NULL;
    boxeval_diagnosis *diagnosis = evaluation ? boxeval_diagnose(evaluation, error) : NULL;
    boxeval_thresholds *thresholds =
        diagnosis ? boxeval_find_thresholds(evaluation, NULL, NULL, error) : NULL;
    if (thresholds && boxeval_plot(evaluation, directory, &plot_options, error)) {
        outputs[REPORT] = boxeval_render(evaluation, BOXEVAL_FORMAT_FULL_JSON, error);
        outputs[ERRORS] = boxeval_diagnosis_render(diagnosis, BOXEVAL_FORMAT_JSON, 5, error);
        outputs[THRESHOLDS] = boxeval_thresholds_render(thresholds, BOXEVAL_FORMAT_JSON, error);
    }
    boxeval_thresholds_free(thresholds);
    boxeval_diagnosis_free(diagnosis);
    boxeval_evaluation_free(evaluation);
}

static boxeval_data *load_data(char **paths, boxeval_error *error) {
    return boxeval_load(paths[0], (const char *[]){paths[1]}, 1, NULL, error);
}

static void *run_job(void *argument) {
    job *thread_job = argument;
    boxeval_data *private_data = load_data(thread_job->paths, &thread_job->error);
    analyze_data(private_data, thread_job->directory, thread_job->outputs[0], &thread_job->error);
    boxeval_data_free(private_data);
    analyze_data(thread_job->shared_data, thread_job->directory, thread_job->outputs[1], &thread_job->error);
    return NULL;
}

static bool are_outputs_equal(job jobs[2], int output) {
    const char *first = jobs[0].outputs[0][output];
    bool is_equal = first;
    for (int i = 3; i >= 0; i--) {
        char *other = jobs[i / 2].outputs[i % 2][output];
        is_equal = is_equal && other && strcmp(first, other) == 0;
        boxeval_text_free(other);
    }
    return is_equal;
}

int main(int argc, char **argv) {
    boxeval_error error = {};
    boxeval_data *shared_data = argc == 3 ? load_data(argv + 1, &error) : NULL;
    job jobs[] = {{.paths = argv + 1, .directory = "one", .shared_data = shared_data},
                  {.paths = argv + 1, .directory = "two", .shared_data = shared_data}};
    pthread_t thread;
    if (!shared_data || pthread_create(&thread, NULL, run_job, &jobs[1]) != 0)
        return 2;
    run_job(&jobs[0]);
    pthread_join(thread, NULL);
    bool is_equal = true;
    for (int output = 0; output < OUTPUT_COUNT; output++)
        is_equal &= are_outputs_equal(jobs, output);
    fprintf(stderr, "%s%s", jobs[0].error.message, jobs[1].error.message);
    boxeval_data_free(shared_data);
    return !is_equal;
}
