/* The cosine and sine of an angle, with the same bits on every platform. */
#ifndef BE_MODEL_DIRECTION_H
#define BE_MODEL_DIRECTION_H

#include <float.h>
#include <math.h>

#include "base/bytes.h"

constexpr double BE_HALF_PI = 1.5707963267948966;

/* Also the `encoding` of the record of a rotated box; a be_quad has BE_ANGLE_NONE. */
typedef enum be_angle_unit : uint8_t {
    BE_ANGLE_NONE,
    BE_ANGLE_DEGREES,
    BE_ANGLE_RADIANS,
} be_angle_unit;

typedef struct be_direction {
    double cosine, sine;
} be_direction;

/* c[0] + c[1] x + ... + c[7] x^7, in independent groups of terms (Estrin's scheme). */
BE_INLINE double be_evaluate_polynomial(const double c[static 8], double x) {
    const double square = x * x;
    return ((c[0] + c[1] * x) + square * (c[2] + c[3] * x)) +
           square * square * ((c[4] + c[5] * x) + square * (c[6] + c[7] * x));
}

/* Taylor series, which reach double precision for |radians| <= pi / 4. libm's bits vary by platform. */
BE_INLINE be_direction be_compute_reduced_direction(double radians) {
    static const double cosine[] = {-1. / 2,       1. / 24,        -1. / 720,         1. / 40320,
                                    -1. / 3628800, 1. / 479001600, -1. / 87178291200, 1. / 20922789888000};
    static const double sine[] = {-1. / 6,        1. / 120,        -1. / 5040,          1. / 362880,
                                  -1. / 39916800, 1. / 6227020800, -1. / 1307674368000, 1. / 355687428096000};
    const double square = radians * radians;
    return (be_direction){1 + square * be_evaluate_polynomial(cosine, square),
                          radians + radians * square * be_evaluate_polynomial(sine, square)};
}

/* An equivalent of the finite `angle`, within four turns. */
BE_INLINE double be_wrap_angle(double angle, be_angle_unit unit) {
    const double turn = unit == BE_ANGLE_DEGREES ? 360 : 4 * BE_HALF_PI;
    return BE_UNLIKELY(fabs(angle) > 4 * turn) ? fmod(angle, turn) : angle;
}

/* `angle` is from be_wrap_angle. This has no branch, so that loops vectorize. */
BE_INLINE be_direction be_compute_wrapped_direction(double angle, bool is_degrees) {
    const int quadrant = (int)(angle * (is_degrees ? 1. / 90 : 1 / BE_HALF_PI) + copysign(0.5, angle));
    const double remainder = angle - quadrant * (is_degrees ? 90 : BE_HALF_PI),
                 radians = remainder * (is_degrees ? BE_HALF_PI / 90 : 1);
    const be_direction reduced =
        be_compute_reduced_direction(fabs(remainder) <= 2 * DBL_EPSILON * fabs(angle) ? 0 : radians);
    const double cosine = quadrant & 1 ? -reduced.sine : reduced.cosine,
                 sine = quadrant & 1 ? reduced.cosine : reduced.sine, sign = 1 - (quadrant & 2);
    return (be_direction){sign * cosine, sign * sine};
}

#endif
