#include <criterion/criterion.h>

#include "base/memory.h"
#include "formats/json/values.h"

static void expect_texts(const char *const cases[][2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        be_json_text text;
        be_json_to_text((be_json_value){cases[i][0], strlen(cases[i][0])}, &text);
        cr_expect_str_eq(text.bytes, cases[i][1], "%s gave %s", cases[i][0], text.bytes);
    }
}

Test(json_values, integers_are_written_as_decimal_digits) {
    const char *const cases[][2] = {{"1", "1"},
                                    {"1.0", "1"},
                                    {"1e0", "1"},
                                    {"100", "100"},
                                    {"0.1e1", "1"},
                                    {"1200e-2", "12"},
                                    {"1.5E+3", "1500"},
                                    {"-7.00", "-7"},
                                    {"-0.0", "0"},
                                    {"0e999999999999", "0"},
                                    {"18446744073709551617", "18446744073709551617"},
                                    {"9007199254740993.0", "9007199254740993"},
                                    {"1e+22", "10000000000000000000000"},
                                    {"1.5", "1.5"},
                                    {"1e-999999999999", "1e-999999999999"}};
    expect_texts(cases, BE_COUNT(cases));
}

Test(json_values, strings_are_unquoted_and_unescaped) {
    const char *const cases[][2] = {{"\"007\"", "007"},
                                    {"\"1.0\"", "1.0"},
                                    {"\"\"", ""},
                                    {"\"a\\\\b\\/c\\\"\\t\"", "a\\b/c\"\t"},
                                    {"\"\\u00E9\\u732b\"", "é猫"},
                                    {"\"\\ud83d\\ude00!\"", "😀!"},
                                    {"true", "true"}};
    expect_texts(cases, BE_COUNT(cases));
}

Test(json_values, overlong_text_is_truncated_one_byte_past_the_limit) {
    be_json_text text;
    be_json_to_text((be_json_value){"1e999999999", 11}, &text);
    cr_expect_eq(text.length, BE_MAX_NAME_BYTES + 1);
}
