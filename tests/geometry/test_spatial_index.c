#include <criterion/criterion.h>

#include "geometry/box_overlap.h"
#include "geometry/spatial_index.h"

static double generate_coordinate(uint64_t *state, unsigned step_count) {
    return (double)(be_mix_bits(++*state) % step_count);
}

/* Coordinates are on a coarse grid, so that overlaps often equal `min_overlap` exactly. */
static be_box generate_box(uint64_t *state, double origin) {
    return (be_box){origin + generate_coordinate(state, 300) / 10,
                    origin + generate_coordinate(state, 300) / 10, (1 + generate_coordinate(state, 40)) / 10,
                    (1 + generate_coordinate(state, 40)) / 10};
}

static bool contains_row(const be_spatial_index *spatial_index, size_t result_count, uint32_t row) {
    while (result_count && spatial_index->result_rows[result_count - 1] != row)
        result_count--;
    return result_count;
}

/* Returns the count of pairs with at least `min_overlap`. */
static size_t compare_with_brute_force(size_t count, double origin, be_overlap_rule rule,
                                       double min_overlap) {
    uint64_t state = count;
    boxeval_error error;
    be_instances objects = {.is_ground_truth = true};
    for (size_t i = 0; i < count; i++)
        cr_assert(be_instances_add(&objects, 0, (uint32_t)i % 2, generate_box(&state, origin), 1, 0, &error));
    be_spatial_index spatial_index = {};
    cr_assert(be_spatial_index_fill(&spatial_index, &objects, (be_span){0, (uint32_t)count},
                                    be_get_pixel_offset(rule)));
    size_t pair_count = 0, missed_count = 0, candidate_count = 0;
    for (size_t query = 0; query < 100; query++) {
        const be_box box = generate_box(&state, origin),
                     bounds = be_add_pixel_offset(&box, be_get_pixel_offset(rule));
        const uint32_t query_class = query % 2 ? BE_ANY_CLASS : 1;
        const size_t result_count =
            be_spatial_index_search(&spatial_index, &bounds, query_class, min_overlap);
        candidate_count += result_count;
        for (uint32_t row = 0; row < count; row++)
            if ((query_class == BE_ANY_CLASS || row % 2) &&
                be_compute_overlap(rule, &box, &objects.box[row], row % 5 == 0) >= min_overlap) {
                pair_count++;
                missed_count += !contains_row(&spatial_index, result_count, row);
            }
    }
    cr_expect_eq(missed_count, 0, "%zu objects, rule %d, min_overlap %g", count, rule, min_overlap);
    cr_expect(origin > 0 || candidate_count <= 10 * count, "the search returns more than 10%% of all pairs");
    be_spatial_index_free(&spatial_index);
    be_instances_free(&objects);
    return pair_count;
}

Test(spatial_index, returns_every_object_that_brute_force_finds) {
    const size_t counts[] = {0, 1, 7, 64, 65, 256, 257, 4500};
    size_t pair_count = 0;
    for (size_t i = 0; i < BE_COUNT(counts); i++)
        for (be_overlap_rule rule = BE_OVERLAP_PLAIN; rule <= BE_OVERLAP_FLOAT32; rule++) {
            pair_count += compare_with_brute_force(counts[i], 0, rule, 0.5);
            pair_count += compare_with_brute_force(counts[i], 0, rule, 0.1);
            pair_count += compare_with_brute_force(counts[i], 1e6, rule, 0.5);
        }
    cr_expect_gt(pair_count, 1000);
}
