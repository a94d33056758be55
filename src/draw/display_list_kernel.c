/* Each pixel gets the same operations at any vector width, so every instruction set draws the same image. */
#include "draw/display_list.h"

#include "base/simd.h"

typedef uint16_t channel_vector __attribute__((vector_size(BE_VECTOR_BYTES)));

BE_INLINE be_floats take_max(be_floats a, be_floats b) {
#if defined(__AVX2__)
    return _mm256_max_ps(a, b);
#elif defined(__SSE2__)
    return _mm_max_ps(a, b);
#else
    return (be_floats)(((be_ints)a & (a > b)) | ((be_ints)b & ~(a > b)));
#endif
}

BE_INLINE be_floats limit_to_one(be_floats values) {
    const be_floats ones = (be_floats){} + 1;
#if defined(__AVX2__)
    return _mm256_min_ps(values, ones);
#elif defined(__SSE2__)
    return _mm_min_ps(values, ones);
#else
    return -take_max(-values, -ones);
#endif
}

BE_INLINE be_ints widen_bytes(const uint8_t *bytes) {
#ifdef __AVX2__
    return (be_ints)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes));
#else
    return (be_ints){bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

/* `alpha` is from 0 to 256. Red and blue are blended in one multiplication. */
BE_INLINE void blend_pixels(be_color *pixels, be_color color, be_ints alpha) {
    const channel_vector weight = (channel_vector)(alpha | alpha << 16),
                         target = (channel_vector)be_load_bytes((const char *)pixels),
                         source = (channel_vector)((be_ints){} + (int32_t)color);
    const channel_vector red_blue = (source & 0xff) * weight + (target & 0xff) * (256 - weight) + 0x80,
                         green = (source >> 8) * weight + (target >> 8) * (256 - weight) + 0x80;
    const channel_vector blended = red_blue >> 8 | (green & 0xff00);
    memcpy(pixels, &blended, sizeof blended);
}

static void fill_rect(const be_strip *strip, const be_command *command, int top, int bottom) {
    const int left = command->rect.left, right = command->rect.right;
    const be_color color = command->color;
    for (int y = top; y < bottom; y++) {
        be_color *row = strip->pixels + (ptrdiff_t)(y - strip->top) * strip->pitch;
        for (int x = left; x < right; x++)
            row[x] = color;
    }
}

static void paint_glyph(const be_strip *strip, const be_command *command, int top, int bottom) {
    const be_glyph_mask *mask = command->glyph.mask;
    const int left = command->glyph.left, right = BE_MIN(left + mask->width, strip->width);
    for (int y = top; y < bottom; y++) {
        be_color *row = strip->pixels + (ptrdiff_t)(y - strip->top) * strip->pitch;
        const uint8_t *mask_row = mask->coverage + (ptrdiff_t)(y - command->top) * mask->pitch;
        for (int x = BE_MAX(left, 0); x < right; x += BE_VECTOR_FLOATS) {
            const be_ints coverage = widen_bytes(mask_row + (x - left));
            blend_pixels(row + x, command->color, coverage + (coverage >> 7));
        }
    }
}

/* A pixel's coverage falls from 1 to 0 as its distance d from a segment passes the radius r. Near there,
 * (r*r - d*d) / 2r is close to r - d, and needs no square root. Returns the new `covered_count`. */
static size_t cover_segments(const be_strip *target, const be_segment *segments, const be_command *command,
                             size_t covered_count) {
    static const float pixel_centers[] = {0.5F, 1.5F, 2.5F, 3.5F, 4.5F, 5.5F, 6.5F, 7.5F};
    const be_strip strip = *target;
    const float margin = command->cover.max_distance, center_coverage = 0.5F + command->cover.radius / 2,
                falloff = 0.5F / command->cover.radius;
    for (size_t i = command->cover.first, end = i + command->cover.count; i < end; i++) {
        const float x = segments[i].x, y = segments[i].y, dx = segments[i].dx, dy = segments[i].dy;
        const float end_x = x + dx, end_y = y + dy;
        const int top = be_get_next_pixel(BE_MIN(y, end_y) - margin, strip.top, strip.bottom),
                  bottom = be_get_next_pixel(BE_MAX(y, end_y) + margin, strip.top, strip.bottom);
        if (top == bottom)
            continue;
        const int left = be_get_next_pixel(BE_MIN(x, end_x) - margin, 0, strip.width),
                  right = be_get_next_pixel(BE_MAX(x, end_x) + margin, 0, strip.width);
        const float inverse_length_squared = 1 / (dx * dx + dy * dy + 1e-12F);
        const float projection_x = dx * inverse_length_squared, projection_y = dy * inverse_length_squared;
        for (int column = left & -BE_VECTOR_FLOATS; column < right; column += BE_VECTOR_FLOATS) {
            const be_floats pixel_x = be_load_floats(pixel_centers) + (float)column - x;
            be_floats center_y = (be_floats){} + ((float)top + 0.5F);
            uint32_t offset = (uint32_t)((top - strip.top) * strip.pitch + column);
            for (int row = top; row < bottom; row++, center_y += 1, offset += (uint32_t)strip.pitch) {
                const be_floats pixel_y = center_y - y;
                const be_floats projection =
                    limit_to_one(take_max(pixel_x * projection_x + pixel_y * projection_y, (be_floats){}));
                const be_floats offset_x = pixel_x - projection * dx, offset_y = pixel_y - projection * dy;
                const be_floats old_coverage = be_load_floats(strip.coverage + offset);
                const be_floats coverage = take_max(
                    center_coverage - (offset_x * offset_x + offset_y * offset_y) * falloff, old_coverage);
                memcpy(strip.coverage + offset, &coverage, sizeof coverage);
                strip.covered[covered_count] = offset;
                const bool was_empty = !be_pack_int_mask(old_coverage > 0),
                           is_empty = !be_pack_int_mask(coverage > 0);
                covered_count += was_empty != is_empty;
            }
        }
    }
    return covered_count;
}

static void paint_covered(const be_strip *target, size_t covered_count, be_color color, float opacity) {
    const be_strip strip = *target;
    for (size_t i = 0; i < covered_count; i++) {
        const uint32_t offset = strip.covered[i];
        const be_floats alpha = limit_to_one(be_load_floats(strip.coverage + offset)) * (256 * opacity);
        memset(strip.coverage + offset, 0, sizeof alpha);
        blend_pixels(strip.pixels + offset, color, __builtin_convertvector(alpha, be_ints));
    }
}

void BE_KERNEL(be_rasterize_strip)(const be_display_list *list, const be_strip *strip) {
    size_t covered_count = 0;
    for (size_t i = 0; i < list->command_count; i++) {
        const be_command *command = &list->commands[i];
        const int top = BE_MAX(command->top, strip->top), bottom = BE_MIN(command->bottom, strip->bottom);
        if (top >= bottom)
            continue;
        switch (command->kind) {
        case BE_COMMAND_RECT:
            fill_rect(strip, command, top, bottom);
            break;
        case BE_COMMAND_GLYPH:
            paint_glyph(strip, command, top, bottom);
            break;
        case BE_COMMAND_COVER:
            covered_count = cover_segments(strip, list->segments, command, covered_count);
            break;
        case BE_COMMAND_PAINT:
            paint_covered(strip, covered_count, command->color, command->opacity);
            covered_count = 0;
            break;
        }
    }
}
