/* Logarithms and powers of ten. Unlike those of libm, their results are the same on every platform. */
#ifndef BE_BASE_LOGARITHM_H
#define BE_BASE_LOGARITHM_H

/* The natural logarithm. Just below 1, its absolute error is small but not its relative error. */
double be_compute_log(double value);
/* The double nearest to 10 to the power of `exponent`, which is an integer or not finite. */
double be_compute_power_of_ten(double exponent);
/* floor(log10(value)) and ceil(log10(value)), exact at each result of be_compute_power_of_ten. */
double be_floor_log10(double value);
double be_ceil_log10(double value);

#endif
