#include "analysis/compare/student_t.h"

#include <math.h>

#include "base/arctangent.h"
#include "base/memory.h"

/* Bounds the length of the series. The 95% critical value there is within 0.3% of its limit. */
#define MAX_DEGREES_OF_FREEDOM 500
#define MAX_T 1e9 /* keeps the square finite */
#define BISECTION_COUNT 80

/* The finite series in the cosine of atan(t / sqrt(degrees of freedom)). */
double be_compute_t_p_value(double t, size_t degrees_of_freedom) {
    const size_t degrees = BE_MIN(degrees_of_freedom, MAX_DEGREES_OF_FREEDOM), parity = degrees % 2;
    const double tangent = fmin(fabs(t), MAX_T) / sqrt((double)degrees);
    const double cosine = 1 / sqrt(1 + tangent * tangent);
    double sum = 0, term = tangent * cosine * (parity ? cosine : 1);
    for (size_t power = parity; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return fmax(0, 1 - (parity ? (be_compute_arctangent(tangent) + sum) * M_2_PI : sum));
}

double be_compute_t_critical_value(double p_value, size_t degrees_of_freedom) {
    double low = 0, high = MAX_T;
    for (int i = 0; i < BISECTION_COUNT; i++) {
        const double middle = (low + high) / 2;
        *(be_compute_t_p_value(middle, degrees_of_freedom) > p_value ? &low : &high) = middle;
    }
    return high;
}
