#include "detect/boundary.h"
#include "detect/class_agreement.h"

/* Each argument is {predicted class, ground-truth class, match count}. */
#define PAIRS(...) fill_pairs(&(be_class_pairs){.findable_count = 2000}, (be_class_pair[]){__VA_ARGS__, {}})

static const be_class_map identity = {.targets = (uint32_t[]){0, 1, 2, 3}, .class_count = 4};
static const be_class_map shifted = {.targets = (uint32_t[]){1, 2, 3, BE_NONE}, .class_count = 4};

static be_class_pairs *fill_pairs(be_class_pairs *pairs, const be_class_pair *items) {
    for (; items->match_count; items++)
        be_add_class_pair(pairs, *items);
    return pairs;
}

static be_map_comparison compare_with_shifted(const be_class_pairs *pairs) {
    return be_compare_maps(pairs, &identity, &shifted);
}

static be_map_agreement measure_identity(const be_class_pairs *pairs) {
    return be_measure_agreement(pairs, &identity);
}

Test(class_agreement, comparison) {
    EXPECT_BOUNDARY(3, 2, compare_with_shifted(PAIRS({0, 0, n})).is_favored);
    EXPECT_BOUNDARY(100, 99, compare_with_shifted(PAIRS({0, 0, n}, {0, 1, 10})).is_favored);
    EXPECT_BOUNDARY(300, 299, compare_with_shifted(PAIRS({0, 0, n}, {0, 3, 1200 - n})).is_favored);
    EXPECT_BOUNDARY(1, 0, compare_with_shifted(PAIRS({0, 0, 9}, {1, 1, n})).is_supported);
    EXPECT_BOUNDARY(
        2, 1, compare_with_shifted(&(be_class_pairs){{{3, 3, n}}, 1, n, .findable_count = n}).is_supported);
    EXPECT_BOUNDARY(5, 4, compare_with_shifted(PAIRS({0, 0, n})).overturns_any);
    EXPECT_BOUNDARY(601, 600, compare_with_shifted(PAIRS({0, 0, n}, {0, 3, 1200 - n})).overturns_any);
}

Test(class_agreement, agreement) {
    EXPECT_BOUNDARY(801, 800, measure_identity(PAIRS({0, 0, n}, {0, 3, 1200 - n})).is_confirmed);
    EXPECT_BOUNDARY(900, 899, measure_identity(PAIRS({0, 1, n}, {0, 0, 1200 - n})).mismapped_count);
    EXPECT_BOUNDARY(2, 1, measure_identity(PAIRS({0, 1, n})).mismapped_count);
    EXPECT_BOUNDARY(21, 20, measure_identity(PAIRS({0, 1, n}, {0, 0, 10})).contradiction);
    EXPECT_BOUNDARY(2, 1, measure_identity(PAIRS({0, 1, 2}, {1, 0, n})).is_refuted);
}

Test(class_agreement, reordered_classes) {
    EXPECT_BOUNDARY(3, 2, measure_identity(PAIRS({0, 1, n}, {1, 0, 20})).reordered_count);
    EXPECT_BOUNDARY(6, 5, measure_identity(PAIRS({0, 1, n}, {1, 0, 6})).reordered_count);
    EXPECT_BOUNDARY(200, 199,
                    measure_identity(PAIRS({0, 1, n}, {1, 0, 100}, {2, 2, 1100 - n})).reordered_count);
}

Test(class_agreement, single_class_model) {
    EXPECT_BOUNDARY(3, 2, be_overlaps_multiple_classes(PAIRS({0, 0, 4}, {0, 1, n})));
    EXPECT_BOUNDARY(300, 299, be_overlaps_multiple_classes(PAIRS({0, 0, 1200 - n}, {0, 1, n})));
}

/* Each image has four matches, of two classes. Those of the last `renumbered_count` agree with the
 * alternative. */
static size_t count_renumbered_images(uint32_t image_count, uint32_t renumbered_count) {
    be_positioned_match matches[BE_OVERLAP_SAMPLE_SIZE];
    for (uint32_t i = 0; i < 4 * image_count; i++)
        matches[i] = (be_positioned_match){i % 2, i % 2 + (i / 4 >= image_count - renumbered_count), i / 4};
    return be_count_renumbered_images(matches, 4 * (size_t)image_count,
                                      &(be_class_map){.targets = (uint32_t[]){0, 1}},
                                      &(be_class_map){.targets = (uint32_t[]){1, 2}});
}

/* For the last 4 of n images, the bound is (n - 3) / C(n, 4): 0.96e-4 for 64 and 1.01e-4 for 63. */
Test(class_agreement, renumbered_range_exceeds_chance) {
    cr_expect_eq(count_renumbered_images(64, 4), 4);
    cr_expect_eq(count_renumbered_images(63, 4), 0);
    cr_expect_eq(count_renumbered_images(20, 20), 0);
}
