#include <inttypes.h>

#include "report/classify/classification.h"

/* Uses integer arithmetic, since ties must round up and printf rounds them to even. */
static void add_rate(be_string_buffer *text, const char *name, uint64_t numerator, uint64_t denominator) {
    if (!denominator) {
        be_string_appendf(text, "%s: indefinida\n", name);
        return;
    }
    uint64_t digits = numerator / denominator;
    for (int decimal = 0; decimal < 5; decimal++) {
        numerator = numerator % denominator * 10;
        digits = 10 * digits + numerator / denominator;
    }
    const uint64_t rounded = (digits + 5) / 10;
    be_string_appendf(text, "%s: %" PRIu64 ".%04" PRIu64 "\n", name, rounded / 10000, rounded % 10000);
}

char *be_render_vpl(const be_classification *result, boxeval_error *error) {
    const double *counts = result->metrics.values;
    const uint64_t tp = (uint64_t)counts[BE_METRIC_TP], fp = (uint64_t)counts[BE_METRIC_FP];
    const uint64_t fn = (uint64_t)counts[BE_METRIC_FN], tn = (uint64_t)counts[BE_METRIC_TN];
    be_string_buffer text = {};
    be_string_appendf(&text, "VP=%" PRIu64 " FP=%" PRIu64 " FN=%" PRIu64 " VN=%" PRIu64 "\n", tp, fp, fn, tn);
    add_rate(&text, "Acuracia", tp + tn, tp + fp + fn + tn);
    add_rate(&text, "Precisao", tp, tp + fp);
    add_rate(&text, "Revocacao", tp, tp + fn);
    return be_string_release(&text, error);
}
