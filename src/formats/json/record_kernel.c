/* A full parse of one record also stores its pattern, and later records are only compared with that. */
#include "base/memory.h"
#include "formats/json/decimal.h"
#include "formats/json/pattern.h"

#define MIN_BATCH_SIZE 16    /* a shorter batch costs more than it saves */
#define MAX_BATCH_DELAY 512  /* records */
#define USABLE_MASK_BYTES 54 /* of 64; the rest allows for longer values than the pattern's */
#define UNKNOWN_FIELD BE_JSON_MAX_FIELDS

static void append_steps(be_json_pattern *pattern, be_json_step_kind kind, void *target, const char *start,
                         const char *end) {
    for (bool is_last = false; !is_last; pattern->count++) {
        const size_t remaining = (size_t)(start - pattern->literal_start),
                     length = BE_MIN(remaining, BE_JSON_LITERAL_BYTES);
        is_last = length == remaining;
        const bool reloads_mask =
            is_last && start < end && (!pattern->mask_start || end - pattern->mask_start > USABLE_MASK_BYTES);
        pattern->mask_start = reloads_mask ? start : pattern->mask_start;
        if (pattern->count < BE_JSON_MAX_STEPS)
            pattern->steps[pattern->count] = (be_json_step){pattern->literal_start,
                                                            target,
                                                            (uint32_t)be_mask_low_bits(length),
                                                            (uint32_t)length,
                                                            is_last ? kind : BE_STEP_CONTINUATION,
                                                            reloads_mask};
        pattern->literal_start += length;
    }
    pattern->literal_start = end;
}

BE_INLINE bool literal_matches(const be_json_step *step, const char *cursor) {
    uint64_t equal = 0;
    for (unsigned i = 0; i < BE_JSON_LITERAL_BYTES; i += BE_VECTOR_BYTES)
        equal |= be_pack_byte_mask(be_load_bytes(cursor + i) == be_load_bytes(step->literal + i)) << i;
    return !(step->mask & ~equal);
}

/* Most unconverted values are integer ids. Returns the length of one, or else 0. */
BE_INLINE size_t get_integer_length(const char *cursor, uint64_t nondigit_mask) {
    const size_t length = nondigit_mask ? (size_t)__builtin_ctzll(nondigit_mask) : 0;
    return cursor[length] != '.' && (cursor[length] | 0x20) != 'e' &&
                   !be_json_has_leading_zero(be_load_word(cursor))
               ? length
               : 0;
}

/* Parses the step's value on the slow path. Returns its length, or 0 if it has another kind. */
static size_t parse_step_value(const be_json_pattern *pattern, const be_json_step *step, const char *cursor,
                               unsigned depth) {
    const char *list_end =
        step->target == pattern->list_target
            ? BE_KERNEL(be_json_convert_list)(pattern->record, cursor, pattern->triple_length, true)
            : NULL;
    if (list_end)
        return (size_t)(list_end - cursor);
    be_json_syntax_error ignored_error;
    const char *end = step->kind == BE_STEP_NUMBER ? be_json_parse_number(cursor, step->target)
                                                   : BE_KERNEL(be_json_skip)(cursor, depth, &ignored_error);
    return end ? (size_t)(end - cursor) : 0;
}

/* Fills the record that `pattern` was built with. Returns its end, or NULL on a mismatch. */
BE_INLINE const char *match_pattern(const be_json_pattern *pattern, const char *cursor, unsigned depth) {
    uint64_t nondigit_mask = 0; /* see be_json_load_nondigit_mask; bytes past the mask have no bit */
    for (const be_json_step *step = pattern->steps; BE_LIKELY(literal_matches(step, cursor)); step++) {
        cursor += step->length;
        nondigit_mask =
            step->reloads_mask ? be_json_load_nondigit_mask(cursor) : nondigit_mask >> step->length;
        size_t length;
        if (step->kind == BE_STEP_NUMBER) {
            length = be_json_parse_decimal(cursor, nondigit_mask, step->target);
            if (BE_UNLIKELY(!length) && (length = get_integer_length(cursor, nondigit_mask & 0x1ff)))
                *(double *)step->target =
                    (double)(int64_t)be_parse_digits(be_load_word(cursor), (unsigned)length);
        } else if (step->kind == BE_STEP_VALUE) {
            length = get_integer_length(cursor, nondigit_mask);
        } else if (step->kind == BE_STEP_END) {
            return cursor;
        } else {
            continue;
        }
        if (BE_UNLIKELY(!length)) {
            if (!(length = parse_step_value(pattern, step, cursor, depth)))
                return NULL;
            nondigit_mask = length < 64 ? nondigit_mask : 0;
        }
        if (step->kind == BE_STEP_VALUE)
            *(be_json_value *)step->target = (be_json_value){cursor, length};
        cursor += length;
        nondigit_mask >>= length & 63;
    }
    return NULL;
}

static unsigned find_field(const be_json_schema *schema, be_json_value key) {
    const char *bytes = key.bytes + 1;
    size_t length = key.length - 2;
    be_json_text text;
    if (memchr(bytes, '\\', length)) {
        be_json_to_text(key, &text);
        bytes = text.bytes;
        length = text.length;
    }
    for (unsigned field = 0; field < BE_JSON_MAX_FIELDS; field++) {
        const char *name = schema->fields[field].key;
        if (name && name[0] == bytes[0] && strlen(name) == length && memcmp(name, bytes, length) == 0)
            return field;
    }
    return UNKNOWN_FIELD;
}

/* The quotes around a number become part of the literals. */
static const char *convert_number(be_json_pattern *pattern, const char *cursor, double *number) {
    const bool quoted = *cursor == '"';
    const char *end = be_json_parse_number(cursor + quoted, number);
    if (!end || (quoted && *end != '"'))
        return NULL;
    append_steps(pattern, BE_STEP_NUMBER, number, cursor + quoted, end);
    return end + quoted;
}

/* Converts an array of `count` elements, which have `element_length` numbers each. Returns its end, or NULL.
 * `cursor` points to a well-formed value. */
static const char *convert_array(be_json_pattern *pattern, const char *cursor, double *numbers, size_t count,
                                 size_t element_length) {
    for (size_t i = 0; i < count; i++, numbers += element_length) {
        if (*cursor != (i ? ',' : '['))
            return NULL;
        cursor = be_json_skip_space(cursor + 1);
        if (!(cursor = element_length > 1 ? convert_array(pattern, cursor, numbers, element_length, 1)
                                          : convert_number(pattern, cursor, numbers)))
            return NULL;
        cursor = be_json_skip_space(cursor);
    }
    return *cursor == ']' ? cursor + 1 : NULL;
}

static bool convert_numbers(be_json_pattern *pattern, const char *cursor, double *numbers, unsigned count,
                            bool has_pairs) {
    return count == 1  ? convert_number(pattern, cursor, numbers)
           : has_pairs ? convert_array(pattern, cursor, numbers, count / 2, 2)
                       : convert_array(pattern, cursor, numbers, count, 1);
}

/* The end of a pattern that is being built. */
typedef struct pattern_position {
    size_t count;
    const char *literal_start, *mask_start;
} pattern_position;

static void truncate_pattern(be_json_pattern *pattern, pattern_position position) {
    pattern->count = position.count;
    pattern->literal_start = position.literal_start;
    pattern->mask_start = position.mask_start;
}

static const char *parse_members(be_json_scan_state *state, be_json_pattern *pattern, be_json_record *record,
                                 const char *cursor, bool is_nested);

static const char *parse_member(be_json_scan_state *state, be_json_pattern *pattern, be_json_record *record,
                                const char *cursor, bool is_nested) {
    be_json_value key;
    if (!(cursor = BE_KERNEL(be_json_skip_key)(cursor, &key, &state->syntax_error)))
        return NULL;
    const unsigned field = find_field(state->schema, key);
    record->present |= 1U << field;
    unsigned number_count = field == UNKNOWN_FIELD ? 0 : state->schema->fields[field].number_count;
    const bool is_inline = number_count == BE_JSON_INLINE_OBJECT;
    if (is_inline) {
        if (*cursor == '{' && !is_nested)
            return parse_members(state, pattern, record, cursor, true);
        number_count = 0;
    }
    const unsigned flags = number_count & (BE_JSON_PAIRS | BE_JSON_CONSTANT);
    number_count ^= flags;
    const char *end = BE_KERNEL(be_json_skip)(cursor, state->depth + 1, &state->syntax_error);
    if (!end)
        return NULL;
    const pattern_position position = {pattern->count, pattern->literal_start, pattern->mask_start};
    if (number_count && number_count < BE_JSON_NUMBER_LIST &&
        convert_numbers(pattern, cursor, record->numbers[field], number_count, flags & BE_JSON_PAIRS)) {
        record->converted |= 1U << field;
    } else {
        truncate_pattern(pattern, position);
        record->converted &= ~(1U << field);
        record->values[field] = (be_json_value){cursor, (size_t)(end - cursor)};
        append_steps(pattern, BE_STEP_VALUE, &record->values[field], cursor, end);
        if (number_count >= BE_JSON_NUMBER_LIST) {
            pattern->list_target = &record->values[field];
            pattern->triple_length = number_count - BE_JSON_NUMBER_LIST;
            BE_KERNEL(be_json_convert_list)(record, cursor, 0, false);
        }
    }
    /* A step for any value would skip the members of a later record's inline object. */
    if ((is_inline && !is_nested) || (pattern->includes_constants && flags & BE_JSON_CONSTANT))
        truncate_pattern(pattern, position);
    return end;
}

/* Returns the end of the object at `cursor`. */
static const char *parse_members(be_json_scan_state *state, be_json_pattern *pattern, be_json_record *record,
                                 const char *cursor, bool is_nested) {
    cursor = be_json_skip_space(cursor + 1);
    for (bool has_next = *cursor != '}'; has_next;) {
        if (!(cursor = parse_member(state, pattern, record, cursor, is_nested)))
            return NULL;
        cursor = be_json_skip_space(cursor);
        has_next = *cursor == ',';
        if (has_next)
            cursor = be_json_skip_space(cursor + 1);
        else if (*cursor != '}')
            return be_json_set_syntax_error(&state->syntax_error, cursor, "',' or '}'");
    }
    return cursor + 1;
}

/* Parses a record of any form, and builds its pattern. */
static const char *parse_record(be_json_scan_state *state, be_json_pattern *pattern, be_json_record *record,
                                const char *cursor) {
    if (*cursor != '{')
        return be_json_set_syntax_error(&state->syntax_error, cursor, "a record in braces");
    pattern->count = 0;
    pattern->literal_start = cursor;
    pattern->mask_start = NULL;
    record->present = record->converted = 0;
    memset(record->values, 0, sizeof record->values);
    if (!(cursor = parse_members(state, pattern, record, cursor, false)))
        return NULL;
    append_steps(pattern, BE_STEP_END, NULL, cursor, cursor);
    return cursor;
}

/* Returns the next record's start, or sets `*closed` and returns the list's end. */
BE_INLINE const char *skip_separator(be_json_scan_state *state, const char *end, bool *closed) {
    const char *cursor = be_json_skip_space(end);
    if (state->is_json_lines) {
        *closed = cursor == state->file_end;
        const bool new_line = *end == '\n' || end + strspn(end, " \t") < cursor;
        return *closed || (new_line && *cursor)
                   ? cursor
                   : be_json_set_syntax_error(&state->syntax_error, cursor, "a new line");
    }
    *closed = *cursor == ']';
    if (*closed)
        return cursor + 1;
    if (*cursor != ',')
        return be_json_set_syntax_error(&state->syntax_error, cursor, "',' or ']'");
    cursor = be_json_skip_space(cursor + 1);
    return *cursor ? cursor : be_json_set_syntax_error(&state->syntax_error, cursor, "a record in braces");
}

be_json_scan_status BE_KERNEL(be_json_scan)(be_json_scan_state *state) {
    be_json_pattern pattern;
    be_json_record record;
    record.list_count = 0;
    pattern.count = SIZE_MAX;
    pattern.record = &record;
    pattern.list_target = NULL;
    pattern.triple_length = 0;
    size_t next_batch = state->visit_batch ? 0 : SIZE_MAX, batch_delay = 1;
    for (const char *first = state->cursor, *cursor = first;;) {
        record.start = cursor;
        const char *end = pattern.count <= BE_JSON_MAX_STEPS && cursor - first >= BE_JSON_LOOKBEHIND_BYTES
                              ? match_pattern(&pattern, cursor, state->depth + 1)
                              : NULL;
        const bool is_new_pattern = !end;
        if (BE_UNLIKELY(is_new_pattern)) {
            pattern.includes_constants = cursor == first; /* after a mismatch, any value may vary */
            end = parse_record(state, &pattern, &record, cursor);
        }
        bool closed;
        if (!end || !(cursor = skip_separator(state, end, &closed)))
            return BE_JSON_MALFORMED;
        if (!state->visit(state->context, &record))
            return BE_JSON_REJECTED;
        state->cursor = cursor;
        state->count++;
        if (closed || end > state->limit)
            return closed ? BE_JSON_CLOSED : BE_JSON_PAUSED;
        if (BE_UNLIKELY(is_new_pattern))
            pattern.next_record = cursor;
        if (BE_UNLIKELY(state->count >= next_batch) && cursor - first >= BE_JSON_LOOKBEHIND_BYTES) {
            const size_t earlier_count = state->count;
            if (!BE_KERNEL(be_json_scan_batches)(state, &pattern))
                return BE_JSON_REJECTED;
            cursor = state->cursor;
            batch_delay =
                state->count - earlier_count < MIN_BATCH_SIZE ? BE_MIN(2 * batch_delay, MAX_BATCH_DELAY) : 1;
            next_batch = state->count + batch_delay;
        }
    }
}
