#include "base/logarithm.h"

#include <math.h>

#include "base/exponential.h"
#include "base/format.h"
#include "base/number.h"
#include "base/os.h"

constexpr int SERIES_TERM_COUNT = 16; /* the series reaches double precision */
constexpr int MAX_EXACT_EXPONENT = 22;
constexpr double LN_10 = 2.302585092994046;

/* From the series of atanh. Exactly 0 for 1. */
double be_compute_log(double value) {
    if (!(value > 0 && value < INFINITY))
        return value == 0 ? -INFINITY : value < 0 ? NAN : value;
    int exponent;
    const double mantissa = 2 * frexp(value, &exponent), ratio = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (int term = SERIES_TERM_COUNT; term--;)
        sum = 1.0 / (2 * term + 1) + sum * (ratio * ratio);
    return (exponent - 1) * BE_LN_2 + 2 * ratio * sum;
}

double be_compute_power_of_ten(double exponent) {
    if (fabs(exponent) <= MAX_EXACT_EXPONENT)
        return exponent < 0 ? 1 / be_powers_of_ten[(int)-exponent] : be_powers_of_ten[(int)exponent];
    if (!isfinite(exponent))
        return exponent < 0 ? 0 : exponent;
    char text[16];
    be_format(text, sizeof text, "1e%.0f", fmin(fmax(exponent, -999), 999));
    return be_os_parse_double(text);
}

static double round_log10(double value) {
    return round(be_compute_log(value) / LN_10);
}

double be_floor_log10(double value) {
    const double nearest = round_log10(value);
    return nearest - (be_compute_power_of_ten(nearest) > value);
}

double be_ceil_log10(double value) {
    const double nearest = round_log10(value);
    return nearest + (be_compute_power_of_ten(nearest) < value);
}
