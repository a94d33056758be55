#include "analysis/classify/score_type.h"

#include <float.h>

#include "analysis/classify/log_odds.h"
#include "base/error.h"
#include "base/exponential.h"

static const char *const type_names[] = {"auto", "raw", "inverted", "confidence", "logits"};

bool be_parse_score_type(be_score_type *type, const char *text, boxeval_error *error) {
    for (size_t i = 0; i < BE_COUNT(type_names); i++)
        if (!text || strcmp(text, type_names[i]) == 0) {
            *type = (be_score_type)i;
            return true;
        }
    return be_fail_usage(error, "--score-type %.80s: expected raw, inverted, confidence or logits", text);
}

/* For two columns: whether scores[index], minus the other column if `subtract_other`, determines the
 * predicted labels. */
static bool separates_predictions(const be_classification_data *table, size_t index, bool subtract_other) {
    be_value_range groups[] = {BE_EMPTY_RANGE, BE_EMPTY_RANGE};
    const be_score_list *list = &table->scores[index], *other = &table->scores[!index];
    for (size_t row = 0; row < table->count; row++)
        be_extend_range(&groups[table->predicted[row] == list->label],
                        list->values[row] - (subtract_other ? other->values[row] : 0));
    return be_is_separated(groups[1], groups[0]);
}

static be_value_range measure_exp_sums(const be_classification_data *table) {
    be_value_range sums = BE_EMPTY_RANGE;
    for (size_t row = 0; row < table->count; row++) {
        double sum = 0;
        for (size_t i = 0; i < table->score_count; i++)
            sum += be_compute_exp(table->scores[i].values[row]);
        be_extend_range(&sums, sum);
    }
    return sums;
}

static be_score_type infer_class_score_type(const be_classification_data *table) {
    be_class_score_statistics statistics = {.column_count = table->score_count,
                                            .hint = table->score_hint,
                                            .values = BE_EMPTY_RANGE,
                                            .sums = BE_EMPTY_RANGE};
    for (size_t row = 0; row < table->count; row++) {
        double sum = 0;
        for (size_t i = 0; i < table->score_count; i++) {
            be_extend_range(&statistics.values, table->scores[i].values[row]);
            sum += table->scores[i].values[row];
        }
        be_extend_range(&statistics.sums, sum);
    }
    if (statistics.values.min < 0 && statistics.values.max <= 0)
        statistics.exp_sums = measure_exp_sums(table);
    const be_score_type type = be_detect_class_score_type(&statistics);
    /* With more classes, both types have the same argmax, so the predicted labels are no evidence. */
    if (type || table->score_count != 2 || !table->predicted)
        return type;
    statistics.difference_separates = separates_predictions(table, 1, true);
    statistics.column_separates =
        separates_predictions(table, 0, false) || separates_predictions(table, 1, false);
    return be_detect_class_score_type(&statistics);
}

/* The input that `type` requires and the table lacks, or NULL. */
static const char *find_missing_input(const be_classification_data *table, be_score_type type) {
    if (type == BE_SCORE_TYPE_AUTO)
        return NULL;
    if (type == BE_SCORE_TYPE_RAW)
        return table->score_count ? NULL : "a score column";
    if (type == BE_SCORE_TYPE_LOGITS)
        return table->score_count > 1 ? NULL : "a score column for each class";
    if (table->score_count != 1)
        return "exactly one score column";
    return type == BE_SCORE_TYPE_CONFIDENCE && !table->predicted ? "predicted labels (--predicted)" : NULL;
}

bool be_convert_class_scores(const be_table_task *task, be_notes *notes, boxeval_error *error) {
    be_classification_data *table = task->table;
    const char *missing = find_missing_input(table, task->score_type);
    if (missing)
        return be_fail_usage(error, "--score-type %s requires %s", type_names[task->score_type], missing);
    if (table->score_count < 2)
        return true;
    const be_score_type type = task->score_type ? task->score_type : infer_class_score_type(table);
    if (type == BE_SCORE_TYPE_AUTO)
        return be_fail(error,
                       "the per-class scores do not sum to 1, and softmax would change their ranking; add "
                       "--score-type logits to apply softmax to each row, or --score-type raw if each column "
                       "is an independent one-vs-rest score");
    if (type == BE_SCORE_TYPE_LOGITS) {
        be_convert_to_log_odds(table);
        be_add_note(
            notes, BE_CODE_LOGIT_SCORES, 1,
            "the scores are logits, so curves and thresholds use the log-odds of each row's softmax (for "
            "two classes, the difference of the logits); --score-type raw uses each column unchanged");
    }
    return true;
}

static be_score_statistics measure_scores(const be_table_task *task, uint32_t positive) {
    const be_classification_data *table = task->table;
    const be_labels *labels = &table->labels;
    double value;
    be_score_statistics statistics = {
        .label_count = labels->count,
        .hint = table->score_hint,
        .is_column_explicit = task->is_score_column_explicit,
        .is_positive_explicit = task->positive,
        .has_ambiguous_direction = labels->count == 2 && positive == 0 &&
                                   (labels->are_boolean || be_parse_label_number(labels->names[1], &value)),
        .agreement = NAN};
    statistics.all = statistics.positive = statistics.negative = BE_EMPTY_RANGE;
    const double *scores = table->scores->values;
    for (size_t row = 0; row < table->count; row++) {
        be_extend_range(&statistics.all, scores[row]);
        if (table->predicted)
            be_extend_range(table->predicted[row] == positive ? &statistics.positive : &statistics.negative,
                            scores[row]);
    }
    return statistics;
}

/* False if memory runs out. */
static bool compute_agreement(const be_table_task *task, uint32_t positive, double *agreement) {
    const be_classification_data *table = task->table;
    double *scores = be_alloc(table->count, sizeof *scores);
    if (!scores)
        return false;
    memcpy(scores, table->scores->values, table->count * sizeof *scores);
    const be_binary_samples samples = be_partition_scores(scores, table->predicted, table->count, positive);
    be_threshold_curve curve = {.parts = &samples, .part_count = 1};
    const bool ok = be_compute_threshold_curve(&curve, task->threads);
    *agreement = curve.roc_auc;
    be_threshold_curve_free(&curve);
    free(scores);
    return ok;
}

static bool fail_ambiguous_score(const be_classification_data *table, uint32_t positive,
                                 boxeval_error *error) {
    const bool is_binary = table->labels.count == 2;
    return be_fail(error,
                   "the meaning of the score column is ambiguous; add --score-type raw if it increases with "
                   "the probability of the positive label \"%.60s\"%s%s",
                   positive == BE_NONE ? "1" : table->labels.names[positive],
                   is_binary ? ", or --score-type inverted if it decreases" : "",
                   table->predicted
                       ? ", or --score-type confidence if it is the confidence in the predicted label"
                       : "");
}

bool be_convert_single_score(const be_table_task *task, uint32_t positive, double **scores, be_notes *notes,
                             boxeval_error *error) {
    const be_classification_data *table = task->table;
    be_score_type type = task->score_type;
    if (type == BE_SCORE_TYPE_RAW || (!type && (table->scores->label != BE_NONE || table->labels.count < 2)))
        return true;
    be_score_statistics statistics = measure_scores(task, positive);
    if (!type && be_detect_score_type(&statistics).needs_agreement &&
        !compute_agreement(task, positive, &statistics.agreement))
        return be_fail_memory(error);
    type = type ? type : be_detect_score_type(&statistics).type;
    if (type == BE_SCORE_TYPE_AUTO)
        return fail_ambiguous_score(table, positive, error);
    if (type == BE_SCORE_TYPE_RAW)
        return true;
    const bool is_inverted = type == BE_SCORE_TYPE_INVERTED;
    be_note_code code = is_inverted ? BE_CODE_INVERTED_SCORES : BE_CODE_CONFIDENCE_SCORES;
    if (!is_inverted && table->labels.count > 2) {
        *scores = NULL;
        be_add_note(
            notes, code, 1,
            "the scores are the confidence in each predicted label, so they give no curve for one class; "
            "--score-type raw uses them unchanged");
        return true;
    }
    const double offset = be_choose_score_offset(&statistics, type);
    for (size_t row = 0; row < table->count; row++)
        if (is_inverted || table->predicted[row] != positive)
            (*scores)[row] = fmax(offset - (*scores)[row], -DBL_MAX);
    be_add_note(
        notes, code, 1,
        "the scores %s counts as %s - score in curves and thresholds; --score-type raw uses them unchanged",
        is_inverted ? "decrease with the probability of the positive label, so each"
                    : "are the confidence in each predicted label, so that of a predicted negative",
        be_format_double(offset).text);
    return true;
}
