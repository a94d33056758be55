#include "draw/number_format.h"

#include <math.h>

#include "base/decimal.h"
#include "base/logarithm.h"
#include "base/string_reserve.h"

#define EXPONENT_THRESHOLD 1e9 /* from this magnitude, an exponent is easier to read */

void be_string_append_csv_number(be_string_buffer *text, char separator, double value) {
    char *cursor = be_string_reserve(text, 1 + BE_DECIMAL_CAPACITY);
    if (!cursor)
        return;
    *cursor++ = separator;
    if (value != 0 && fabs(value) < 1e-4)
        cursor += be_format(cursor, BE_DECIMAL_CAPACITY, "%.6g", value);
    else if (!isnan(value))
        cursor = be_write_rounded(cursor, value, 6);
    be_string_commit(text, cursor);
}

be_decimal be_format_fixed(double value, int decimals) {
    be_decimal label = {"n/a"};
    const char *sign = value * be_compute_power_of_ten(decimals) < -0.5 ? "−" : "";
    if (fabs(value) >= EXPONENT_THRESHOLD || decimals > 15)
        be_format(label.text, sizeof label.text, "%s%.4g", sign, fabs(value));
    else if (!isnan(value))
        be_format(label.text, sizeof label.text, "%s%.*f", sign, decimals, fabs(value));
    return label;
}
