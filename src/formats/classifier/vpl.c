#include "formats/classifier/vpl.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/number.h"
#include "formats/tables/rows.h"

static bool read_pairs(size_t counts[2][2], be_row_tokenizer *rows, boxeval_error *error) {
    const char *name = rows->source->name;
    int64_t expected_count, row_count = 0;
    if (!be_row_tokenizer_next(rows, error))
        return !rows->failed &&
               be_fail(error, "%s: it is empty; the first line gives the number of cases", name);
    if (rows->filled_count != 1 ||
        !be_parse_integer(rows->cells[0].text, 0, BE_MAX_CLASSIFIER_SAMPLES, &expected_count))
        return be_fail(
            error, "%s:%zu: the first line has to be the number of cases, at most %u; omit --vpl for a table",
            name, rows->line, BE_MAX_CLASSIFIER_SAMPLES);
    for (; be_row_tokenizer_next(rows, error); row_count++) {
        int64_t truth, predicted;
        if (row_count == expected_count)
            return be_fail(error,
                           "%s:%zu: more than the %zu case%s that the first line states; fix that line", name,
                           rows->line, (size_t)expected_count, be_pluralize((size_t)expected_count));
        if (rows->filled_count != 2 || !be_parse_integer(rows->cells[0].text, 0, 1, &truth) ||
            !be_parse_integer(rows->cells[1].text, 0, 1, &predicted))
            return be_fail(error, "%s:%zu: write the truth, a space and the prediction, each 0 or 1", name,
                           rows->line);
        counts[truth][predicted]++;
    }
    return !rows->failed &&
           (row_count == expected_count ||
            be_fail(error, "%s: %zu of the %zu cases that the first line states; is the file truncated?",
                    name, (size_t)row_count, (size_t)expected_count));
}

bool be_read_vpl(size_t counts[2][2], const be_source *source, boxeval_error *error) {
    memset(counts, 0, 2 * sizeof *counts);
    be_row_tokenizer rows = {.source = source, .delimiter = ' '};
    const bool ok = read_pairs(counts, &rows, error);
    be_row_tokenizer_free(&rows);
    return ok;
}
