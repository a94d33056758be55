#include "formats/classifier/unread_columns.h"

#include "base/error.h"
#include "detect/thresholds.h"
#include "detect/unread_columns.h"

typedef struct unread_column {
    size_t column;
    be_column_role role;
    be_intern values;
    uint32_t *value_labels; /* for each of `values`, its label or BE_NONE */
    size_t capacity;
    bool has_label, differs_from_truth, differs_from_predicted;
    bool has_count, has_gap; /* a value that is neither 1 nor a label; one that is not its predecessor + 1 */
    double previous;
} unread_column;

static const char *get_column_name(const be_table *table, size_t column) {
    return table->header ? table->header[column] : "";
}

/* Returns false if memory runs out. */
static bool compare_labels(const be_label_reader *reader, unread_column *unread, be_cell value, size_t row) {
    const be_classification_data *data = reader->data;
    const size_t known_count = unread->values.count;
    const uint32_t index = be_intern_add_padded(&unread->values, value.text, value.length);
    if (index == BE_NONE || !BE_RESERVE(unread->value_labels, unread->capacity, unread->values.count) ||
        (index == known_count && !be_find_label(&data->labels, value.text, &unread->value_labels[index])))
        return false;
    const uint32_t label = unread->value_labels[index];
    unread->has_label |= label != BE_NONE;
    unread->differs_from_truth |= label != data->truth[row];
    unread->differs_from_predicted |= !data->predicted || label != data->predicted[row];
    if (label == BE_NONE && unread->role == BE_ROLE_UNNAMED_LABELS)
        unread->role = BE_ROLE_NONE;
    else if (index == known_count && data->score_count == 1 && !reader->choice->score &&
             be_is_fraction(value.text))
        unread->role = BE_ROLE_SCORE; /* such as a `prediction` of probabilities */
    return true;
}

/* False if memory runs out. */
static bool record_count(const be_label_reader *reader, unread_column *unread, be_cell value, size_t row) {
    const size_t known_count = unread->values.count;
    double number;
    if (!be_parse_label_number(value.text, &number) || number < 0 || number != floor(number) ||
        (known_count == BE_MIN_ID_ROWS && row == BE_MIN_ID_ROWS)) {
        unread->role = BE_ROLE_NONE;
        return true;
    }
    unread->has_gap |= row && number != unread->previous + 1;
    unread->previous = number;
    if (unread->has_count && row >= BE_MIN_ID_ROWS)
        return true;
    const uint32_t index = be_intern_add_padded(&unread->values, value.text, value.length);
    uint32_t label = 0;
    if (index == BE_NONE ||
        (index == known_count && !be_find_label(&reader->data->labels, value.text, &label)))
        return false;
    unread->has_count |= label == BE_NONE && number != 1;
    return true;
}

static bool check_unnamed_count(const be_label_reader *reader, const unread_column *unread,
                                boxeval_error *error) {
    const be_classification_data *data = reader->data;
    if (unread->role != BE_ROLE_UNNAMED_COUNT || !unread->has_count ||
        (reader->table.header && !unread->has_gap) ||
        be_is_id_column(unread->values.count, data->count, data->labels.count, unread->has_gap))
        return true;
    char advice[48] = "write one row for each case";
    if (!data->score_count)
        be_format(advice, sizeof advice, "add --count-column %zu", unread->column + 1);
    char description[80] = "has no name and";
    if (reader->table.header)
        be_format(description, sizeof description, "(\"%.60s\")", reader->table.header[unread->column]);
    return be_fail(error,
                   "%s: column %zu %s may be each row's number of cases; %s if it is, or add "
                   "--count-column none to count each row once",
                   reader->table.rows.source->name, unread->column + 1, description, advice);
}

static bool fail_second_score(const be_label_reader *reader, const char *name, boxeval_error *error) {
    const be_label_columns *columns = &reader->columns;
    char predicted[32] = "";
    if (columns->predicted != BE_NO_COLUMN)
        be_format(predicted, sizeof predicted, " --predicted %zu", columns->predicted + 1);
    return be_fail(error,
                   "columns \"%.60s\" and \"%.60s\" may each be the score; add --score COLUMN%s with the one "
                   "that contains the positive class's score, or remove the other",
                   get_column_name(&reader->table, columns->scores->column), name, predicted);
}

static bool check_cell(const be_label_reader *reader, unread_column *unread, size_t row,
                       boxeval_error *error) {
    const be_table *table = &reader->table;
    const be_cell value = be_table_get_cell(table, unread->column);
    const char *name = get_column_name(table, unread->column);
    double number;
    if (unread->role == BE_ROLE_NONE || !value.length)
        return true;
    if (unread->role == BE_ROLE_UNNAMED_COUNT)
        return record_count(reader, unread, value, row) || be_fail_memory(error);
    if (unread->role == BE_ROLE_COUNT)
        return (be_parse_label_number(value.text, &number) && number == 1) ||
               be_fail(error,
                       "column \"%.60s\" may weight the rows, which is supported only in a table of exactly "
                       "truth,predicted,count; write that table or one row for each case, or rename the "
                       "column to "
                       "\"unused_%.60s\" if it is unrelated",
                       name, name);
    if (unread->role == BE_ROLE_SPLIT) {
        const uint32_t index = be_intern_add_padded(&unread->values, value.text, value.length);
        return index == BE_NONE
                   ? be_fail_memory(error)
                   : !index ||
                         be_fail(
                             error,
                             "column \"%.60s\" has several splits (%.60s, %.60s); keep the rows of one, or "
                             "rename the column to \"unused_%.60s\" to score them together",
                             name, unread->values.items[0].bytes, value.text, name);
    }
    if (unread->role != BE_ROLE_SCORE && !compare_labels(reader, unread, value, row))
        return be_fail_memory(error);
    return unread->role != BE_ROLE_SCORE || !be_parse_label_number(value.text, &number) ||
           number == reader->data->scores->values[row] || fail_second_score(reader, name, error);
}

static bool check_second_labels(const be_label_reader *reader, const unread_column *unread,
                                boxeval_error *error) {
    const bool has_labels = unread->role == BE_ROLE_NAMED_LABELS
                                ? unread->has_label
                                : unread->role == BE_ROLE_UNNAMED_LABELS && unread->values.count > 1;
    if (!has_labels || !unread->differs_from_truth || !unread->differs_from_predicted)
        return true;
    const char *const *header = reader->table.header;
    if (!header)
        return be_fail(error,
                       "%s: column %zu also contains labels; choose the columns with --truth, and "
                       "--predicted or --score",
                       reader->table.rows.source->name, unread->column + 1);
    return be_fail(
        error,
        "%s: column \"%.60s\" also contains labels, and \"%.60s\" was taken as the truth; choose the columns "
        "with --truth, and --predicted or --score, or rename it to \"unused_%.60s\" if it is unrelated",
        reader->table.rows.source->name, header[unread->column], header[reader->columns.truth],
        header[unread->column]);
}

static bool check_rows(be_label_reader *reader, unread_column *candidates, size_t count,
                       boxeval_error *error) {
    be_table *table = &reader->table;
    if (!be_rewind_label_table(reader, error))
        return false;

    for (size_t row = 0; row < reader->data->count && be_table_next(table, error);) {
        double case_count = 1;
        if (reader->columns.count != BE_NO_COLUMN &&
            !be_table_parse_number(table, reader->columns.count, &case_count, error))
            return false;
        for (size_t i = 0; case_count > 0 && i < count; i++)
            if (!check_cell(reader, &candidates[i], row, error))
                return be_table_fail(table, error);
        row += case_count > 0; /* rows with count 0 were not stored */
    }
    bool ok = !table->failed;
    for (size_t i = 0; ok && i < count; i++)
        ok = check_second_labels(reader, &candidates[i], error) &&
             check_unnamed_count(reader, &candidates[i], error);
    return ok;
}

/* Sets `*result` if a true label recurs but no pair of labels does, as in a confusion matrix in long form.
 * False if memory runs out. */
static bool check_distinct_pairs(const be_classification_data *data, bool *result) {
    *result = false;
    if (!data->predicted || data->score_count ||
        data->count > (uint64_t)data->labels.count * data->labels.count)
        return true;
    be_intern pairs = {}, truths = {};
    bool ok = true;
    for (size_t row = 0; ok && row < data->count && pairs.count == row; row++) {
        const uint32_t pair[] = {data->truth[row], data->predicted[row]};
        ok = be_intern_add(&pairs, (const char *)pair, sizeof pair) != BE_NONE &&
             be_intern_add(&truths, (const char *)pair, sizeof *pair) != BE_NONE;
    }
    *result = pairs.count == data->count && truths.count < data->count;
    be_intern_free(&pairs);
    be_intern_free(&truths);
    return ok;
}

bool be_check_unread_label_columns(be_label_reader *reader, boxeval_error *error) {
    const be_label_columns *columns = &reader->columns;
    bool has_distinct_pairs = false;
    if (columns->unread_count && !check_distinct_pairs(reader->data, &has_distinct_pairs))
        return be_fail_memory(error);
    unread_column *candidates = be_alloc(2 * columns->unread_count, sizeof *candidates);
    if (!candidates)
        return be_fail_memory(error);
    const be_label_context context = be_make_label_context(reader);
    size_t count = 0;
    for (size_t i = 0; i < columns->unread_count; i++) {
        const char *name = get_column_name(&reader->table, columns->unread[i]);
        const be_column_role role = be_classify_label_column(&context, name);
        if (role != BE_ROLE_NONE)
            candidates[count++] = (unread_column){.column = columns->unread[i], .role = role};
        if (!reader->choice->count && columns->count == BE_NO_COLUMN &&
            (!reader->table.header ||
             (role != BE_ROLE_COUNT && be_may_be_count_column(name, has_distinct_pairs))))
            candidates[count++] =
                (unread_column){.column = columns->unread[i], .role = BE_ROLE_UNNAMED_COUNT};
    }
    const bool ok = !count || check_rows(reader, candidates, count, error);
    for (size_t i = 0; i < count; i++) {
        be_intern_free(&candidates[i].values);
        free(candidates[i].value_labels);
    }
    free(candidates);
    return ok;
}
