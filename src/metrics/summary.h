/* The overall metrics of an evaluation: its protocol's list, and those of the operating point. */
#ifndef BE_METRICS_SUMMARY_H
#define BE_METRICS_SUMMARY_H

#include "metrics/evaluation.h"

/* Fills in the metrics and each class's AP, given the precision and recall arrays and the operating point.
 * False if allocation fails. */
bool be_compute_metrics(be_evaluation *evaluation);

/* The objects of a class that count for `metric`. With NULL, all that are counted. */
uint32_t be_count_metric_objects(const be_evaluation *evaluation, const be_summary_metric *metric,
                                 uint32_t class_index);

/* One class's term in the mean that is `metric`. NaN if the class is excluded from it. */
double be_get_mean_term(const be_evaluation *evaluation, const be_summary_metric *metric,
                        uint32_t class_index);

#endif
