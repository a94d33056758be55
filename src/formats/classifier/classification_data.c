#include "formats/classifier/classification_data.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/unicode.h"
#include "formats/classifier/unread_columns.h"

static bool check_spelling(const be_labels *labels, be_cell cell, boxeval_error *error) {
    if (!cell.length)
        return be_fail(error, "the label is missing; complete or remove the row");
    if (cell.length > BE_MAX_NAME_BYTES)
        return be_fail(error, "the label is over %d bytes, which is the limit", BE_MAX_NAME_BYTES);
    if (!be_is_utf8(cell.text, cell.length))
        return be_fail(error, "the label is not UTF-8; save the table as UTF-8 CSV");
    return labels->spellings.count <= BE_MAX_CLASSES ||
           be_fail(error,
                   "over %d labels, which is the limit; choose the columns with --truth and --predicted or "
                   "--score",
                   BE_MAX_CLASSES);
}

/* Validates a spelling at its first occurrence. Also returns false if the table needs a reparse. */
static bool validate_label(be_label_reader *reader, size_t column, boxeval_error *error) {
    const be_cell cell = be_table_get_cell(&reader->table, column);
    const bool is_truth = column == reader->columns.truth;
    bool ok = check_spelling(&reader->data->labels, cell, error);
    if (ok && !(is_truth ? reader->choice->truth : reader->choice->predicted) && be_is_fraction(cell.text)) {
        if (!reader->hints.sample_all_rows) {
            reader->hints.needs_reparse = reader->hints.sample_all_rows = true;
            return false;
        }
        ok = be_fail(error,
                     "\"%.60s\" is a fraction among labels; fix the row, or add --%s %zu if it is a label",
                     cell.text, is_truth ? "truth" : "predicted", column + 1);
    }
    if (!ok)
        be_error_prefix(error, "column %zu", column + 1);
    return ok || be_table_fail(&reader->table, error);
}

BE_INLINE bool read_label(be_label_reader *reader, size_t column, uint32_t *label, boxeval_error *error) {
    be_intern *spellings = &reader->data->labels.spellings;
    const be_cell cell = be_table_get_cell(&reader->table, column);
    const size_t known_count = spellings->count;
    *label = be_intern_add_padded(spellings, cell.text, cell.length);
    return BE_LIKELY(*label < known_count) ||
           (*label == BE_NONE ? be_fail_memory(error) : validate_label(reader, column, error));
}

/* Reserves for the whole table, estimated from the fraction of the source that has been read. */
static bool grow_columns(be_label_reader *reader, boxeval_error *error) {
    be_classification_data *data = reader->data;
    const size_t max_count = BE_MAX_CLASSIFIER_SAMPLES / BE_MAX(data->score_count, 1);
    if (data->count >= max_count) {
        (void)be_fail(error, "over %u cases or scores, which is the limit; evaluate a sample",
                      BE_MAX_CLASSIFIER_SAMPLES);
        return be_table_fail(&reader->table, error);
    }
    const be_row_tokenizer *rows = &reader->table.rows;
    const double read_fraction = (double)(rows->window.offset + rows->cursor) / (double)rows->source->size;
    const double growth = data->count < 1000 ? 2 : fmax(1.05 / read_fraction, 1.25);
    data->capacity = (size_t)fmin((double)data->count * growth + 16, (double)max_count);
    bool ok = be_resize(&data->truth, data->capacity, sizeof *data->truth) &&
              (reader->columns.predicted == BE_NO_COLUMN ||
               be_resize(&data->predicted, data->capacity, sizeof *data->predicted)) &&
              (reader->columns.count == BE_NO_COLUMN ||
               be_resize(&data->counts, data->capacity, sizeof *data->counts));
    for (size_t i = 0; ok && i < data->score_count; i++)
        ok = be_resize(&data->scores[i].values, data->capacity, sizeof(double));
    return ok || be_fail_memory(error);
}

static bool read_case_count(const be_label_reader *reader, uint32_t *case_count, boxeval_error *error) {
    const size_t column = reader->columns.count,
                 max_count = BE_MAX_CLASSIFIER_SAMPLES - reader->data->case_count;
    double value;
    if (!be_table_parse_number(&reader->table, column, &value, error))
        return false;
    if (value >= 0 && value == floor(value) && value <= (double)max_count) {
        *case_count = (uint32_t)value;
        return true;
    }
    (void)be_fail(error,
                  "column %zu: counts must be non-negative integers whose sum is within the limit of %u",
                  column + 1, BE_MAX_CLASSIFIER_SAMPLES);
    return be_table_fail(&reader->table, error);
}

static bool read_rows(be_label_reader *reader, boxeval_error *error) {
    be_classification_data *data = reader->data;
    const be_label_columns columns = reader->columns;

    while (be_table_next(&reader->table, error)) {
        const size_t row = data->count;
        uint32_t case_count = 1;
        if (columns.count != BE_NO_COLUMN && !read_case_count(reader, &case_count, error))
            return false;
        if (!case_count)
            continue;
        if ((row == data->capacity && !grow_columns(reader, error)) ||
            !read_label(reader, columns.truth, &data->truth[row], error) ||
            (data->predicted && !read_label(reader, columns.predicted, &data->predicted[row], error)))
            return false;
        for (size_t i = 0; i < columns.score_count; i++)
            if (!be_table_parse_number(&reader->table, columns.scores[i].column, &data->scores[i].values[row],
                                       error))
                return false;
        if (data->counts)
            data->counts[row] = case_count;
        data->case_count += case_count;
        data->count++;
    }
    return !reader->table.failed &&
           (data->count || be_fail(error, "%s: every count is 0", reader->table.rows.source->name));
}

static bool add_column_labels(be_label_reader *reader, boxeval_error *error) {
    be_classification_data *data = reader->data;
    for (size_t i = 0; data->score_count > 1 && i < data->score_count; i++) {
        const be_cell name = {reader->columns.scores[i].label, strlen(reader->columns.scores[i].label)};
        data->scores[i].label = be_intern_add(&data->labels.spellings, name.text, name.length);
        if (data->scores[i].label == BE_NONE)
            return be_fail_memory(error);
        if (!check_spelling(&data->labels, name, error))
            return be_fail_at(error, "%s: the header of column %zu", reader->table.rows.source->name,
                              reader->columns.scores[i].column + 1);
    }
    return true;
}

/* Replaces spelling indices with label indices. */
static bool map_spellings(be_label_reader *reader, boxeval_error *error) {
    be_classification_data *data = reader->data;
    data->labels.is_exact = reader->choice->exact_labels;
    if (!be_build_labels(&data->labels))
        return be_fail_memory(error);
    const uint32_t *labels = data->labels.label_by_spelling;
    for (size_t row = 0; row < data->count; row++)
        data->truth[row] = labels[data->truth[row]];
    for (size_t row = 0; data->predicted && row < data->count; row++)
        data->predicted[row] = labels[data->predicted[row]];
    for (size_t i = 0; i < data->score_count; i++) {
        const char *name = reader->columns.scores[i].label;
        data->scores[i].label = data->score_count > 1 ? labels[data->scores[i].label] : BE_NONE;
        if (data->score_count == 1 && name && !be_find_label(&data->labels, name, &data->scores[i].label))
            return be_fail_memory(error);
    }
    return true;
}

static bool add_notes(const be_label_reader *reader) {
    be_classification_data *data = reader->data;
    be_add_note(&data->notes, BE_CODE_HEADER_GUESSED, reader->hints.skip_first_row,
                "the first row's labels occur in no other row, so it was read as a header");
    be_add_note(&data->notes, BE_CODE_COLUMNS_GUESSED,
                reader->columns.is_positional && (reader->table.header || reader->hints.skip_first_row),
                "the header does not identify each column; column %zu was taken as the truth. --truth, "
                "--predicted and --score choose others",
                reader->columns.truth + 1);
    be_add_note(&data->notes, BE_CODE_SIMILAR_LABELS, data->labels.merged_variants.count,
                "labels that differ only in case, Unicode normalization, spaces, `_`, `-` or a final period "
                "count as one (%s); --exact-labels "
                "keeps them distinct",
                data->labels.merged_variants.text);
    return !data->notes.arena.failed;
}

static bool read_table(be_label_reader *reader, boxeval_error *error) {
    be_classification_data *data = reader->data;
    data->scores = be_alloc_zero(reader->columns.score_count, sizeof *data->scores);
    if (!data->scores)
        return be_fail_memory(error);
    data->score_count = reader->columns.score_count;
    data->score_hint = reader->columns.score_hint;
    const be_label_context context = be_make_label_context(reader);
    return read_rows(reader, error) && add_column_labels(reader, error) && map_spellings(reader, error) &&
           be_validate_columns(&context, &reader->hints, error) &&
           (reader->hints.needs_reparse ||
            ((add_notes(reader) || be_fail_memory(error)) && be_check_unread_label_columns(reader, error)));
}

bool be_read_classification_data(be_classification_data *data, const be_source *source,
                                 const be_column_choice *choice, boxeval_error *error) {
    *data = (be_classification_data){};
    be_label_reader reader = {.data = data, .source = source, .choice = choice};
    for (;;) {
        reader.hints.needs_reparse = false;
        const bool ok = be_open_label_table(&reader, error) && read_table(&reader, error);
        be_table_close(&reader.table);
        be_arena_free(&reader.columns.arena);
        if (!reader.hints.needs_reparse)
            return ok;
        be_classification_data_free(data);
    }
}

void be_classification_data_free(be_classification_data *data) {
    for (size_t i = 0; i < data->score_count; i++)
        free(data->scores[i].values);
    free(data->scores);
    free(data->truth);
    free(data->predicted);
    free(data->counts);
    be_labels_free(&data->labels);
    be_notes_free(&data->notes);
    *data = (be_classification_data){};
}
