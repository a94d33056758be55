#include <criterion/criterion.h>

#include "geometry/mask/erosion.h"
#include "geometry/mask/row_major.h"
#include "support/test_utils.h"

constexpr int MAX_SIDE = 72;

typedef struct test_bitmap {
    int height, width;
    uint8_t pixels[MAX_SIDE][MAX_SIDE];
} test_bitmap;

static int generate_integer(uint64_t *seed, int bound) {
    return (int)generate_random_index(seed, (size_t)bound);
}

/* Large rectangles of foreground, which may reach the image's border, with small holes. */
static test_bitmap generate_bitmap(uint64_t *seed) {
    test_bitmap bitmap = {1 + generate_integer(seed, MAX_SIDE), 1 + generate_integer(seed, MAX_SIDE), {}};
    for (int count = generate_integer(seed, 16); count > 0; count--) {
        const bool is_hole = generate_integer(seed, 3);
        const int x = generate_integer(seed, bitmap.width), y = generate_integer(seed, bitmap.height);
        const int x_radius = generate_integer(seed, is_hole ? 6 : 50),
                  y_radius = generate_integer(seed, is_hole ? 2 : 50);
        for (int row = BE_MAX(y - y_radius, 0); row <= BE_MIN(y + y_radius, bitmap.height - 1); row++)
            for (int column = BE_MAX(x - x_radius, 0); column <= BE_MIN(x + x_radius, bitmap.width - 1);
                 column++)
                bitmap.pixels[row][column] = is_hole ? 0 : (uint8_t)count;
    }
    return bitmap;
}

static bool is_interior(const test_bitmap *bitmap, int x, int y, int radius) {
    if (x < radius || y < radius || x + radius >= bitmap->width || y + radius >= bitmap->height)
        return false;
    for (int row = y - radius; row <= y + radius; row++)
        for (int column = x - radius; column <= x + radius; column++)
            if (!bitmap->pixels[row][column])
                return false;
    return true;
}

/* Returns the pixel count. */
static uint32_t assert_runs_equal(const be_runs *runs, const test_bitmap *bitmap) {
    size_t count = 0;
    uint32_t area = 0;
    bool is_equal = true;
    for (int index = 0; index <= bitmap->height * bitmap->width; index++) {
        const int x = index / bitmap->height;
        const bool is_foreground = x < bitmap->width && bitmap->pixels[index % bitmap->height][x];
        area += is_foreground;
        if (is_foreground != count % 2) {
            is_equal &= count < runs->count && runs->transitions[count] == (uint32_t)index;
            count++;
        }
    }
    cr_assert(is_equal && count == runs->count);
    return area;
}

Test(erosion, boundary_equals_that_of_a_bitmap) {
    be_runs mask = {}, boundary = {}, scratch = {};
    be_erosion_buffers buffers = {};
    boxeval_error error;
    size_t eroded_count = 0;
    for (uint64_t seed = 1, iteration = 0; iteration < 1500; iteration++) {
        const test_bitmap bitmap = generate_bitmap(&seed);
        const int radius = 1 + generate_integer(&seed, 5);
        const be_mask_bitmap view = {
            (const uint8_t *)bitmap.pixels, {(uint32_t)bitmap.height, (uint32_t)bitmap.width}, MAX_SIDE, 1};
        cr_assert(be_encode_bitmap(&mask, &view, &scratch, &error));
        assert_runs_equal(&mask, &bitmap);
        test_bitmap expected = bitmap;
        for (int y = 0; y < bitmap.height; y++)
            for (int x = 0; x < bitmap.width; x++)
                expected.pixels[y][x] = bitmap.pixels[y][x] && !is_interior(&bitmap, x, y, radius);
        const be_mask_extent extent = be_compute_mask_extent(&mask);
        uint32_t area;
        cr_assert(be_compute_boundary(&boundary, &area, &mask, &extent, (uint32_t)radius, &buffers));
        cr_assert_eq(area, assert_runs_equal(&boundary, &expected));
        cr_assert(area == extent.area || be_may_have_interior(&extent, (uint32_t)radius));
        eroded_count += area < extent.area;
    }
    cr_assert_gt(eroded_count, 750);
    be_runs_free(&mask);
    be_runs_free(&boundary);
    be_runs_free(&scratch);
    be_erosion_buffers_free(&buffers);
}

Test(erosion, radius_rounds_half_to_even) {
    cr_assert_eq(be_compute_boundary_radius((be_mask_size){375, 500}), 12); /* a diagonal of 625 */
    cr_assert_eq(be_compute_boundary_radius((be_mask_size){225, 300}), 8);  /* 375 */
    cr_assert_eq(be_compute_boundary_radius((be_mask_size){3, 4}), 1);
}
