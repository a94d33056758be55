/* Checking, after a classifier's table is read, that its labels agree with the choice of columns. */
#include "base/ascii.h"
#include "base/error.h"
#include "detect/label_columns.h"
#include "detect/statistics.h"
#include "detect/thresholds.h"

typedef struct label_counts {
    uint32_t true_count, predicted_count;
    bool has_scores;
} label_counts;

/* Numbers of labels. */
typedef struct label_statistics {
    size_t true_count, predicted_count, shared_count, singleton_count, unknown_number_count;
} label_statistics;

static label_statistics count_labels(const be_classification_data *data, label_counts *counts) {
    for (size_t row = 0; row < data->count; row++)
        counts[data->truth[row]].true_count++;
    for (size_t row = 0; data->predicted && row < data->count; row++)
        counts[data->predicted[row]].predicted_count++;
    label_statistics statistics = {};
    for (size_t label = 0; label < data->labels.count; label++) {
        const label_counts entry = counts[label];
        double value;
        statistics.true_count += entry.true_count > 0;
        statistics.predicted_count += entry.predicted_count > 0;
        statistics.shared_count += entry.true_count && entry.predicted_count;
        statistics.singleton_count += entry.true_count + entry.predicted_count == 1;
        statistics.unknown_number_count += !entry.true_count && entry.predicted_count &&
                                           be_parse_label_number(data->labels.names[label], &value);
    }
    return statistics;
}

/* Its two labels are the only ones that occur exactly once. */
static bool is_first_row_header(const be_label_context *context, const label_counts *counts,
                                const label_statistics *statistics) {
    const be_classification_data *data = context->data;
    if (context->header.names || !data->predicted || data->score_count ||
        data->count < BE_MIN_LABEL_PATTERN_ROWS || statistics->singleton_count != 2)
        return false;
    const uint32_t first[] = {data->truth[0], data->predicted[0]};
    double value;
    for (size_t i = 0; i < BE_COUNT(first); i++)
        if (counts[first[i]].true_count + counts[first[i]].predicted_count != 1 ||
            be_parse_label_number(data->labels.names[first[i]], &value))
            return false;
    return true;
}

static bool is_name_also_label(const be_label_context *context, size_t column) {
    const char *name = column == BE_NO_COLUMN ? "" : context->header.names[column];
    return be_intern_find(&context->data->labels.spellings, name, strlen(name)) != BE_NONE;
}

/* Whether the header's names also occur as labels. */
static bool is_header_a_data_row(const be_label_context *context) {
    return context->header.names && !context->columns->is_header_certain &&
           (is_name_also_label(context, context->columns->truth) ||
            is_name_also_label(context, context->columns->predicted));
}

/* A label that shows that the columns are not one score for each class; BE_NONE if they are. */
static uint32_t find_mismatched_label(const be_label_context *context, label_counts *counts) {
    const be_classification_data *data = context->data;
    for (size_t i = 0; i < data->score_count; i++) {
        label_counts *entry = &counts[data->scores[i].label];
        if (entry->has_scores ||
            (context->columns->needs_label_names && !entry->true_count && !entry->predicted_count))
            return data->scores[i].label;
        entry->has_scores = true;
    }
    for (uint32_t label = 0; label < data->labels.count; label++)
        if (counts[label].true_count && !counts[label].has_scores)
            return label;
    return BE_NONE;
}

static bool check_class_scores(const be_label_context *context, label_counts *counts, be_reparse_hints *hints,
                               boxeval_error *error) {
    const be_classification_data *data = context->data;
    const uint32_t mismatch = data->score_count > 1 ? find_mismatched_label(context, counts) : BE_NONE;
    if (mismatch == BE_NONE)
        return true;
    if (data->predicted && !context->columns->is_positional) {
        hints->needs_reparse = hints->no_class_scores = true;
        return true;
    }
    return be_fail(error,
                   "several columns contain numbers, but not one for each class (see \"%.60s\"); name one "
                   "with --score, or call them score_LABEL",
                   data->labels.names[mismatch]);
}

static bool check_labels(const be_label_context *context, const label_statistics *statistics,
                         boxeval_error *error) {
    const be_classification_data *data = context->data;
    if (context->columns->is_positional && !context->choice->truth &&
        data->count >= BE_MIN_LABEL_PATTERN_ROWS && statistics->true_count == data->count &&
        !be_is_majority(statistics->predicted_count, data->count))
        return be_fail(error,
                       "column %zu differs in every row, like an id; choose the columns with --truth, and "
                       "--predicted or --score",
                       context->columns->truth + 1);
    if (!data->predicted || context->choice->predicted)
        return true;
    const size_t column_number = context->columns->predicted + 1;
    const bool has_unknown_numbers =
        statistics->true_count <= 2 && statistics->unknown_number_count >= BE_MIN_UNKNOWN_NUMBER_LABELS;
    if (has_unknown_numbers && data->score_count == 1)
        return be_fail(
            error, "column %zu has integers that are not true labels; add --truth %zu --score %zu to skip it",
            column_number, context->columns->truth + 1, context->columns->scores->column + 1);
    if (has_unknown_numbers)
        return be_fail(
            error, "the integers in column %zu may be scores or labels; add --score %zu or --predicted %zu",
            column_number, column_number, column_number);
    if (!statistics->shared_count && statistics->true_count > 1 && statistics->predicted_count > 1)
        return be_fail(error,
                       "no predicted label is also a true one (%s); use the same labels in both columns, or "
                       "add --predicted %zu if this is intended",
                       be_get_label_examples(&data->labels).text, column_number);
    return true;
}

/* Among boolean labels, detects the strings that R, pandas and spreadsheets write for a missing value. */
static bool check_missing_values(const be_labels *labels, boxeval_error *error) {
    static const char *const missing_values[] = {"na", "nan", "n/a", "#n/a", "null", "<na>", "?"};
    const char *missing = NULL;
    for (size_t label = 0; label < labels->count; label++) {
        bool is_missing = false;
        for (size_t i = 0; i < BE_COUNT(missing_values); i++)
            is_missing |= be_casecmp(labels->names[label], missing_values[i]) == 0;
        if (!is_missing && be_parse_boolean_label(labels->names[label]) == BE_LABEL_NOT_BOOLEAN)
            return true;
        missing = is_missing ? labels->names[label] : missing;
    }
    return !missing || be_fail(error, "\"%s\" marks a missing label; complete or remove those rows", missing);
}

/* A spreadsheet's last row of sums would count as a case of a class of its own. */
static bool check_last_row(const be_label_context *context, const label_counts *counts,
                           boxeval_error *error) {
    static const char *const sums[] = {"total", "totals", "grand total", "sum"};
    const be_classification_data *data = context->data;
    const uint32_t last = data->truth[data->count - 1];
    if (context->choice->truth || counts[last].true_count + counts[last].predicted_count > 1)
        return true;
    for (size_t i = 0; i < BE_COUNT(sums); i++)
        if (be_casecmp(data->labels.names[last], sums[i]) == 0)
            return be_fail(error,
                           "the last row, \"%s\", looks like a row of sums; remove it, or add --truth %zu if "
                           "it is a case",
                           data->labels.names[last], context->columns->truth + 1);
    return true;
}

bool be_validate_columns(const be_label_context *context, be_reparse_hints *hints, boxeval_error *error) {
    const be_classification_data *data = context->data;
    if (is_header_a_data_row(context)) {
        hints->needs_reparse = hints->no_names = true;
        return true;
    }
    label_counts *counts = be_alloc_zero(data->labels.count, sizeof *counts);
    if (!counts)
        return be_fail_memory(error);
    const label_statistics statistics = count_labels(data, counts);
    if (!hints->skip_first_row && is_first_row_header(context, counts, &statistics))
        hints->needs_reparse = hints->skip_first_row = true;
    const bool ok = check_class_scores(context, counts, hints, error) &&
                    (hints->needs_reparse ||
                     (check_last_row(context, counts, error) && check_labels(context, &statistics, error) &&
                      check_missing_values(&data->labels, error)));
    free(counts);
    return ok || be_fail_at(error, "%s", context->header.source_name);
}
