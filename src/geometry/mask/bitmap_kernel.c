#include "geometry/mask/bitmap_kernel.h"

#include "base/simd.h"

constexpr uint32_t WORD_PIXELS = 64;               /* one bit each */
constexpr uint32_t BLOCK_PIXELS = 4 * WORD_PIXELS; /* skipped together if all are background */
constexpr size_t PREFETCH_DISTANCE = 4096;         /* the processor's prefetcher stops at a page's end */

BE_INLINE bool is_background_block(const char *pixels) {
    be_bytes any = {};
#pragma GCC unroll 16
    for (size_t i = 0; i < BLOCK_PIXELS; i += BE_VECTOR_BYTES)
        any |= be_load_bytes(pixels + i);
    return be_pack_byte_mask(any == 0) == be_mask_low_bits(BE_VECTOR_BYTES);
}

BE_INLINE uint64_t mark_foreground(const char *pixels) {
    uint64_t background = 0;
    for (size_t i = 0; i < WORD_PIXELS; i += BE_VECTOR_BYTES)
        background |= be_pack_byte_mask(be_load_bytes(pixels + i) == 0) << i;
    return ~background;
}

void BE_KERNEL(be_scan_pixels)(be_runs *runs, const uint8_t *pixels, ptrdiff_t stride, uint32_t first_index,
                               uint32_t length) {
    uint32_t *transitions = runs->transitions, offset = 0;
    size_t count = runs->count;
    for (; stride == 1 && length - offset >= BLOCK_PIXELS; offset += BLOCK_PIXELS) {
        const char *block = (const char *)pixels + offset;
        for (size_t i = 0; i < BLOCK_PIXELS; i += WORD_PIXELS)
            __builtin_prefetch(block + PREFETCH_DISTANCE + i);
        if (count % 2 == 0 && is_background_block(block))
            continue;
        uint64_t previous = count % 2;
        for (uint32_t i = 0; i < BLOCK_PIXELS; i += WORD_PIXELS) {
            const uint64_t foreground = mark_foreground(block + i);
            BE_FOR_EACH_BIT (bit, foreground ^ (foreground << 1 | previous))
                transitions[count++] = first_index + offset + i + (uint32_t)bit;
            previous = foreground >> (WORD_PIXELS - 1);
        }
    }
    for (; offset < length; offset++)
        if ((pixels[offset * stride] != 0) != count % 2)
            transitions[count++] = first_index + offset;
    runs->count = count;
}
