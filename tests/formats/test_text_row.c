#include <criterion/criterion.h>

#include "formats/text/row.h"
#include "support/test_utils.h"

Test(text_row, numbers_match_strtod) {
    uint64_t state = 1;
    be_text_row row = {};
    for (int i = 0; i < 20000; i++) {
        char line[64 + BE_PADDING] = {}, *rest = line;
        const double scale = i % 3 == 0 ? 1 : i % 3 == 1 ? 1e-4 : 20;
        be_format(line, 64, "7 %.*g\n", 1 + (int)generate_random_index(&state, 17),
                  generate_random_fraction(&state) * scale);
        const double expected = strtod(line + 2, NULL);
        boxeval_error error;
        cr_assert(be_parse_text_row(&row, &rest, &error) && !*rest, "%s", line);
        cr_assert(row.class_number == 7 && row.count == 1 && row.numbers[0] == expected, "%s", line);
    }
    be_text_row_free(&row);
}
