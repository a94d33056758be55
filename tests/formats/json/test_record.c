#include <criterion/criterion.h>
#include <math.h>

#include "base/string_buffer.h"
#include "formats/json/record.h"
#include "support/test_utils.h"

static bool compare_with_strtod(void *, const be_json_record *record) {
    char *cursor = strchr(record->start, '[');
    for (int i = 0; i < 4; i++) {
        const double expected = strtod(cursor + 1, &cursor), actual = record->numbers[0][i];
        if (!be_json_is_converted(record, 0) || actual != expected || signbit(actual) != signbit(expected))
            return false;
    }
    return true;
}

static void add_number(be_string_buffer *text, uint64_t *seed) {
    const double value = generate_random_fraction(seed) * pow(10, (int)generate_random_index(seed, 14) - 5);
    switch (generate_random_index(seed, 7)) {
    case 0:
        be_string_appendf(text, "%.17g", (double)(float)value);
        break;
    case 1:
        be_string_appendf(text, "%.*g", 1 + (int)generate_random_index(seed, 20), -value);
        break;
    case 3: /* halfway too, in 17 digits */
        be_string_appendf(text, "%llu.5", (1ULL << 52) + generate_random_index(seed, 1ULL << 52));
        break;
    case 2: /* exactly halfway between two doubles, or a last digit to either side */
        be_string_appendf(text, "%llu.%d", (1ULL << 52) + generate_random_index(seed, 1ULL << 52),
                          499 + (int)generate_random_index(seed, 3));
        break;
    default:
        be_string_appendf(text, "%.*f", (int)generate_random_index(seed, 26),
                          generate_random_index(seed, 50) ? value : 0);
    }
}

/* Scans 120,000 numbers, in arrays of `array_length`. */
static void expect_all_visited(const be_json_schema *schema, bool (*visit)(void *, const be_json_record *),
                               size_t array_length) {
    const size_t record_count = 120000 / array_length;
    be_string_buffer text = {};
    uint64_t seed = 1;
    for (size_t record = record_count; record--;) {
        for (size_t i = 0; i < array_length; i++) {
            be_string_append(&text, !i ? "{\"box\":[" : array_length > 4 && record % 2 ? ", " : ",");
            add_number(&text, &seed);
        }
        be_string_append(&text, record ? "]}," : "]}]");
    }
    be_string_append_repeated(&text, '\0', BE_PADDING);
    for (be_isa isa = 0; isa <= be_get_default_runtime().isa; isa++) {
        be_json_scan_state run = {
            .schema = schema, .visit = visit, .cursor = text.bytes, .limit = text.bytes + text.length};
        cr_expect_eq(BE_CHOOSE_KERNEL(be_json_scan, isa)(&run), BE_JSON_CLOSED, "%.120s", run.cursor);
        cr_expect_eq(run.count, record_count);
    }
    be_string_free(&text);
}

Test(json_record, numbers_of_every_length_equal_strtod) {
    expect_all_visited(&(be_json_schema){{{"box", 4}}}, compare_with_strtod, 4);
}

constexpr unsigned LIST_LENGTH = 15;

static bool compare_pairs_with_strtod(void *, const be_json_record *record) {
    char *cursor = strchr(record->start, '[');
    bool is_equal = record->list_count == LIST_LENGTH;
    for (size_t i = 0; i < LIST_LENGTH; i++)
        is_equal &= strtod(cursor + 1, &cursor) == record->list[i] || i % 3 == 2;
    return is_equal;
}

Test(json_record, number_lists_equal_strtod) {
    expect_all_visited(&(be_json_schema){{{"box", BE_JSON_NUMBER_LIST + LIST_LENGTH}}},
                       compare_pairs_with_strtod, LIST_LENGTH);
}
