/* The general table reader. */
#include "formats/tables/table.h"
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"image|file_name", "score", NULL};
    const be_source source = fuzz_make_source(data, size);
    be_table table;
    boxeval_error error;
    const bool ok = be_table_open(&table, &source, names, &error);
    for (size_t line = 0; ok && be_table_next(&table, &error); line = table.rows.line) {
        FUZZ_REQUIRE(table.rows.line > line);
        for (size_t i = 0; i <= BE_MIN(table.width, 8); i++) {
            double value;
            FUZZ_REQUIRE(strlen(be_table_get_cell(&table, i).text) == be_table_get_cell(&table, i).length);
            FUZZ_REQUIRE(!be_table_parse_number(&table, i, &value, &error) || isfinite(value));
        }
    }
    be_table_close(&table);
    return 0;
}
