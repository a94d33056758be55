/* For the differential test, which needs thousands of runs and more than the command prints.
 *
 * Reads tab-separated lines of DIRECTORY [OPTION VALUE]..., evaluates gt.json and pred.json in each
 * directory, and writes there report.json and arrays.bin: the precision, scores and recall arrays as raw
 * doubles. */
#include <boxeval/boxeval.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool write_results(const boxeval_evaluation *evaluation, boxeval_error *error) {
    boxeval_coco_arrays *arrays = boxeval_coco_arrays_new(evaluation, error);
    char *report = arrays ? boxeval_render(evaluation, BOXEVAL_FORMAT_JSON, error) : NULL;
    bool ok = report && boxeval_write_file("report.json", report, strlen(report), error);
    if (ok) {
        const size_t recall_count = arrays->thresholds * arrays->classes * arrays->ranges * arrays->caps;
        FILE *file = fopen("arrays.bin", "wb");
        ok = file && fwrite(arrays->precision, sizeof(double) * recall_count, arrays->points, file) &&
             fwrite(arrays->scores, sizeof(double) * recall_count, arrays->points, file) &&
             fwrite(arrays->recall, sizeof(double), recall_count, file);
        ok = file && fclose(file) == 0 && ok;
    }
    boxeval_text_free(report);
    boxeval_coco_arrays_free(arrays);
    return ok;
}

static bool run_line(char *line, boxeval_error *error) {
    boxeval_options *options = boxeval_options_new(error);
    bool ok = options && chdir(strtok(line, "\t\n")) == 0;
    for (const char *name; ok && (name = strtok(NULL, "\t\n"));)
        ok = boxeval_options_set(options, name, strtok(NULL, "\t\n"), error);
    boxeval_data *data =
        ok ? boxeval_load("gt.json", (const char *[]){"pred.json"}, 1, options, error) : NULL;
    boxeval_evaluation *evaluation = data ? boxeval_evaluate(data, options, error) : NULL;
    ok = evaluation && write_results(evaluation, error);
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(data);
    boxeval_options_free(options);
    return ok;
}

int main(void) {
    char line[8192];
    while (fgets(line, sizeof line, stdin)) {
        boxeval_error error = {.message = "a file could not be written"};
        puts(run_line(line, &error) ? "ok" : error.message);
        fflush(stdout);
    }
    return 0;
}
