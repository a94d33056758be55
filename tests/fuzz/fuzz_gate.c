/* The readers of baselines and of rules, and a full check with any input they accept. */
#include <boxeval/boxeval.h>

#include "base/unicode.h"
#include "fuzz/harness.h"

/* The baseline seeds were generated from these inputs. */
static const char ground_truth_json[] =
    "{\"images\":[{\"id\":1},{\"id\":2}],\"categories\":[{\"id\":1,\"name\":\"a\"},{"
    "\"id\":2,\"name\":\"b\"}],"
    "\"annotations\":[{\"image_id\":1,\"category_id\":1,\"bbox\":[0,0,10,10]},"
    "{\"image_id\":2,\"category_id\":2,\"bbox\":[0,0,50,50]}]}";
static const char predictions_json[] =
    "[{\"image_id\":1,\"category_id\":1,\"bbox\":[0,0,10,9],\"score\":0.9},"
    "{\"image_id\":1,\"category_id\":2,\"bbox\":[0,0,50,50],\"score\":0.5}]";

static void check_outputs(const boxeval_check *check) {
    static const boxeval_format formats[] = {BOXEVAL_FORMAT_TEXT, BOXEVAL_FORMAT_MARKDOWN,
                                             BOXEVAL_FORMAT_JSON, BOXEVAL_FORMAT_JUNIT};
    for (size_t i = 0; i < BE_COUNT(formats); i++) {
        boxeval_error error;
        char *text = boxeval_check_render(check, formats[i], &error);
        FUZZ_REQUIRE(text && be_is_utf8(text, strlen(text)));
        if (formats[i] == BOXEVAL_FORMAT_JUNIT)
            FUZZ_REQUIRE(boxeval_check_passed(check) == !strstr(text, "<failure "));
        boxeval_text_free(text);
    }
}

/* `gate_options` alternates names and values, and is NULL-terminated. */
static void run_check(const char *const *gate_options) {
    boxeval_error error = {};
    boxeval_gate *gate = boxeval_gate_new(&error);
    boxeval_options *options = boxeval_options_new(&error);
    FUZZ_REQUIRE(gate && options && boxeval_options_set(options, "threads", "1", &error) &&
                 boxeval_options_set(options, "resamples", "100", &error));
    bool all_accepted = true;
    for (; *gate_options; gate_options += 2)
        all_accepted &= boxeval_gate_set(gate, gate_options[0], gate_options[1], &error);
    if (!all_accepted)
        fuzz_check_error(&error);
    const char *const predictions = "results.json";
    boxeval_check *check = boxeval_check_new(gate, "truth.json", &predictions, 1, options, &error);
    FUZZ_REQUIRE(all_accepted || !check);
    if (check)
        check_outputs(check);
    else
        fuzz_check_error(&error);
    boxeval_check_free(check);
    boxeval_options_free(options);
    boxeval_gate_free(gate);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bool is_initialized;
    if (!is_initialized) {
        fuzz_write_text("truth.json", ground_truth_json);
        fuzz_write_text("results.json", predictions_json);
        is_initialized = true;
    }
    const char *path = fuzz_write_file("input.json", data, size);
    run_check((const char *const[]){"baseline", path, "max-drop", "fppi=0", "class-max-drop", "recall=0.1",
                                    "max-drop", "a:mAP=0", "max", "b:image_fpr=0.5", "min-objects", "1",
                                    NULL});
    run_check((const char *const[]){"rules", path, "baseline-predictions", "results.json", NULL});
    return 0;
}
