#include <criterion/criterion.h>
#include <string.h>

#include "base/decimal.h"
#include "base/memory.h"
#include "base/string_buffer.h"
#include "base/text.h"

constexpr int MAX_LENGTH = 4;
constexpr int TEXT_COUNT = 6 * 6 * 6 * 6;

/* Each base-6 digit of `number` is a character, or the terminator. */
static void make_text(char text[static MAX_LENGTH + 1], int number) {
    for (int i = 0; i < MAX_LENGTH; i++, number /= 6)
        text[i] = ".019a"[number % 6];
    text[MAX_LENGTH] = '\0';
}

static int get_sign(int value) {
    return (value > 0) - (value < 0);
}

Test(text, version_order_is_that_of_strverscmp) {
    char a[MAX_LENGTH + 1], b[MAX_LENGTH + 1];
    for (int pair = 0; pair < TEXT_COUNT * TEXT_COUNT; pair++) {
        make_text(a, pair / TEXT_COUNT);
        make_text(b, pair % TEXT_COUNT);
        if (get_sign(be_compare_versions(a, b)) != get_sign(strverscmp(a, b)))
            cr_assert_fail("\"%s\" and \"%s\"", a, b);
    }
}

Test(text, split_keeps_empty_fields) {
    char text[] = ",a,", *remainder = text;
    cr_assert_str_eq(be_split_field(&remainder, ','), "");
    cr_assert_str_eq(be_split_field(&remainder, ','), "a");
    cr_assert_str_eq(be_split_field(&remainder, ','), "");
    cr_assert_null(be_split_field(&remainder, ','));
}

Test(text, substring_search_spans_nul_bytes_and_stops_at_the_length) {
    const char bytes[] = "a\0abc";
    cr_assert_eq(be_find_substring(bytes, 5, "bc"), bytes + 3);
    cr_assert_null(be_find_substring(bytes, 4, "bc"));
}

Test(text, fixed_notation_equals_printf) {
    static const double special[] = {0,      -0.0,   1e-9, -1e-9,       1e-4, 0.0005,
                                     0.0625, 0.9995, 2.5,  999999999.9, 1e20};
    for (size_t i = 0; i < 4000; i++)
        for (int decimals = 0; decimals <= 6; decimals++) {
            const double value =
                i < BE_COUNT(special) ? special[i] : ((double)i - 1000) / (i % 2 ? 2000 : 64);
            be_decimal actual, expected;
            *be_write_fixed(actual.text, value, decimals) = '\0';
            be_format(expected.text, sizeof expected.text, "%.*f", decimals, value);
            cr_assert_str_eq(actual.text, expected.text);
        }
}
