#ifndef BE_TESTS_DETECT_BOUNDARY_H
#define BE_TESTS_DETECT_BOUNDARY_H

#include <criterion/criterion.h>

/* Tests both sides of a threshold: the condition, an expression in `n`, is true for `true_value` and false
 * for `false_value`. */
#define EXPECT_BOUNDARY(true_value, false_value, ...)                                                        \
    for (int is_expected = 0; is_expected < 2; is_expected++) {                                              \
        const typeof(true_value) n = is_expected ? (true_value) : (false_value);                             \
        cr_expect((bool)(__VA_ARGS__) == is_expected, "n = %g: %s", (double)n, #__VA_ARGS__);                \
    }

#endif
