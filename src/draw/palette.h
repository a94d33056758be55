/* Charts name the colors of the light theme, which the canvas converts for the dark one. */
#ifndef BE_DRAW_PALETTE_H
#define BE_DRAW_PALETTE_H

#include <stdint.h>

typedef uint32_t be_color; /* 0xRRGGBB */

enum {
    BE_WHITE = 0xffffff,
    BE_TEXT_COLOR = 0x1b1f27,
    BE_SECONDARY_COLOR = 0x5a6270, /* secondary text, and the axes */
    BE_GRAY = 0x9aa1ac,            /* secondary data */
    BE_GRID_COLOR = 0xe2e5e9,
    BE_EMPTY_CELL_COLOR = 0xf4f5f6,
    BE_MINOR_GRID_COLOR = 0xf1f3f5,
    BE_LIGHT_GRAY = 0xc3c8d0,
    BE_PALE_GRAY = 0xd5dae1,
    BE_BLUE = 0x0072b2,
    BE_MID_BLUE = 0x3d8fc6, /* for areas that dark lines cross */
    BE_SKY_BLUE = 0x56b4e9,
    BE_VERMILION = 0xd55e00,
    BE_WINE_RED = 0x882255,
};

/* A color that is not listed suits both themes. */
static inline be_color be_get_dark_theme_color(be_color color) {
    static const be_color pairs[][2] = {
        {BE_WHITE, 0x14171c},      {BE_TEXT_COLOR, 0xf0f2f5},       {BE_SECONDARY_COLOR, 0xa8b0bd},
        {BE_GRAY, 0x7b8492},       {BE_GRID_COLOR, 0x323843},       {BE_EMPTY_CELL_COLOR, 0x1d2128},
        {BE_LIGHT_GRAY, 0x596170}, {BE_MINOR_GRID_COLOR, 0x21262e}, {BE_PALE_GRAY, 0x49505c},
        {BE_BLUE, 0x2f8fe0},       {BE_SKY_BLUE, 0x8fd6ff},         {BE_WINE_RED, 0x9a7bea}};
    for (unsigned i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (pairs[i][0] == color)
            return pairs[i][1];
    return color;
}

#endif
