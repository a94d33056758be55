#include <criterion/criterion.h>

#include "detect/splits.h"

static void expect_choice(const char *requested, size_t index, size_t match_count,
                          be_name_evidence evidence) {
    static const char *const names[] = {"val2017", "Valid", "validation", "test_dev", "train"};
    be_split_choice choice = {};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        be_compare_split_name(&choice, names[i], i, requested);
    cr_expect(choice.index == index && choice.match_count == match_count && choice.evidence == evidence,
              "requested %s", requested ? requested : "NULL");
}

Test(detect_splits, strongest_evidence_selects_the_name) {
    expect_choice("validation", 2, 1, BE_NAME_EXACT);
    expect_choice(NULL, 1, 2, BE_NAME_SYNONYM);
    expect_choice("TRAIN", 4, 1, BE_NAME_SYNONYM);
    expect_choice("test", 3, 1, BE_NAME_CONTAINS);
    expect_choice("night", 0, 0, BE_NAME_UNRELATED);
}
