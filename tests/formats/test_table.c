#include <criterion/criterion.h>

#include "formats/tables/table.h"
#include "support/test_utils.h"

TestSuite(table, .init = enter_test_directory, .fini = remove_test_directory);

static const char *const names[] = {"image|file_name", "score", NULL};

/* Each row as "LINE:text=number ", from the first two columns unless the header names them. */
static char *read_pairs(const char *content) {
    boxeval_error error;
    be_source source;
    cr_assert(be_source_open(&source, write_text_file("t.csv", content), &error));
    be_table table;
    be_string_buffer output = {};
    bool ok = be_table_open(&table, &source, names, &error);
    const bool has_names = be_table_find_column(&table, names[0]) != BE_NO_COLUMN;
    const size_t image = has_names ? be_table_find_column(&table, names[0]) : 0;
    const size_t score = has_names ? be_table_find_column(&table, names[1]) : 1;
    while (ok && be_table_next(&table, &error)) {
        double value;
        ok = be_table_parse_number(&table, score, &value, &error);
        if (ok)
            be_string_appendf(&output, "%zu:%s=%g ", table.rows.line, be_table_get_cell(&table, image).text,
                              value);
    }
    be_string_append(&output, ok && !table.failed ? "" : error.message);
    be_string_append(&output, "$");
    be_table_close(&table);
    be_source_close(&source);
    return be_string_release(&output, &error);
}

static void expect_rows(const char *content, const char *expected_prefix) {
    char *actual = read_pairs(content);
    cr_expect(strncmp(actual, expected_prefix, strlen(expected_prefix)) == 0,
              "%.200s\nactual: %.200s\nexpected: %.200s", content, actual, expected_prefix);
    free(actual);
}

Test(table, dialects) {
    expect_rows("image,score\na,0.5\nb c,2", "2:a=0.5 3:b c=2 $");
    expect_rows("\xef\xbb\xbfScore;File Name\r\n0,5;a\r\n\r\n;\r\n2;b,c\r\n", "2:a=0.5 5:b,c=2 $");
    expect_rows("image\tscore\ra b\t.5\r", "2:a b=0.5 $");
    expect_rows("image   score\n  a \t 0,5\n\"b c\"  2\n", "2:a=0.5 3:b c=2 $");
    expect_rows("\"image\",\"score\"\n\"a \"\"x\"\"\ny\",\"0,5\"\nb , 95%\n", "2:a \"x\"\ny=0.5 4:b=0.95 $");
    expect_rows("image,score,,\na,1,,\nimage,score\nb,2\n", "2:a=1 4:b=2 $");
    expect_rows("", "$");
    expect_rows("image,score\n", "$");
}

Test(table, titles_and_headers) {
    expect_rows("My image score\nsaved today, by me\n\nimage,score\na,1\n", "5:a=1 $");
    expect_rows("sep=;\nScore;\nimage;score\na;1\n", "4:a=1 $");
    expect_rows("a,1\nb,2\n", "1:a=1 2:b=2 $");
    expect_rows("a 1\nb 2\n", "1:a=1 2:b=2 $");
    expect_rows("a b,1\nc d,2\n", "1:a b=1 2:c d=2 $");
    expect_rows("a;1,5\nb;2,5\n", "1:a=1.5 2:b=2.5 $");
    expect_rows("Some title\nwho,what\na,1\nb,2\n", "3:a=1 4:b=2 $");
}

Test(table, thousands_separators) {
    expect_rows("a;1,234\nb;0,5\nc;1.234\nd;1.234,5\n", "1:a=1.234 2:b=0.5 3:c=1234 4:d=1234.5 $");
    expect_rows("a;1,234\nb;0.5\nc;1.234\nd;1 234\n", "1:a=1234 2:b=0.5 3:c=1.234 4:d=1234 $");
    expect_rows("a;1,234\nb;2\n", "t.csv:1: column 2: the comma in \"1,234\" may be");
}

Test(table, errors_include_the_line_number) {
    expect_rows("image,score\na,1\nb,0,5\nc,1\n", "2:a=1 t.csv:3: 3 values where the table has 2");
    expect_rows("image,score\na,1\nb\nc,1\n", "2:a=1 t.csv:3: 1 value where");
    expect_rows("image,score\na,nan\n", "t.csv:2: column \"score\": \"nan\" is not");
    expect_rows("image,score\na,1e999\n", "t.csv:2: column \"score\": \"1e999\" is not");
    expect_rows("image,score\na,1\n\"b,2\nc,3\n", "2:a=1 t.csv:3: a quote is never closed");
}

Test(table, rows_span_chunk_boundaries) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        uint64_t state = seed;
        be_string_buffer content = {}, expected = {};
        be_string_append(&content, "image,score\r\n");
        for (size_t row = 0, line = 2; row < 20000; row++) {
            const bool is_multiline = generate_random_index(&state, 4) == 0;
            const size_t value = generate_random_index(&state, 1000);
            be_string_appendf(&content, is_multiline ? "\"%zu\r\n,\",%zu\r\n" : "%zu,%zu\r\n", row, value);
            be_string_appendf(&expected, is_multiline ? "%zu:%zu\n,=%zu " : "%zu:%zu=%zu ", line, row, value);
            line += 1 + is_multiline;
        }
        be_string_append(&expected, "$");
        expect_rows(content.bytes, expected.bytes);
        be_string_free(&content);
        be_string_free(&expected);
    }
}
