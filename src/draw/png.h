#ifndef BE_DRAW_PNG_H
#define BE_DRAW_PNG_H

#include <stdint.h>

#include "base/string_buffer.h"

/* Appends `pixels`, 8-bit RGB, encoded as PNG. */
void be_string_append_png(be_string_buffer *file, const uint8_t *pixels, int width, int height);

#endif
