/* Ranking saved reports, and extracting one member of a JSON document. */
#include <boxeval/boxeval.h>

#include "fuzz/analyses.h"
#include "fuzz/harness.h"

static void rank_report(const char *path, uint64_t selector) {
    static const char *const metrics[] = {NULL, NULL, "segm.mAP", "recall"};
    const boxeval_shape_input input = {.input = {.paths = &path, .path_count = 1}};
    fuzz_run run = {.format = (boxeval_format)((selector >> 8) % (BOXEVAL_FORMAT_SLICE_CSV + 1))};
    boxeval_ranking *ranking = boxeval_ranking_new(NULL, metrics[selector % 4], NULL, &run.error);
    FUZZ_REQUIRE(ranking);
    boxeval_ranking_show_classes(ranking);
    if (boxeval_ranking_add_run(ranking, "a", &input, &run.error) &&
        boxeval_ranking_add_run(ranking, "b", &input, &run.error) &&
        boxeval_ranking_finish(ranking, &run.error))
        fuzz_check_text(&run, boxeval_ranking_render(ranking, run.format, &run.error));
    else
        fuzz_check_error(&run.error);
    boxeval_ranking_free(ranking);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const boxeval_input json = {.json = size ? (const char *)data : "", .json_size = size};
    rank_report(fuzz_write_file("report.json", data, size), be_hash(json.json, size));
    boxeval_error error;
    char *member = boxeval_json_member(&json, "classes", &error);
    if (!member)
        fuzz_check_error(&error);
    boxeval_text_free(member);
    return 0;
}
