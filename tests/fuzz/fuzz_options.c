/* Option and objective values, and the files that options name: class maps, selections and slices. */
#include <boxeval/boxeval.h>

#include "base/unicode.h"
#include "fuzz/harness.h"

static void write_eval_set(void) {
    fuzz_write_text("boxes.csv",
                    "file_name,class,xmin,ymin,xmax,ymax\nd/a.jpg,cat,0,0,9,9\nb.jpg,dog,5,5,50,50\n");
    fuzz_write_text("found.csv", "file_name,class,xmin,ymin,xmax,ymax,score\nb.jpg,hound,5,5,50,40,0.5\n"
                                 "d/a.jpg,cat,0,0,9,9,0.25\n");
}

static void evaluate_with_option(const char *name, const char *value, const boxeval_goal *objective) {
    boxeval_error error = {};
    boxeval_options *options = boxeval_options_new(&error);
    FUZZ_REQUIRE(options);
    const bool is_accepted = boxeval_options_set(options, name, value, &error) &&
                             boxeval_options_set(options, "threads", "1", &error);
    boxeval_data *data =
        is_accepted ? boxeval_load("boxes.csv", (const char *[]){"found.csv"}, 1, options, &error) : NULL;
    boxeval_evaluation *evaluation = data ? boxeval_evaluate(data, options, &error) : NULL;
    char *report = evaluation ? boxeval_render(evaluation, BOXEVAL_FORMAT_JSON, &error) : NULL;
    FUZZ_REQUIRE(report || (error.status != BOXEVAL_OK && error.status != BOXEVAL_ERROR_MEMORY));
    const char *text = report ? report : error.message;
    FUZZ_REQUIRE(be_is_utf8(text, strlen(text)));
    if (evaluation && objective)
        boxeval_thresholds_free(boxeval_find_thresholds(evaluation, objective, NULL, &error));
    boxeval_text_free(report);
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(data);
    boxeval_options_free(options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bool is_initialized;
    if (!is_initialized)
        write_eval_set();
    is_initialized = true;
    char text[256] = "";
    if (size)
        memcpy(text, data, BE_MIN(size, sizeof text - 1));
    const char *path = fuzz_write_file("list.csv", data, size);
    const boxeval_option_info *option;
    for (size_t i = 0; (option = boxeval_option_at(i)); i++)
        evaluate_with_option(option->name, option->may_name_file ? path : text, NULL);
    const boxeval_goal objectives[] = {
        {.target = text}, {.cost = text}, {.beta = text, .prevalence = text, .negatives = text}};
    for (size_t i = 0; i < BE_COUNT(objectives); i++)
        if (boxeval_check_thresholds_goal(&objectives[i], &(boxeval_error){}))
            evaluate_with_option("cpu", "best", &objectives[i]);
    return 0;
}
