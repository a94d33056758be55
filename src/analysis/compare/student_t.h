/* Student's t distribution, from arithmetic and sqrt alone: the same bits on every processor. */
#ifndef BE_ANALYSIS_COMPARE_STUDENT_T_H
#define BE_ANALYSIS_COMPARE_STUDENT_T_H

#include <stddef.h>

/* P(|T| >= |t|). `degrees_of_freedom` is 1 or more. */
double be_compute_t_p_value(double t, size_t degrees_of_freedom);

/* The inverse of be_compute_t_p_value, for a `p_value` of at least 0.001. */
double be_compute_t_critical_value(double p_value, size_t degrees_of_freedom);

#endif
