#include "formats/classifier/arrays.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/unicode.h"

static bool check_sizes(const boxeval_classifier_arrays *arrays, boxeval_error *error) {
    if (!arrays->count || !arrays->true_labels.numbers)
        return be_fail_usage(error, "`true_labels` is missing or `count` is 0");
    if (!arrays->scores != !arrays->score_count)
        return be_fail_usage(error, "set both `scores` and `score_count`, or neither");
    if (!arrays->scores && !arrays->predicted_labels.numbers)
        return be_fail_usage(error, "set `predicted_labels`, `scores` or both");
    if (arrays->score_count > 1 && !arrays->score_labels.numbers)
        return be_fail_usage(error, "`score_labels` has to name the class of each of the %zu scores in a row",
                             arrays->score_count);
    return arrays->count <= BE_MAX_CLASSIFIER_SAMPLES / BE_MAX(arrays->score_count, 1) ||
           be_fail(error, "over %u cases or scores, which is the limit; evaluate a sample",
                   BE_MAX_CLASSIFIER_SAMPLES);
}

static bool intern_label(be_intern *spellings, const boxeval_ids *ids, int64_t number, uint32_t *index,
                         boxeval_error *error) {
    be_decimal digits;
    be_format(digits.text, sizeof digits.text, "%" PRId64, number);
    if (ids->texts && (uint64_t)number >= ids->text_count)
        return be_fail_usage(error, "%s is not an index of the %zu texts", digits.text, ids->text_count);
    const char *text = ids->texts ? ids->texts[number] : digits.text;
    const size_t length = text ? strlen(text) : 0;
    if (!length || length > BE_MAX_NAME_BYTES || !be_is_utf8(text, length))
        return be_fail(error, "a label has to be 1 to %d bytes of UTF-8", BE_MAX_NAME_BYTES);
    *index = be_intern_add(spellings, text, length);
    if (*index == BE_NONE)
        return be_fail_memory(error);
    return spellings->count <= BE_MAX_CLASSES ||
           be_fail(error, "over %d labels, which is the limit", BE_MAX_CLASSES);
}

/* Allocates `*indices` and fills it with indices of `spellings`. Each distinct number is formatted once. */
static bool read_labels(be_intern *spellings, const boxeval_ids *ids, const char *field, size_t count,
                        uint32_t **indices, boxeval_error *error) {
    be_intern numbers = {};
    uint32_t *spelling_of_number = NULL;
    size_t capacity = 0;
    *indices = be_alloc(count, sizeof **indices);
    bool ok = *indices || be_fail_memory(error);
    for (size_t row = 0; ok && row < count; row++) {
        const size_t known_count = numbers.count;
        const uint32_t index =
            be_intern_add_padded(&numbers, (const char *)&ids->numbers[row], sizeof *ids->numbers);
        if (index == BE_NONE || !BE_RESERVE(spelling_of_number, capacity, numbers.count) ||
            !spelling_of_number)
            ok = be_fail_memory(error);
        else if (index == known_count)
            ok = intern_label(spellings, ids, ids->numbers[row], &spelling_of_number[index], error) ||
                 be_fail_at(error, "%s[%zu]", field, row);
        if (ok)
            (*indices)[row] = spelling_of_number[index];
    }
    free(spelling_of_number);
    be_intern_free(&numbers);
    return ok;
}

static bool read_scores(be_classification_data *data, const boxeval_classifier_arrays *arrays,
                        const uint32_t *spellings, boxeval_error *error) {
    data->scores = be_alloc_zero(arrays->score_count, sizeof *data->scores);
    if (!data->scores)
        return be_fail_memory(error);
    data->score_count = arrays->score_count;
    for (size_t column = 0; column < arrays->score_count; column++) {
        be_score_list *list = &data->scores[column];
        list->label = spellings ? data->labels.label_by_spelling[spellings[column]] : BE_NONE;
        list->values = be_alloc(arrays->count, sizeof *list->values);
        if (!list->values)
            return be_fail_memory(error);
        for (size_t row = 0; row < arrays->count; row++) {
            list->values[row] = arrays->scores[row * arrays->score_count + column];
            if (!isfinite(list->values[row]))
                return be_fail(error, "scores[%zu] is not a finite number",
                               row * arrays->score_count + column);
        }
    }
    return true;
}

static bool check_score_labels(const be_classification_data *data, boxeval_error *error) {
    bool *has_scores = be_alloc_zero(data->labels.count, sizeof *has_scores);
    if (!has_scores)
        return be_fail_memory(error);
    bool ok = true;
    for (const be_score_list *list = data->scores; ok && list < data->scores + data->score_count; list++) {
        ok = !has_scores[list->label] ||
             be_fail(error, "`score_labels` has \"%.60s\" twice", data->labels.names[list->label]);
        has_scores[list->label] = true;
    }
    for (size_t row = 0; ok && row < data->count; row++)
        ok = has_scores[data->truth[row]] || be_fail(error, "`score_labels` lacks the true label \"%.60s\"",
                                                     data->labels.names[data->truth[row]]);
    free(has_scores);
    return ok;
}

bool be_read_classifier_arrays(be_classification_data *data, const boxeval_classifier_arrays *arrays,
                               boxeval_error *error) {
    const size_t count = arrays->count;
    *data = (be_classification_data){
        .labels.is_exact = true, .count = count, .capacity = count, .case_count = count};
    be_intern *spellings = &data->labels.spellings;
    uint32_t *score_spellings = NULL;
    bool ok = check_sizes(arrays, error) &&
              read_labels(spellings, &arrays->true_labels, "true_labels", count, &data->truth, error) &&
              (!arrays->predicted_labels.numbers ||
               read_labels(spellings, &arrays->predicted_labels, "predicted_labels", count, &data->predicted,
                           error)) &&
              (arrays->score_count < 2 || read_labels(spellings, &arrays->score_labels, "score_labels",
                                                      arrays->score_count, &score_spellings, error)) &&
              (be_build_labels(&data->labels) || be_fail_memory(error));
    for (size_t row = 0; ok && row < count; row++) {
        data->truth[row] = data->labels.label_by_spelling[data->truth[row]];
        if (data->predicted)
            data->predicted[row] = data->labels.label_by_spelling[data->predicted[row]];
    }
    ok = ok && read_scores(data, arrays, score_spellings, error) &&
         (!score_spellings || check_score_labels(data, error));
    free(score_spellings);
    return ok;
}
