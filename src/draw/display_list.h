/* The drawing commands of a PNG canvas. They are rasterized a strip of rows at a time, so that the pixels
 * stay in the cache: a whole image would cost more in page faults than in drawing. */
#ifndef BE_DRAW_DISPLAY_LIST_H
#define BE_DRAW_DISPLAY_LIST_H

#include "base/runtime.h"
#include "draw/font.h"

constexpr int BE_STRIP_HEIGHT = 32; /* 290 KB at the default width, which fits an L2 cache */
constexpr int BE_PIXEL_PADDING = 8; /* the pixels in the widest vector */

typedef struct be_segment {
    float x, y, dx, dy;
} be_segment;

typedef enum be_command_kind : uint8_t {
    BE_COMMAND_RECT,
    BE_COMMAND_GLYPH,
    /* A polyline's coverage accumulates and is painted once, so that no join is blended twice. */
    BE_COMMAND_COVER,
    BE_COMMAND_PAINT,
} be_command_kind;

typedef struct be_command {
    int top, bottom; /* the rows that it can change */
    be_command_kind kind;
    be_color color;
    union {
        struct {
            int left, right;
        } rect;
        struct {
            const be_glyph_mask *mask;
            int left;
        } glyph;
        struct {
            uint32_t first, count; /* of its segments */
            float radius, max_distance;
        } cover;
        float opacity; /* of BE_COMMAND_PAINT */
    };
} be_command;

typedef struct be_display_list {
    be_command *commands;
    size_t command_count, command_capacity;
    be_segment *segments;
    size_t segment_count, segment_capacity;
} be_display_list;

typedef struct be_strip {
    int top, bottom, width;
    int pitch;         /* a multiple of BE_PIXEL_PADDING, and at least that much more than `width` */
    be_color *pixels;  /* BE_STRIP_HEIGHT rows */
    float *coverage;   /* for each pixel; 0 between polylines */
    uint32_t *covered; /* scratch space: the offsets of the vectors whose coverage is not 0 */
} be_strip;

/* Draws the commands over the strip's pixels. */
typedef void be_strip_kernel(const be_display_list *list, const be_strip *strip);
BE_DECLARE_KERNEL(be_strip_kernel, be_rasterize_strip);

/* The first pixel whose center is past `position`, clamped from `low` to `high`. */
static inline int be_get_next_pixel(float position, int low, int high) {
    position = position > (float)low ? position : (float)low;
    return (int)((position < (float)high ? position : (float)high) + 0.5F);
}

#endif
