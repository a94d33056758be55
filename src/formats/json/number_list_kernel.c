/* Converts a record's BE_JSON_NUMBER_LIST field. */
#include "formats/json/located_decimals.h"
#include "formats/json/pattern.h"

/* Returns the end of the array at `cursor`, or NULL if it is not one of numbers. Writes each number to the
 * record's `list`, or appends it at `*next`. */
BE_INLINE const char *scan_list(be_json_record *record, const char *cursor, be_located_decimal **next,
                                bool has_lookbehind, bool skips_thirds) {
    record->list_count = 0;
    if (*cursor != '[')
        return NULL;
    cursor = be_json_skip_space(cursor + 1);
    for (size_t count = 0; count + 3 <= BE_JSON_MAX_LIST_NUMBERS;) {
        uint64_t mask = 0; /* one load usually covers three numbers */
#pragma GCC unroll 3
        for (size_t i = 0; i < 3; i++) {
            const char *start = cursor;
            double *number = &record->list[count++];
            if (!(mask & (mask - 1)))
                mask = be_json_load_nondigit_mask(cursor);
            const size_t length = be_json_measure_decimal(cursor, mask);
            if (skips_thirds && i == 2 && BE_LIKELY(length)) {
                cursor += length;
            } else if (BE_CONVERTS_DECIMAL_VECTORS && has_lookbehind &&
                       BE_LIKELY(length && length <= BE_MAX_LOCATED_LENGTH)) {
                *(*next)++ = be_locate_decimal(cursor, length, mask, number);
                cursor += length;
            } else if (!(cursor = be_json_parse_number(cursor, number))) {
                return NULL;
            }
            if (BE_UNLIKELY(*cursor != ',') && *(cursor = be_json_skip_space(cursor)) != ',') {
                record->list_count = *cursor == ']' ? count : 0;
                return *cursor == ']' ? cursor + 1 : NULL;
            }
            cursor++;
            if (*cursor == ' ')
                cursor++;
            if (BE_UNLIKELY(*cursor <= ' '))
                cursor = be_json_skip_space(cursor);
            mask = BE_LIKELY(cursor - start < 64) ? mask >> (cursor - start) : 0;
        }
    }
    return NULL;
}

const char *BE_KERNEL(be_json_convert_list)(be_json_record *record, const char *cursor, size_t triple_length,
                                            bool has_lookbehind) {
    be_located_decimal decimals[BE_JSON_MAX_LIST_NUMBERS + BE_DECIMAL_LANE_COUNT], *next = decimals;
    /* A list probably has the length of the previous one. */
    const bool skips_thirds = triple_length && record->list_count == triple_length;
    const char *end = skips_thirds ? scan_list(record, cursor, &next, has_lookbehind, true) : NULL;
    if (!skips_thirds || record->list_count != triple_length) {
        next = decimals;
        end = scan_list(record, cursor, &next, has_lookbehind, false);
    }
    be_convert_decimals(decimals, next);
    return end;
}
