#include <criterion/criterion.h>

#include "support/results.h"
#include "support/test_utils.h"

TestSuite(keypoint_table, .init = enter_test_directory, .fini = remove_test_directory);

/* With an area of 10,000 and a sigma of 0.05, errors of 4 and 8 pixels have similarities of 0.92 and 0.73. */
Test(keypoint_table, is_offered_when_keypoints_are_a_further_type) {
    const char *ground_truth = write_text_file(
        "gt.json",
        "{\"images\": [{\"id\": 1}], \"categories\": [{\"id\": 1, \"name\": \"a\"}], \"annotations\": "
        "[{\"id\": 1, \"image_id\": 1, \"category_id\": 1, \"bbox\": [0, 0, 100, 100], \"area\": 10000, "
        "\"keypoints\": [10, 10, 2, 50, 50, 2]}]}");
    const char *predictions =
        write_text_file("pred.json", "[{\"image_id\": 1, \"category_id\": 1, \"bbox\": [0, 0, 100, 100], "
                                     "\"score\": 0.9, \"keypoints\": [14, 10, 1, 58, 50, 1]}]");
    boxeval_error error;
    boxeval_options *options = boxeval_options_new(&error);
    cr_assert(options && boxeval_options_set(options, "sigmas", "0.05,0.05", &error));
    boxeval_data *data = boxeval_load(ground_truth, &predictions, 1, options, &error);
    boxeval_evaluation *evaluation = data ? boxeval_evaluate(data, options, &error) : NULL;
    boxeval_diagnosis *diagnosis = evaluation ? boxeval_diagnose(evaluation, &error) : NULL;
    cr_assert(diagnosis, "%s", error.message);
    char *text = format_table(boxeval_diagnosis_get_table(diagnosis, "keypoint_errors", &error), &error);
    cr_assert(text, "%s", error.message);
    cr_expect_str_eq(text, "name,labeled,pck,mean_error,good,jitter,inversion,swap,miss,unmatched_objects\n"
                           "all,2,0.5,6,1,1,0,0,0,0\n"
                           "0,1,1,4,1,0,0,0,0,0\n"
                           "1,1,0,8,0,1,0,0,0,0\n");
    boxeval_text_free(text);
    boxeval_diagnosis_free(diagnosis);
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(data);
    boxeval_options_free(options);
}
