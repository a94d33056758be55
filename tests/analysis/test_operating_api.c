/* What the command does not use of thresholds.h and classify.h. */
#include <boxeval/boxeval.h>
#include <criterion/criterion.h>
#include <math.h>

#include "support/test_utils.h"

TestSuite(operating_api, .init = enter_test_directory, .fini = remove_test_directory);

Test(operating_api, thresholds_give_their_metrics_by_name) {
    const char *truth =
        write_text_file("gt.csv", "image,class,xmin,ymin,xmax,ymax\na,cat,0,0,10,10\nb,dog,0,0,10,10\n");
    const char *predictions =
        write_text_file("pred.csv", "image,class,xmin,ymin,xmax,ymax,score\n"
                                    "a,cat,0,0,10,10,0.9\nb,cat,50,50,60,60,0.6\nb,dog,0,0,10,10,0.4\n");
    boxeval_error error;
    boxeval_data *data = boxeval_load(truth, &predictions, 1, NULL, &error);
    cr_assert(data, "%s", error.message);
    boxeval_evaluation *evaluation = boxeval_evaluate(data, NULL, &error);
    boxeval_thresholds *thresholds = boxeval_find_thresholds(evaluation, NULL, NULL, &error);
    cr_assert(thresholds);
    cr_assert_eq(boxeval_thresholds_metric(thresholds, "confidence"), 0.4);
    cr_assert_eq(boxeval_thresholds_metric(thresholds, "fppi"), 0.5);
    cr_assert_eq(boxeval_thresholds_class_metric(thresholds, 0, "confidence"), 0.9);
    cr_assert_eq(boxeval_thresholds_class_metric(thresholds, 0, "image_fpr"), 0);
    cr_assert(isnan(boxeval_thresholds_metric(thresholds, "luck")));
    boxeval_thresholds_free(thresholds);
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(data);
}

Test(operating_api, a_classification_gives_its_metrics_by_name) {
    boxeval_error error;
    boxeval_classification *result =
        boxeval_classify(&(boxeval_classify_request){.counts = "5,5,20,980"}, NULL, &error);
    cr_assert(result);
    cr_assert_eq(boxeval_classification_metric(result, "fpr"), 0.02);
    cr_assert(isnan(boxeval_classification_metric(result, "roc_auc")));
    cr_assert(isnan(boxeval_classification_metric(result, "luck")));
    boxeval_classification_free(result);
}
