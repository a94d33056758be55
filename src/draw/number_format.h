/* Number formatting, for labels and for the many points of a curve, where printf is too slow. */
#ifndef BE_DRAW_NUMBER_FORMAT_H
#define BE_DRAW_NUMBER_FORMAT_H

#include "base/string_buffer.h"

/* Appends `separator` and one CSV field: six decimals, or six significant digits below 1e-4; empty for NaN.
 */
void be_string_append_csv_number(be_string_buffer *text, char separator, double value);

/* For a label: fixed decimals, a Unicode minus sign, no negative zero, and "n/a" for NaN. */
be_decimal be_format_fixed(double value, int decimals);

#endif
