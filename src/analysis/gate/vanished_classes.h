/* A class has vanished if the baseline found several of its objects and the candidate finds none. Such a drop
 * is not noise, however rare the class is (docs/check.md). */
#ifndef BE_ANALYSIS_GATE_VANISHED_CLASSES_H
#define BE_ANALYSIS_GATE_VANISHED_CLASSES_H

#include "analysis/gate/metric_values.h"

/* The true positives that the baseline needs. One or two objects can be lost by chance. */
#define BE_VANISHED_MIN_TP 3

bool be_has_class_vanished(const be_baseline *baseline, const be_baseline_class *saved,
                           const be_evaluation *candidate, uint32_t class_index);

#endif
