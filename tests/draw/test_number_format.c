#include <criterion/criterion.h>
#include <math.h>

#include "draw/number_format.h"
#include "support/test_utils.h"

Test(digits, fields_are_short_and_keep_small_values) {
    const double values[] = {0, -0.0, 1, 0.5, 2.0 / 3, 0.9999996, -0.025, 100, NAN, 1.5e-7, 12345678901};
    be_string_buffer text = {};
    for (size_t i = 0; i < BE_COUNT(values); i++)
        be_string_append_csv_number(&text, ',', values[i]);
    cr_assert_str_eq(text.bytes, ",0,0,1,0.5,0.666667,1,-0.025,100,,1.5e-07,12345678901");
    be_string_free(&text);
}

Test(digits, rounding_agrees_with_printf) {
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        const double value = (generate_random_fraction(&seed) - 0.5) * pow(10, i % 5);
        char expected[64];
        be_string_buffer text = {};
        be_format(expected, sizeof expected, "%.*f", i % 7, value);
        be_string_append_rounded(&text, value, i % 7);
        if (strtod(text.bytes, NULL) != strtod(expected, NULL))
            cr_assert_fail("%s, not %s", text.bytes, expected);
        be_string_free(&text);
    }
}

Test(digits, labels_handle_sign_nan_and_large_values) {
    cr_assert(!strcmp(be_format_fixed(-0.25, 3).text, "−0.250"));
    cr_assert(!strcmp(be_format_fixed(-0.0004, 3).text, "0.000"));
    cr_assert(!strcmp(be_format_fixed(NAN, 3).text, "n/a"));
    cr_assert(!strcmp(be_format_fixed(1e300, 3).text, "1e+300"));
}
