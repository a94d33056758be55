#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "base/directory.h"
#include "support/test_utils.h"

TestSuite(directory, .init = enter_test_directory, .fini = remove_test_directory);

/* The names end before, at and after the end of an eight-byte sort key. */
Test(directory, listing_has_the_order_of_strcmp) {
    static const char *const endings[] = {"", "-", "0", "z", "\xc3\xa9"};
    constexpr int MAX_PREFIX_LENGTH = 18;
    for (int length = 1; length <= MAX_PREFIX_LENGTH; length++)
        for (size_t i = 0; i < BE_COUNT(endings); i++) {
            char name[32];
            snprintf(name, sizeof name, "%.*s%s", length, "aaaaaaaaaaaaaaaaaa", endings[i]);
            write_text_file(name, "");
        }
    be_listing listing = {};
    boxeval_error error;
    cr_assert(be_list_directory(&listing, ".", true, &error), "%s", error.message);
    cr_assert_eq(listing.count, MAX_PREFIX_LENGTH * BE_COUNT(endings));
    for (size_t i = 1; i < listing.count; i++)
        cr_expect_lt(strcmp(listing.paths[i - 1], listing.paths[i]), 0, "%s", listing.paths[i]);
    be_listing_free(&listing);
}
