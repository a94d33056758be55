#include "analysis/classify/log_odds.h"

#include <float.h>
#include <math.h>

#include "base/exponential.h"
#include "base/logarithm.h"

static void convert_row(be_score_list *lists, size_t list_count, size_t row) {
    size_t max_index = 0;
    for (size_t i = 1; i < list_count; i++)
        max_index = lists[i].values[row] > lists[max_index].values[row] ? i : max_index;
    /* The sum excludes the maximum, which would absorb the other terms. */
    double second = -INFINITY, sum = 0;
    for (size_t i = 0; i < list_count; i++)
        second = i == max_index ? second : fmax(second, lists[i].values[row]);
    for (size_t i = 0; i < list_count; i++)
        sum += i == max_index ? 0 : be_compute_exp(lists[i].values[row] - second);
    const double max = lists[max_index].values[row], weight = be_compute_exp(second - max);
    for (size_t i = 0; i < list_count; i++) {
        double *logit = &lists[i].values[row];
        const double log_odds =
            i == max_index
                ? max - second - be_compute_log(sum)
                : *logit - max - be_compute_log(1 + weight * (sum - be_compute_exp(*logit - second)));
        *logit = fmax(fmin(log_odds, DBL_MAX), -DBL_MAX);
    }
}

void be_convert_to_log_odds(be_classification_data *table) {
    for (size_t row = 0; row < table->count; row++)
        convert_row(table->scores, table->score_count, row);
}
