#include "boundary.h"
#include "detect/field_order.h"

#include <stdlib.h>
#include <string.h>

/* Bits of be_field_orders. */
enum : uint8_t {
    NO_CLASS = 1,
    CLASS_FIRST = 2,
    CLASS_LAST = 4,
    SCORE_THEN_CLASS = 8,
    CLASS_THEN_SCORE = 16
};

constexpr size_t MAX_FIELDS = 6;

static void add_rows(be_field_statistics *statistics, const char *text, size_t row_count) {
    be_field fields[MAX_FIELDS];
    size_t count = 0;
    for (char *end; *text; text = end + (*end == ' ')) {
        const double number = strtod(text, &end);
        fields[count++] = (be_field){text, (size_t)(end - text), number};
    }
    for (size_t i = 0; i < row_count; i++)
        be_add_field_row(statistics, fields, count);
}

static unsigned detect_orders(const char *text, double max_class, be_score_column score_column) {
    be_field_statistics statistics = {score_column, .max_class = max_class};
    add_rows(&statistics, text, 1);
    return be_get_field_orders(&statistics);
}

Test(detect_field_order, each_order) {
    cr_expect_eq(detect_orders("0.9 10 20 30 40", 3, BE_SCORE_AUTO), NO_CLASS);
    cr_expect_eq(detect_orders("2 0.9 10 20 30 40", 3, BE_SCORE_AUTO), CLASS_FIRST);
    cr_expect_eq(detect_orders("0.9 10 20 30 40 2", 3, BE_SCORE_AUTO), CLASS_LAST);
    cr_expect_eq(detect_orders("0.9 2 10 20 30 40", 3, BE_SCORE_AUTO), SCORE_THEN_CLASS);
    cr_expect_eq(detect_orders("10 20 30 40 2 0.9", 3, BE_SCORE_AUTO), CLASS_THEN_SCORE);
}

Test(detect_field_order, score_range) {
    cr_expect_eq(detect_orders("1 10 20 30 40", 3, BE_SCORE_AUTO), NO_CLASS);
    cr_expect_eq(detect_orders("1.01 10 20 30 40", 3, BE_SCORE_AUTO), 0);
    cr_expect_eq(detect_orders("0 10 20 30 40", 3, BE_SCORE_AUTO), NO_CLASS);
    cr_expect_eq(detect_orders("-0.01 10 20 30 40", 3, BE_SCORE_AUTO), 0);
    cr_expect_eq(detect_orders("1.01 10 20 30 40", 3, BE_SCORE_FIRST), NO_CLASS);
}

Test(detect_field_order, highest_class) {
    EXPECT_BOUNDARY(40, 39, detect_orders("0.9 2 10 20 30 40", n, BE_SCORE_AUTO) & CLASS_LAST);
}

static be_field_statistics make_statistics(size_t valid_count, size_t malformed_count) {
    be_field_statistics statistics = {.max_class = 3};
    add_rows(&statistics, "0.9 10 20 30 40", valid_count);
    add_rows(&statistics, "0.9 10 20", malformed_count);
    return statistics;
}

static bool has_order(be_field_statistics statistics) {
    return be_get_field_orders(&statistics);
}

static bool is_decided(be_field_statistics statistics) {
    return be_is_field_order_decided(&statistics);
}

Test(detect_field_order, malformed_rows) {
    EXPECT_BOUNDARY(9U, 11U, has_order(make_statistics(10, n)));
}

Test(detect_field_order, sample_size) {
    EXPECT_BOUNDARY(32U, 31U, is_decided(make_statistics(n, 0)));
    be_field_statistics ambiguous = {.max_class = 100};
    add_rows(&ambiguous, "0.9 2 10 20 30 40", 32);
    cr_expect_not(is_decided(ambiguous));
}

static bool are_class_numbers(double first, double second) {
    return be_are_scores_class_numbers(&(be_instances){.count = 2, .score = (double[]){first, second}});
}

Test(detect_field_order, scores_that_are_class_numbers) {
    EXPECT_BOUNDARY(1.0, 0.99, are_class_numbers(0, n));
    EXPECT_BOUNDARY(0.0, 1.0, are_class_numbers(1, n));
}
