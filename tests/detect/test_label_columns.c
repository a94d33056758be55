#include <criterion/criterion.h>

#include "detect/unread_columns.h"
#include "formats/classifier/classification_data.h"

/* The number of cases in the table, or 0 if it is rejected. */
static size_t count_cases(const char *text, const char *score_column) {
    boxeval_error error;
    be_source source;
    be_classification_data data;
    cr_assert(be_source_open_memory(&source, "t.csv", text, strlen(text), &error));
    const size_t count = be_read_classification_data(
                             &data, &source, &(be_column_choice){.truth = "1", .score = score_column}, &error)
                             ? data.count
                             : 0;
    be_classification_data_free(&data);
    be_source_close(&source);
    return count;
}

Test(detect_label_columns, sample_size) {
    cr_expect_eq(be_choose_label_sample_rows(1), 4000);
    cr_expect_eq(be_choose_label_sample_rows(1000), 20);
}

Test(detect_label_columns, unnamed_scores_sum_to_one) {
    cr_expect_eq(count_cases("0,0.5,0.3,0.2199\n", NULL), 1);
    cr_expect_eq(count_cases("0,0.5,0.3,0.2201\n", NULL), 0);
}

Test(detect_label_columns, header_of_unknown_names) {
    cr_expect_eq(count_cases("u,v\ncat,cat\ndog,dog\ncat,dog\ncat,cat\n", NULL), 4);
    cr_expect_eq(count_cases("u,v\ncat,cat\ndog,dog\ncat,dog\n", NULL), 4);
}

Test(detect_label_columns, predicted_integers_may_be_scores) {
    cr_expect_eq(count_cases("0,0\n1,1\n1,7\n0,8\n", NULL), 4);
    cr_expect_eq(count_cases("0,0\n1,1\n1,7\n0,8\n0,9\n", NULL), 0);
}

/* A last column of `distinct_count` integers, followed by one that repeats. */
static bool is_id_column_accepted(size_t distinct_count) {
    be_string_buffer text = {};
    for (size_t i = 0; i <= distinct_count; i++)
        be_string_appendf(&text, "%zu,0.%zu,%zu\n", i % 2, 1 + i % 9, 10 + 2 * (i % distinct_count));
    const bool ok = count_cases(text.bytes, "2");
    be_string_free(&text);
    return ok;
}

Test(detect_label_columns, distinct_integers_are_ids) {
    cr_expect(is_id_column_accepted(100));
    cr_expect_not(is_id_column_accepted(99));
    cr_expect(be_is_id_column(20, 20, 2, true));
    cr_expect_not(be_is_id_column(19, 19, 2, true));
}
