/* The terms of a mean over classes, which show what a resample's mean would be without bias. */
#ifndef BE_ANALYSIS_COMPARE_CLASS_TERMS_H
#define BE_ANALYSIS_COMPARE_CLASS_TERMS_H

#include <stddef.h>

typedef struct be_class_term {
    double value;
    double presence;     /* the probability that a resample has an object of the class */
    bool is_single_unit; /* one image or group has all its objects */
} be_class_term;

/* Of the classes that are in the mean. Empty for any other metric. */
typedef struct be_class_terms {
    be_class_term *items;
    size_t count;
} be_class_terms;

/* The effects of the rare classes that a resample omits. */
typedef struct be_class_omission {
    /* If a few classes dominate, the resamples have several modes, and their mean says little. */
    bool has_many_classes;
    /* How far the resamples lie from the observed mean because those classes differ from the others by
     * chance. */
    double offset;
    double single_unit_fraction; /* of the variance between classes; 0 unless `has_many_classes` */
} be_class_omission;

/* Of `terms`, minus those of `baseline` unless it is NULL. Both have the same count, which is not 0. */
be_class_omission be_compute_class_omission(be_class_terms terms, const be_class_terms *baseline);

#endif
