/* Scans many records of one pattern as columns. Once their opening braces are listed, no record depends on
 * the one before, so each value is parsed in four records at a time. */
#include <math.h>

#include "base/memory.h"
#include "formats/json/located_decimals.h"
#include "formats/json/pattern.h"

#ifdef __AVX2__

#define LANE_COUNT 4
#define MAX_GAP_BYTES (BE_PADDING - 8) /* a word is read after a gap */
#define MAX_BRACES 4                   /* in a record */
#define MAX_BATCH_BYTES ((ptrdiff_t)BE_JSON_BATCH_SIZE << 10)

/* A value, and the gap: the text from its end to the next value, which may be in the next record. */
typedef struct column_layout {
    char gap[MAX_GAP_BYTES];
    size_t gap_length;
    bool is_converted;
    bool is_mostly_long; /* in an earlier batch, so short numbers are not tried */
} column_layout;

typedef struct batch_layout {
    column_layout columns[BE_JSON_MAX_COLUMNS];
    size_t column_count, brace_count;
    size_t prefix_length; /* of the text before a record's first value */
} batch_layout;

static bool append_to_gap(batch_layout *layout, const char *text, size_t length) {
    column_layout *column = &layout->columns[layout->column_count - 1];
    if (column->gap_length + length > MAX_GAP_BYTES)
        return false;
    memcpy(column->gap + column->gap_length, text, length);
    column->gap_length += length;
    return true;
}

static size_t count_braces(const char *start, const char *end) {
    size_t count = 0;
    for (; (start = memchr(start, '{', (size_t)(end - start))); start++)
        count++;
    return count;
}

/* Points the step's field, if it has one, at `column`. The last of a duplicate key wins. */
static void map_field(be_json_batch *batch, const be_json_record *record, const be_json_step *step,
                      const be_json_column *column) {
    for (unsigned field = 0; field < BE_JSON_MAX_FIELDS; field++)
        if (step->target == record->numbers[field] || step->target == &record->values[field])
            batch->fields[field] = column;
}

static bool has_batch_fields(const be_json_scan_state *state, const be_json_record *record) {
    BE_FOR_EACH_BIT (field, record->present & ~record->converted & be_mask_low_bits(BE_JSON_MAX_FIELDS)) {
        if (state->schema->fields[field].number_count)
            return false;
    }
    return !(record->present & state->unbatched_fields);
}

/* Returns false if records of `pattern` cannot be scanned as a batch. */
static bool plan_columns(batch_layout *layout, be_json_batch *batch, const be_json_scan_state *state,
                         const be_json_pattern *pattern) {
    if (pattern->count > BE_JSON_MAX_STEPS || !has_batch_fields(state, pattern->record))
        return false;
    layout->column_count = layout->prefix_length = 0;
    layout->brace_count = count_braces(pattern->steps->literal, pattern->next_record);
    memset(batch->fields, 0, sizeof batch->fields);
    const be_json_step *step = pattern->steps;
    for (; step->kind != BE_STEP_END; step++) {
        if (!layout->column_count)
            layout->prefix_length += step->length;
        else if (!append_to_gap(layout, step->literal, step->length))
            return false;
        if (step->kind == BE_STEP_CONTINUATION)
            continue;
        if (layout->column_count == BE_JSON_MAX_COLUMNS)
            return false;
        map_field(batch, pattern->record, step, &batch->columns[layout->column_count]);
        layout->columns[layout->column_count++] =
            (column_layout){.is_converted = step->kind == BE_STEP_NUMBER};
    }
    return layout->column_count &&
           append_to_gap(layout, step->literal, (size_t)(pattern->next_record - step->literal)) &&
           append_to_gap(layout, pattern->steps->literal, layout->prefix_length) && layout->brace_count &&
           layout->brace_count <= MAX_BRACES;
}

/* Writes the offsets of at least `min_count` opening braces in `text`, if `length` has that many. Returns
 * their count. `offsets` needs 64 spare elements. */
static size_t list_braces(uint32_t *offsets, size_t min_count, const char *text, ptrdiff_t length) {
    uint32_t *next = offsets;
    for (ptrdiff_t offset = 0; next < offsets + min_count && offset + 64 <= length; offset += 64) {
        uint64_t mask = be_pack_byte_mask(be_load_bytes(text + offset) == '{') |
                        be_pack_byte_mask(be_load_bytes(text + offset + 32) == '{') << 32;
        /* Whether there is a first one is unpredictable, so it is written unconditionally. */
        *next = (uint32_t)offset + (uint32_t)_tzcnt_u64(mask);
        next += mask != 0;
        while (BE_UNLIKELY(mask &= mask - 1))
            *next++ = (uint32_t)offset + (uint32_t)_tzcnt_u64(mask);
    }
    return (size_t)(next - offsets);
}

typedef uint64_t word_lanes __attribute__((vector_size(32)));

BE_INLINE word_lanes load_lanes(const void *words) {
    return (word_lanes)be_load_bytes(words);
}

BE_INLINE void store_lanes(void *words, word_lanes lanes) {
    memcpy(words, &lanes, sizeof lanes);
}

BE_INLINE word_lanes mark_equal_bytes(word_lanes words, char byte) {
    return (word_lanes)((be_bytes)words == (signed char)byte);
}

BE_INLINE word_lanes add_bytes(word_lanes words) {
    return (word_lanes)_mm256_sad_epu8((__m256i)words, _mm256_setzero_si256());
}

/* Each of the following steps is a loop of its own over a column, since short dependency chains overlap
 * better. */

/* `words` has the first eight bytes of each value. Sets its end as if it were DIGITS, or with `is_converted`
 * DIGITS.DIGITS, within those; and returns a bit for each value that does not start like that. With
 * `is_converted`, each word becomes the value's bytes minus '0', right-aligned; otherwise its final form. */
BE_INLINE uint64_t measure_short_numbers(be_json_column *column, size_t count, bool is_converted) {
    uint64_t valid_rows = 0;
    for (size_t row = (count + LANE_COUNT - 1) / LANE_COUNT * LANE_COUNT; row;) {
        row -= LANE_COUNT;
        const word_lanes words = load_lanes(&column->words[row]), values = words ^ BE_BROADCAST_BYTE('0');
        const word_lanes digits = mark_equal_bytes(
                             (word_lanes)_mm256_subs_epu8((__m256i)values, _mm256_set1_epi8(9)), 0),
                         points = is_converted ? mark_equal_bytes(values, '.' ^ '0') : (word_lanes){},
                         inside = (digits | points) & ~((digits | points) + 1);
        const word_lanes lengths = add_bytes(inside & BE_BROADCAST_BYTE(1));
        const __m256i shifts = (__m256i)(64 - 8 * lengths);
        store_lanes(&column->ends[row], load_lanes(&column->starts[row]) + lengths);
        store_lanes(&column->words[row],
                    is_converted ? (word_lanes)_mm256_sllv_epi64((__m256i)values, shifts) : words & inside);
        /* The first byte must be a digit, and the second no digit after a 0. */
        word_lanes errors = (digits ^ 0xff) & ((mark_equal_bytes(values, 0) << 8 & 0xff00) | 0xff);
        if (is_converted) { /* at most one point, and not as the last byte */
            const word_lanes point_bits =
                (word_lanes)_mm256_sllv_epi64((__m256i)(points & BE_BROADCAST_BYTE(1)), shifts);
            errors |= point_bits & ((point_bits - 1) | UINT64_C(1) << 56);
        }
        valid_rows = valid_rows << LANE_COUNT | be_pack_double_mask((be_doubles)(errors == 0));
    }
    return ~valid_rows & be_mask_low_bits(count);
}

static void convert_short_numbers(be_json_column *column, size_t count) {
    /* The high halves of 1e0 to 1e7, whose low halves are 0. */
    const __m256i powers_of_ten = _mm256_setr_epi32(0x3ff00000, 0x40240000, 0x40590000, 0x408f4000,
                                                    0x40c38800, 0x40f86a00, 0x412e8480, 0x416312d0);
    uint64_t divisors[BE_JSON_BATCH_SIZE];
    for (size_t row = 0; row < count; row += LANE_COUNT) {
        const word_lanes digits = load_lanes(&column->words[row]),
                         point_bit = mark_equal_bytes(digits, '.' ^ '0') & BE_BROADCAST_BYTE(1),
                         /* Without a point, every byte counts as the fraction. */
            fraction = -(point_bit << 8) | (word_lanes)(point_bit == 0);
        const __m256i joined = _mm256_blendv_epi8((__m256i)(digits << 8), (__m256i)digits, (__m256i)fraction);
        store_lanes(&column->words[row], (word_lanes)_mm256_madd_epi16(
                                             _mm256_maddubs_epi16(joined, _mm256_set1_epi16(1 << 8 | 10)),
                                             _mm256_set1_epi32(1 << 16 | 100)));
        store_lanes(&divisors[row], add_bytes(fraction & BE_BROADCAST_BYTE(1)));
    }
    for (size_t row = 0; row < count; row += LANE_COUNT) {
        const word_lanes halves = load_lanes(&column->words[row]),
                         mantissas =
                             (word_lanes)_mm256_mul_epu32((__m256i)halves, _mm256_set1_epi64x(10000)) +
                             (halves >> 32);
        /* An integer's exponent of 8 selects the same element as 0. */
        const word_lanes divisor =
            (word_lanes)_mm256_permutevar8x32_epi32(powers_of_ten, (__m256i)load_lanes(&divisors[row])) << 32;
        store_lanes(
            &column->numbers[row],
            (word_lanes)(((be_doubles)(mantissas | UINT64_C(0x433) << 52) - 0x1p52) / (be_doubles)divisor));
    }
}

typedef struct batch_scanner {
    be_json_batch batch;
    batch_layout layout;
    unsigned depth;                                /* of a value */
    int64_t record_starts[BE_JSON_BATCH_SIZE + 1]; /* of each record's first value */
    be_json_column next_records;                   /* the first column again, as the last gap leads to it */
} batch_scanner;

/* For any value that is not a short number. Returns its end, or NULL. May leave its conversion to the caller,
 * at
 * `*next`. */
BE_INLINE const char *parse_other_value(batch_scanner *scanner, size_t index, size_t row,
                                        be_located_decimal **next) {
    be_json_column *column = &scanner->batch.columns[index];
    const char *start = scanner->batch.text + column->starts[row];
    if (!scanner->layout.columns[index].is_converted) {
        be_json_syntax_error ignored_error;
        column->words[row] = 0;
        return BE_KERNEL(be_json_skip)(start, scanner->depth, &ignored_error);
    }
    double *number = &column->numbers[row];
    const uint64_t mask = be_json_load_nondigit_mask(start);
    const size_t length = be_json_measure_decimal(start, mask);
    /* Like a short number, it has at most eight digits before the point. */
    if (BE_LIKELY(length && length <= BE_MAX_LOCATED_LENGTH && mask & 0x1ff)) {
        *(*next)++ = be_locate_decimal(start, length, mask, number);
        return start + length;
    }
    const char *end = be_json_parse_number(start, number);
    if (end)
        scanner->batch.max_magnitude = BE_MAX(scanner->batch.max_magnitude, fabs(*number));
    return end;
}

/* Parses the values of `rows`, and ends the batch at the first invalid one. */
static void parse_other_values(batch_scanner *scanner, size_t index, uint64_t rows) {
    be_json_batch *batch = &scanner->batch;
    be_located_decimal decimals[BE_JSON_BATCH_SIZE + BE_DECIMAL_LANE_COUNT], *next = decimals;
    BE_FOR_EACH_BIT (row, rows) {
        const char *end = parse_other_value(scanner, index, row, &next);
        if (!end || end - batch->text >= scanner->record_starts[row + 1]) {
            batch->count = row;
            break;
        }
        batch->columns[index].ends[row] = end - batch->text;
    }
    be_convert_decimals(decimals, next);
}

/* Returns whether the first `count` values have the expected gap. Loads the word after each gap. */
static bool cross_gaps(uint64_t *restrict next_words, const char *text, const int64_t *ends,
                       const column_layout *layout, size_t count) {
    const size_t gap_length = layout->gap_length;
    const char *after_gaps = text + gap_length;
    const be_bytes gap = be_load_bytes(layout->gap);
    be_bytes differences = {};
#pragma GCC unroll 8
    for (size_t row = 0; row < count; row++) {
        next_words[row] = be_load_word(after_gaps + ends[row]);
        differences |= be_load_bytes(text + ends[row]) ^ gap;
    }
    differences &= ~be_load_bytes(be_json_get_tail_mask(32 - BE_MIN(gap_length, 32), 32));
    for (size_t row = 0; gap_length > 32 && row < count; row++)
        differences |=
            be_load_bytes(after_gaps + ends[row] - 32) ^ be_load_bytes(layout->gap + gap_length - 32);
    return _mm256_testz_si256((__m256i)differences, (__m256i)differences);
}

/* Parses the column at `index`, whose `starts` and `words` are set, and sets `next_words`. */
static void parse_column(batch_scanner *scanner, size_t index, uint64_t *next_words) {
    be_json_batch *batch = &scanner->batch;
    be_json_column *column = &batch->columns[index];
    column_layout *layout = &scanner->layout.columns[index];
    const uint64_t other_rows = layout->is_mostly_long ? be_mask_low_bits(batch->count)
                                : layout->is_converted ? measure_short_numbers(column, batch->count, true)
                                                       : measure_short_numbers(column, batch->count, false);
    if (layout->is_converted && !layout->is_mostly_long)
        convert_short_numbers(column, batch->count);
    if (other_rows)
        parse_other_values(scanner, index, other_rows);
    if (BE_LIKELY(cross_gaps(next_words, batch->text, column->ends, layout, batch->count)))
        return;
    uint64_t longer_rows = 0; /* they only start like a short number */
    for (size_t row = batch->count; row--;)
        longer_rows = 2 * longer_rows + (batch->text[column->ends[row]] != layout->gap[0]);
    parse_other_values(scanner, index, longer_rows & ~other_rows);
    layout->is_mostly_long |=
        layout->is_converted && __builtin_popcountll(longer_rows) > BE_JSON_BATCH_SIZE * 3 / 4;
    if (cross_gaps(next_words, batch->text, column->ends, layout, batch->count))
        return;
    batch->count = 0;
    while (memcmp(batch->text + column->ends[batch->count], layout->gap, layout->gap_length) == 0)
        batch->count++;
}

/* Sets the batch's `count`, `record_starts` and the first column's `starts` and `words`. A brace in a value
 * makes the later records start at the wrong offset. */
static void locate_records(batch_scanner *scanner, ptrdiff_t length) {
    be_json_batch *batch = &scanner->batch;
    const size_t stride = scanner->layout.brace_count;
    const int64_t prefix_length = (int64_t)scanner->layout.prefix_length;
    const char *text = batch->text;
    uint32_t braces[BE_JSON_BATCH_SIZE * MAX_BRACES + 1 + 64];
    const size_t brace_count = list_braces(braces, BE_JSON_BATCH_SIZE * stride + 1, text, length),
                 count = batch->count = BE_MIN((brace_count - !!brace_count) / stride, BE_JSON_BATCH_SIZE);
    for (size_t row = 0; row < count; row++) {
        const int64_t start = scanner->record_starts[row] = braces[row * stride] + prefix_length;
        batch->columns->words[row] = be_load_word(text + start);
    }
    scanner->record_starts[count] = (count ? braces[count * stride] : 0) + prefix_length;
    memcpy(batch->columns->starts, scanner->record_starts, sizeof batch->columns->starts);
}

static void add_gap_length(int64_t *restrict starts, const int64_t *restrict ends, size_t gap_length) {
    for (size_t row = 0; row < BE_JSON_BATCH_SIZE; row++)
        starts[row] = ends[row] + (int64_t)gap_length;
}

/* Fills the batch with the records from `state->cursor`. Returns the length of their text. */
static size_t fill_batch(batch_scanner *scanner, const be_json_scan_state *state) {
    be_json_batch *batch = &scanner->batch;
    const batch_layout *layout = &scanner->layout;
    batch->text = state->cursor;
    batch->max_magnitude = 1e8; /* of short numbers */
    /* The margin keeps the first value of the next record before the limit. */
    locate_records(scanner, BE_MIN(state->limit - state->cursor - MAX_GAP_BYTES, MAX_BATCH_BYTES));
    for (size_t i = 0; i < layout->column_count; i++) {
        be_json_column *next = i + 1 < layout->column_count ? &batch->columns[i + 1] : &scanner->next_records;
        parse_column(scanner, i, next->words);
        add_gap_length(next->starts, batch->columns[i].ends, layout->columns[i].gap_length);
    }
    const int64_t *next_starts = scanner->next_records.starts;
    if (BE_UNLIKELY(memcmp(next_starts, scanner->record_starts + 1, batch->count * sizeof(int64_t)) != 0))
        for (batch->count = 0; next_starts[batch->count] == scanner->record_starts[batch->count + 1];)
            batch->count++;
    return (size_t)scanner->record_starts[batch->count] - layout->prefix_length;
}

bool BE_KERNEL(be_json_scan_batches)(be_json_scan_state *state, const be_json_pattern *pattern) {
    batch_scanner scanner;
    be_json_batch *batch = &scanner.batch;
    if (state->limit - state->cursor <= MAX_GAP_BYTES ||
        !plan_columns(&scanner.layout, batch, state, pattern) ||
        memcmp(state->cursor, pattern->steps->literal, scanner.layout.prefix_length) != 0)
        return true;
    scanner.depth = state->depth + 1;
    /* The lanes after the last row are read. */
    memset(batch->columns, 0, scanner.layout.column_count * sizeof *batch->columns);
    scanner.next_records = (be_json_column){};
    memset(scanner.record_starts, 0, sizeof scanner.record_starts);
    do {
        const size_t length = fill_batch(&scanner, state);
        if (batch->count && !state->visit_batch(state->context, batch))
            return false;
        state->cursor += length;
        state->count += batch->count;
    } while (batch->count == BE_JSON_BATCH_SIZE);
    return true;
}

#else

bool BE_KERNEL(be_json_scan_batches)(be_json_scan_state *, const be_json_pattern *) {
    return true;
}

#endif
