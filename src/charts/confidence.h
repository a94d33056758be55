/* A confidence threshold in a caption. */
#ifndef BE_CHARTS_CONFIDENCE_H
#define BE_CHARTS_CONFIDENCE_H

#include <string.h>

#include "base/string_buffer.h"

#define BE_MAX_CAPTION_CONFIDENCE_LENGTH 16

/* Keeps every digit of a threshold such as 0.9999992, which would round to 1. A grid point such as 303/999,
 * whose decimal form does not terminate, gets four digits. */
static inline be_decimal be_format_caption_confidence(double confidence) {
    be_decimal decimal = be_format_double(confidence);
    if (strlen(decimal.text) > BE_MAX_CAPTION_CONFIDENCE_LENGTH)
        be_format(decimal.text, sizeof decimal.text, "%.4g", confidence);
    return decimal;
}

#endif
