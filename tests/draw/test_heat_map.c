#include "draw/decode.h"
#include "draw/heat_map.h"

#define CLASS_COUNT 1200

TestSuite(heat_map, .fini = free_decoded_images);

static const char *const names[] = {"cat", "dog", "background"};
static const be_heat_cell cells[] = {{0, 0, 61}, {0, 1, 13}, {0, 2, 26}, {1, 1, 37}, {2, 1, 7}};

Test(heat_map, a_count_is_in_the_true_column_and_the_predicted_row) {
    const svg_image svg = svg_render(&be_heat_map_type, &(be_heat_map){names, 3, true, cells, 5, false});
    const svg_element *count = svg_find_text(svg, "13"), *cat_row = svg_find_text(svg, "cat"),
                      *cat_column = cat_row + 1;
    cr_assert_str_eq(cat_column->text, "cat");
    cr_assert_float_eq(svg_get_number(count, "x"), svg_get_number(cat_column, "x"), 3);
    cr_assert_float_eq(svg_get_number(count, "y"), svg_get_number(svg_find_text(svg, "dog"), "y"), 3);
    cr_assert_str_eq(svg_get_attribute(svg_find_text(svg, "61"), "fill"), "#ffffff");
    cr_assert_str_eq(svg_get_attribute(svg_find_text(svg, "61") - 1, "fill"), "#0a2f66");
}

Test(heat_map, cells_are_normalized_by_the_true_class) {
    const be_heat_map map = {names, 3, true, cells, 5, true};
    cr_assert(svg_find_text(svg_render(&be_heat_map_type, &map), "0.13"));
    cr_assert_str_eq(csv_render(&be_heat_map_type, &map),
                     "true,predicted,share\ncat,cat,0.61\ncat,dog,0.13\n"
                     "cat,background,0.26\ndog,dog,1\nbackground,dog,1\n");
}

Test(heat_map, of_many_classes_the_most_confused_are_shown) {
    static char texts[CLASS_COUNT][8];
    static const char *many_names[CLASS_COUNT + 1] = {[CLASS_COUNT] = "background"};
    static be_heat_cell counts[2 * CLASS_COUNT];
    for (uint32_t i = 0; i < CLASS_COUNT; i++) {
        be_format(texts[i], sizeof texts[i], "c%u", i);
        many_names[i] = texts[i];
        counts[2 * i] = (be_heat_cell){i, i, 5000 - i};
        counts[2 * i + 1] = (be_heat_cell){i, (i + 600) % CLASS_COUNT, i == 77 ? 2000 : i};
    }
    const svg_image svg = svg_render(&be_heat_map_type, &(be_heat_map){many_names, CLASS_COUNT + 1, true,
                                                                       counts, BE_COUNT(counts), false});
    cr_assert(svg_find_text(svg, "True (the 30 most confused of 1200 classes)") &&
              svg_find_text(svg, "background"));
    cr_assert(svg_find_text(svg, "c77") && svg_find_text(svg, "c677") && svg_find_text(svg, "c1199") &&
              svg_find_text(svg, "c599"));
    cr_assert(!svg_find_text(svg, "c0") && svg_find_text(svg, "2000"));
}
