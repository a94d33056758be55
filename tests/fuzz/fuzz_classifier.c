/* A classifier's table and the VPL format, from parsing to the report. */
#include "analysis/classify/classify_table.h"
#include "formats/classifier/vpl.h"
#include "fuzz/harness.h"
#include "report/classify/classification.h"

static void check_result(const be_classification *result, const be_classification_data *table) {
    FUZZ_REQUIRE(result->sample_count == (double)table->case_count);
    for (int id = BE_METRIC_ACCURACY; id <= BE_METRIC_FDR; id++)
        FUZZ_REQUIRE(!(result->metrics.values[id] < 0 || result->metrics.values[id] > 1));
    FUZZ_REQUIRE(
        !(result->metrics.values[BE_METRIC_ROC_AUC] < 0 || result->metrics.values[BE_METRIC_ROC_AUC] > 1));
    boxeval_error error;
    free(be_render_classification(result, table->count % 2 ? BOXEVAL_FORMAT_JSON : BOXEVAL_FORMAT_TEXT,
                                  &error));
}

static void classify_source(const be_source *source, uint64_t selector) {
    static const be_column_choice columns[] = {{}, {}, {.truth = "1", .score = "2"}, {.predicted = "2"}};
    static const boxeval_goal objectives[] = {{}, {}, {.target = "fpr=0.3"}, {.cost = "fp=1,fn=3"}};
    be_classification_data table;
    be_classification result = {.threshold = NAN};
    boxeval_error error;
    const be_table_task task = {.table = &table, .positive = selector >> 4 & 3 ? NULL : "1", .threads = 1};
    FUZZ_REQUIRE(be_parse_objective(&result.objective, &objectives[selector >> 2 & 3], false, &error));
    if (be_read_classification_data(&table, source, &columns[selector & 3], &error) &&
        be_classify_table(&result, &task, &error))
        check_result(&result, &table);
    else
        FUZZ_REQUIRE(error.status == BOXEVAL_ERROR_INPUT || error.status == BOXEVAL_ERROR_USAGE);
    be_classification_free(&result);
    be_classification_data_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const be_source source = fuzz_make_source(data, size);
    classify_source(&source, be_hash(source.memory, size));
    size_t counts[2][2];
    boxeval_error error;
    if (be_read_vpl(counts, &source, &error))
        FUZZ_REQUIRE(4 * (counts[0][0] + counts[0][1] + counts[1][0] + counts[1][1]) < size);
    return 0;
}
