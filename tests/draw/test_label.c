#include <criterion/criterion.h>

#include "draw/label.h"

static be_canvas canvas;

static void open_canvas(void) {
    boxeval_error error;
    cr_assert(be_canvas_open(&canvas, &(boxeval_plot_options){BOXEVAL_PLOT_SVG, 200, 200, 11, NULL}, &error));
}

static void close_canvas(void) {
    be_string_buffer file = {};
    boxeval_error error;
    (void)be_canvas_finish(&canvas, &file, &error);
    be_string_free(&file);
}

TestSuite(label, .init = open_canvas, .fini = close_canvas);

/* In DejaVu Sans, A and V are each 1401 units of 2048 wide, and the pair is kerned by -131. */
Test(label, pairs_are_kerned) {
    cr_assert_float_eq(be_label_measure_width(&canvas, "AV") * 2048, 2 * 1401 - 131, 1e-9);
}

Test(label, accents_are_composed) {
    cr_assert_str_eq(be_label_fit(&canvas, "e\xcc\x81", &(be_font_style){.size = 1}), "é");
}

Test(label, long_text_keeps_both_ends_within_its_width) {
    const char *name = "велосипед with a very long name, variant B";
    for (int ems = 5; ems < 20; ems++) {
        const char *fitted =
            be_label_fit(&canvas, name, &(be_font_style){.size = 10, .max_width = 10.0 * ems});
        cr_assert_leq(be_label_measure_width(&canvas, fitted), ems);
        cr_assert_gt(be_label_measure_width(&canvas, fitted), ems - 1);
        cr_assert(strstr(fitted, "ве") == fitted && strstr(fitted, "…") && strstr(fitted, " B"), "%s",
                  fitted);
    }
}

/* A digit is 0.636 ems wide, and a space half of that. */
Test(label, lines_break_between_words_if_possible) {
    const char *lines[3];
    cr_assert_eq(be_label_wrap(&canvas, "1111 2222_3333", 4, lines, 3), 3);
    cr_assert(!strcmp(lines[0], "1111") && !strcmp(lines[1], "2222_") && !strcmp(lines[2], "3333"));
    cr_assert_eq(be_label_wrap(&canvas, "12345678901234", 4, lines, 2), 2);
    cr_assert(!strcmp(lines[0], "123456") && !strcmp(lines[1], "78901234"));
    cr_assert_eq(be_label_wrap(&canvas, "12", 0.1, lines, 3), 3);
    cr_assert_str_eq(lines[2], "12");
}
