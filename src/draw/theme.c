#include "draw/theme.h"

#include <math.h>

#include "draw/settings.h"

be_pen be_get_series_pen(const be_canvas *canvas, size_t index, double points) {
    /* Six of Okabe and Ito's colors for color-blind readers, and a darker wine red. */
    static const be_color colors[] = {BE_BLUE,     0xe69f00, 0x009e73,   BE_VERMILION,
                                      BE_SKY_BLUE, 0xcc79a7, BE_WINE_RED};
    static const struct {
        double dash, gap; /* in line widths */
    } patterns[] = {{0, 0}, {3.5, 2.8}, {0.1, 2.2}};
    const size_t pattern = index / BE_COUNT(colors) % BE_COUNT(patterns);
    const double width = points * canvas->point;
    return (be_pen){.color = colors[index % BE_COUNT(colors)],
                    .width = width,
                    .dash = patterns[pattern].dash * width,
                    .gap = patterns[pattern].gap * width};
}

be_pen be_get_guide_pen(const be_canvas *canvas) {
    const double point = canvas->point;
    return (be_pen){.color = BE_SECONDARY_COLOR, .width = 0.8 * point, .dash = 3 * point, .gap = 3.2 * point};
}

void be_draw_marker(be_canvas *canvas, be_point position, double radius, be_color color) {
    be_canvas_draw_circle(canvas, position, 1.25 * radius, BE_WHITE);
    be_canvas_draw_circle(canvas, position, radius, color);
    be_canvas_draw_circle(canvas, position, 0.55 * radius, BE_WHITE);
}

be_color be_get_heat_color(const be_canvas *canvas, double fraction) {
    static const be_color ramps[][5] = {{0xe4eff9, 0xb0d2ea, 0x66aad6, 0x1f6fb2, 0x0a2f66},
                                        {0x1c2b40, 0x1f4670, 0x2a6cab, 0x69b1e6, 0xd3ebfc}};
    const be_color *stops = ramps[canvas->style->is_dark];
    const size_t last = BE_COUNT(ramps[0]) - 1;
    const double position = fmin(fmax(fraction, 0), 1) * (double)last;
    const size_t lower_stop = BE_MIN((size_t)position, last - 1);
    be_color color = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const double channel = be_lerp(stops[lower_stop] >> shift & 0xff,
                                       stops[lower_stop + 1] >> shift & 0xff, position - (double)lower_stop);
        color |= (be_color)lround(channel) << shift;
    }
    return color;
}
