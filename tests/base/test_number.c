#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

#include "base/decimal.h"
#include "base/intern.h"
#include "base/number.h"
#include "base/string_buffer.h"
#include "support/test_utils.h"

Test(number, short_decimals_are_written_as_printf_does) {
    const double edge_values[] = {0,   -0.0,     1, -1, 1e-4, 9.9e-5, 1e-6, 0.5, 100, 999999999.999999,
                                  1e9, 0.1234567};
    for (int64_t i = 0; i < 20000; i++) {
        const double generated = (double)(i * i * 7919 % 1000000007 - 500000000) / pow(10, (double)(i % 12));
        const double value =
            (size_t)i < sizeof edge_values / sizeof *edge_values ? edge_values[i] : generated;
        char expected[32];
        be_format(expected, sizeof expected, "%.15g", value);
        if (strcmp(be_format_double(value).text, expected) != 0)
            cr_assert_fail("%s is written as %s", expected, be_format_double(value).text);
    }
}

Test(number, integers_and_rounded_decimals_are_written_as_printf_does) {
    for (uint64_t i = 0; i < 4000; i++) {
        const int64_t integer = i ? (int64_t)be_mix_bits(i) >> i % 64 : INT64_MIN;
        char text[BE_DECIMAL_CAPACITY], expected[40];
        *be_write_integer(text, integer) = '\0';
        be_format(expected, sizeof expected, "%lld", (long long)integer);
        cr_assert_str_eq(text, expected);

        const int decimals = (int)(i % 16);
        const double value = (double)(integer % 900'000'000) / pow(10, decimals);
        size_t length = be_format(expected, sizeof expected, "%.*f", decimals, value);
        while (decimals && expected[length - 1] == '0')
            length--;
        expected[length - (expected[length - 1] == '.')] = '\0';
        *be_write_rounded(text, value, decimals) = '\0';
        cr_assert_str_eq(text, expected);
    }
}

Test(number, long_decimals_are_the_shortest_of_printf_that_round_trip) {
    for (uint64_t i = 1; i < 60000; i++) {
        const double fraction = (double)(be_mix_bits(i) >> 11) * 0x1p-53;
        const double scaled = i % 5 ? fraction * pow(10, (double)(i % 16) - 5)
                                    : nextafter(pow(10, (double)(i % 16) - 5), fraction * 4);
        const double value = i % 3 ? scaled : -(double)(float)scaled;
        char expected[32];
        int digits = 15;
        do
            be_format(expected, sizeof expected, "%.*g", digits++, value);
        while (strtod(expected, NULL) != value);
        if (strcmp(be_format_double(value).text, expected) != 0)
            cr_assert_fail("%s is written as %s", expected, be_format_double(value).text);
    }
}

static void expect_same_as_strtod(const char *text) {
    double value, expected = strtod(text, NULL);
    if (!be_parse_double(text, strlen(text), &value) || value != expected ||
        signbit(value) != signbit(expected))
        cr_assert_fail("%s", text);
}

Test(number, edge_cases_equal_strtod) {
    const char *cases[] = {"0",
                           "-0",
                           "-0.0",
                           ".88",
                           "1.",
                           "+2",
                           "5e-05",
                           "1E3",
                           "1234.567",
                           "12345.678",
                           ".1234567",
                           "1234567.",
                           "9007199254740993",
                           "9007199254740992.5",
                           "4.9e-324",
                           "1e-400",
                           "1.7976931348623157e308",
                           "0.0010000000474974513",
                           "4503599627370497.5",
                           "0.000000000000000000000000000001",
                           "18446744073709551616",
                           "1.5e1",
                           "1234.567e2",
                           "1.00000000000000011102230246251565404236316680908203126"};
    for (size_t i = 0; i < BE_COUNT(cases); i++)
        expect_same_as_strtod(cases[i]);
}

Test(number, random_decimals_equal_strtod) {
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        char text[64];
        const double value =
            generate_random_fraction(&seed) * pow(10, (int)generate_random_index(&seed, 16) - 9);
        snprintf(text, sizeof text, "%.*f", (int)generate_random_index(&seed, 22), value);
        expect_same_as_strtod(text);
        snprintf(text, sizeof text, "%.*g", 15 + i % 5, i % 2 ? (double)(float)value : -value);
        expect_same_as_strtod(text);
    }
}

Test(number, other_text_is_rejected) {
    const char *cases[] = {"", ".", "-", "1e", "1.2.3", "1,5", "nan", "inf", "1e999", "0x10", "1 2", "e5"};
    double value;
    for (size_t i = 0; i < BE_COUNT(cases); i++)
        cr_expect_not(be_parse_double(cases[i], strlen(cases[i]), &value), "%s", cases[i]);
}

Test(number, formatted_doubles_round_trip) {
    cr_expect(strcmp(be_format_double(0.1).text, "0.1") == 0);
    cr_expect(strcmp(be_format_double(0.1 + 0.2).text, "0.30000000000000004") == 0);
    uint64_t seed = 2;
    for (int i = 0; i < 5000; i++) {
        const double value = generate_random_fraction(&seed);
        cr_assert_eq(strtod(be_format_double(value).text, NULL), value);
    }
}

Test(number, a_decimal_of_15_digits_is_formatted_as_written) {
    uint64_t state = 1;
    for (int i = 0; i < 100000; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        char expected[32];
        snprintf(expected, sizeof expected, "%.15g", (double)(state >> 11) * 0x1p-53 * pow(10, i % 16 - 5));
        cr_assert(strcmp(be_format_double(strtod(expected, NULL)).text, expected) == 0, "%s", expected);
    }
}
