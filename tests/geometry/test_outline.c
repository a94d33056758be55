#include <criterion/criterion.h>
#include <math.h>

#include "geometry/outline/mask_border.h"
#include "geometry/outline/simplify.h"
#include "support/test_utils.h"

/* `pixels` is in column-major order. */
static be_outline trace_pixels(const bool *pixels, be_mask_size size, be_outline_params params) {
    const uint32_t pixel_count = be_count_mask_pixels(size);
    be_runs runs = {.size = size, .transitions = be_alloc(pixel_count + 1, sizeof(uint32_t))};
    cr_assert(runs.transitions);
    for (uint32_t i = 0; i <= pixel_count; i++)
        if ((i < pixel_count && pixels[i]) != (i && pixels[i - 1]))
            runs.transitions[runs.count++] = i;
    be_outline outline = {};
    cr_assert(be_trace_mask_borders(&outline, &runs) && be_simplify_rings(&outline, params));
    be_runs_free(&runs);
    return outline;
}

/* By the even-odd rule. */
static bool contains_point(const be_outline *outline, double x, double y) {
    bool is_inside = false;
    for (const be_path *path = outline->paths; path < outline->paths + outline->path_count; path++)
        for (size_t i = 0; i < path->count; i++) {
            const be_point a = outline->vertices[path->first + i],
                           b = outline->vertices[path->first + (i + 1) % path->count];
            is_inside ^= (a.y > y) != (b.y > y) && x < a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
        }
    return is_inside;
}

Test(outline, unsimplified_rings_enclose_exactly_the_pixels_of_random_masks) {
    uint64_t state = 1;
    for (size_t trial = 0; trial < 500; trial++) {
        const be_mask_size size = {1 + (uint32_t)generate_random_index(&state, 12),
                                   1 + (uint32_t)generate_random_index(&state, 12)};
        const double density = 1.1 * generate_random_fraction(&state);
        bool pixels[12 * 12] = {};
        for (size_t i = 0; i < be_count_mask_pixels(size); i++)
            pixels[i] = generate_random_fraction(&state) < density;
        be_outline outline = trace_pixels(pixels, size, (be_outline_params){0, SIZE_MAX});
        size_t mismatch_count = 0;
        for (uint32_t x = 0; x < size.width; x++)
            for (uint32_t y = 0; y < size.height; y++)
                mismatch_count += contains_point(&outline, x + 0.5, y + 0.5) != pixels[x * size.height + y];
        cr_assert_eq(mismatch_count, 0, "trial %zu", trial);
        be_outline_free(&outline);
    }
}

Test(outline, a_simplified_annulus_keeps_its_hole_within_the_vertex_budget) {
    static bool pixels[200][200];
    for (int x = 0; x < 200; x++)
        for (int y = 0; y < 200; y++)
            pixels[x][y] = fabs(hypot(x + 0.5 - 100, y + 0.5 - 100) - 65) < 25;
    /* A chord of an n-gon is r * (1 - cos(pi / n)) from its circle: 6.9 pixels for r = 90 and n = 8. */
    const struct {
        be_outline_params params;
        double max_deviation;
    } cases[] = {{{1, SIZE_MAX}, 1.6}, {{1, 20}, 8}};
    for (size_t i = 0; i < BE_COUNT(cases); i++) {
        be_outline outline = trace_pixels((const bool *)pixels, (be_mask_size){200, 200}, cases[i].params);
        cr_assert_eq(outline.path_count, 2);
        cr_assert_leq(outline.vertex_count, BE_MIN(cases[i].params.max_vertex_count, 70));
        size_t mismatch_count = 0;
        for (int x = 0; x < 200; x++)
            for (int y = 0; y < 200; y++)
                if (fabs(fabs(hypot(x + 0.5 - 100, y + 0.5 - 100) - 65) - 25) > cases[i].max_deviation)
                    mismatch_count += contains_point(&outline, x + 0.5, y + 0.5) != pixels[x][y];
        cr_assert_eq(mismatch_count, 0);
        be_outline_free(&outline);
    }
}

Test(outline, isolated_pixels_are_removed_before_a_large_ring) {
    static bool pixels[100][100];
    for (int x = 0; x < 100; x++)
        for (int y = 0; y < 100; y++)
            pixels[x][y] = x < 40 || (x % 2 && y % 2);
    be_outline outline =
        trace_pixels((const bool *)pixels, (be_mask_size){100, 100}, (be_outline_params){0, 50});
    cr_assert(outline.path_count == 1 && contains_point(&outline, 20, 50));
    be_outline_free(&outline);
}
