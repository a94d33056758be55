/* An arctangent whose result, unlike that of libm, is the same on every platform. */
#ifndef BE_BASE_ARCTANGENT_H
#define BE_BASE_ARCTANGENT_H

#include <math.h>

static inline double be_compute_arctangent(double tangent) {
    constexpr int halving_count = 30; /* then the angle equals its tangent in double precision */
    for (int i = 0; i < halving_count; i++)
        tangent /= 1 + sqrt(1 + tangent * tangent);
    return ldexp(tangent, halving_count);
}

#endif
