#include "detect/table_format.h"

#include "base/memory.h"
#include "detect/statistics.h"

typedef struct delimiter_fit {
    const be_table_sample *sample;
    char delimiter;
    size_t width, fitting_count;    /* the most frequent count of cells, and the rows that have it */
    size_t header_row, known_count; /* the row with most known names, and their count */
} delimiter_fit;

static delimiter_fit fit_delimiter(const be_table_sample *sample, char delimiter) {
    delimiter_fit fit = {.sample = sample, .delimiter = delimiter};
    for (size_t i = 0; i < sample->row_count; i++) {
        size_t fitting_count = 0;
        for (size_t k = 0; k < sample->row_count; k++)
            fitting_count += sample->rows[k].cell_count == sample->rows[i].cell_count;
        /* Prefers the later row on a tie, and any width above 1 that the last row has: titles can outnumber
         * the data. */
        if (fitting_count >= fit.fitting_count ||
            (fit.width == 1 && i + 1 == sample->row_count && fitting_count > 1)) {
            fit.width = sample->rows[i].cell_count;
            fit.fitting_count = fitting_count;
        }
    }
    for (size_t i = 0; i < sample->row_count; i++) {
        const bool is_title = fit.width > 1 && sample->rows[i].filled_count < 2; /* such as "Labels" */
        if (!is_title && sample->rows[i].known_count > fit.known_count) {
            fit.header_row = i;
            fit.known_count = sample->rows[i].known_count;
        }
    }
    return fit;
}

/* One known name outweighs any count of fitting rows. Spaces also occur inside cells, so they need the names,
 * or no other candidate. */
static size_t score_delimiter(const delimiter_fit *fit) {
    const size_t name_score = fit->known_count * 4 * BE_TABLE_SAMPLE_ROWS;
    if (fit->delimiter != ' ')
        return name_score + (fit->width > 1 ? 1 + fit->fitting_count : 0);
    if (fit->width > 1 && fit->known_count && fit->sample->rows[fit->header_row].cell_count == fit->width)
        return (fit->known_count > 1 ? name_score : 0) + 1;
    return fit->width > 1 && be_is_majority(fit->fitting_count, fit->sample->row_count);
}

/* "1 0,9" has two columns at either delimiter, but only spaces leave every comma inside a number. */
static bool has_only_decimal_commas(const delimiter_fit *fit) {
    for (size_t i = 0; i < fit->sample->row_count; i++)
        if (fit->sample->rows[i].cell_count == fit->width && fit->sample->rows[i].has_comma_in_text)
            return false;
    return fit->sample->has_decimal_comma && score_delimiter(fit);
}

static delimiter_fit choose_delimiter(const be_table_sample *samples) {
    delimiter_fit best = fit_delimiter(samples, *BE_DELIMITERS);
    for (size_t i = 1; i < BE_DELIMITER_COUNT; i++) {
        const delimiter_fit fit = fit_delimiter(&samples[i], BE_DELIMITERS[i]);
        const bool replaces_comma = fit.delimiter == ' ' && best.delimiter == ',' && !best.known_count &&
                                    has_only_decimal_commas(&fit);
        if (score_delimiter(&fit) > score_delimiter(&best) ||
            (!score_delimiter(&best) && fit.delimiter == ',') || replaces_comma)
            best = fit;
    }
    return best;
}

/* Whether the row has no number, and has text above a column of numbers. */
static bool is_unknown_header(const be_table_sample *sample, size_t row) {
    uint64_t number_mask = 0, text_mask = 0;
    for (size_t i = row + 1; i < sample->row_count; i++) {
        number_mask |= sample->rows[i].number_mask;
        text_mask |= sample->rows[i].text_mask;
    }
    return !sample->rows[row].number_mask && (sample->rows[row].text_mask & number_mask & ~text_mask);
}

be_table_format be_detect_table_format(const be_table_sample samples[static BE_DELIMITER_COUNT]) {
    const delimiter_fit fit = choose_delimiter(samples);
    const be_table_sample *sample = fit.sample;
    const be_row_shape *rows = sample->rows;
    size_t first_row = fit.header_row;
    while (!fit.known_count && first_row + 1 < sample->row_count && fit.width > 1 &&
           rows[first_row].filled_count == 1 && rows[first_row].text_mask)
        first_row++;
    be_table_format format = {.delimiter = fit.delimiter,
                              .has_header = fit.known_count || is_unknown_header(sample, first_row),
                              .first_line = rows[first_row].line,
                              .min_filled = SIZE_MAX};
    if (sample->has_decimal_point != sample->has_decimal_comma)
        format.decimal_mark = sample->has_decimal_point ? '.' : ',';
    for (size_t i = first_row + format.has_header; i < sample->row_count; i++)
        if (rows[i].cell_count == fit.width) {
            format.min_filled = BE_MIN(format.min_filled, rows[i].filled_count);
            format.max_filled = BE_MAX(format.max_filled, rows[i].filled_count);
        }
    return format;
}
