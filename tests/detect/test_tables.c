#include <criterion/criterion.h>

#include "detect/box_columns.h"
#include "formats/tables/table.h"

typedef struct table_summary {
    bool has_header;
    char decimal_mark;
} table_summary;

static table_summary open_table(const char *row, size_t row_count, const char *ending) {
    be_string_buffer text = {};
    for (size_t i = 0; i < row_count; i++)
        be_string_append(&text, row);
    be_string_append(&text, ending);
    boxeval_error error;
    be_source source;
    be_table table;
    cr_assert(be_source_open_memory(&source, "t.csv", text.bytes, text.length, &error));
    cr_assert(be_table_open(&table, &source, be_box_column_names, &error));
    const table_summary summary = {table.header, table.decimal_mark};
    be_table_close(&table);
    be_source_close(&source);
    be_string_free(&text);
    return summary;
}

Test(detect_tables, sample_size) {
    cr_expect_eq(open_table("a;1\n", 119, "a;0,5\n").decimal_mark, ',');
    cr_expect_eq(open_table("a;1\n", 120, "a;0,5\n").decimal_mark, 0);
    cr_expect(open_table("a;b\n", 50, "image;score\n").has_header);
    cr_expect_not(open_table("a;b\n", 51, "image;score\n").has_header);
}

Test(detect_tables, three_names_identify_a_box_table) {
    const char *const names[] = {"image", "score", "weather", "xmin"};
    cr_expect(be_is_box_header((be_header){names, 4, "t.txt"}));
    cr_expect_not(be_is_box_header((be_header){names, 3, "t.txt"}));
}

Test(detect_tables, box_size_tolerance) {
    cr_expect(be_is_box_size(1000, 0, 950.1));
    cr_expect_not(be_is_box_size(1000, 0, 949.9));
    cr_expect(be_is_box_size(3, 1, 3), "inclusive pixel coordinates");
}
