#include "draw/png_stream.h"

#include "base/simd.h"

constexpr uint8_t UP_FILTER = 2;
constexpr uint64_t ADLER_MODULUS = 65521;

typedef uint8_t byte_vector __attribute__((vector_size(BE_VECTOR_BYTES)));

BE_INLINE be_ints filter_pixels(const be_color *row, const be_color *previous_row) {
    return (be_ints)((byte_vector)be_load_bytes((const char *)row) -
                     (byte_vector)be_load_bytes((const char *)previous_row));
}

/* Whether 64 pixels, and the one before them, equal those above. Most do. */
BE_INLINE bool is_block_unchanged(const be_color *pixels, const be_color *above) {
    be_ints changes = filter_pixels(pixels - 1, above - 1);
    for (size_t i = 0; i < 64; i += BE_VECTOR_FLOATS)
        changes |= filter_pixels(pixels + i, above + i);
    return be_pack_int_mask((changes & 0xffffff) == 0) == be_mask_low_bits(BE_VECTOR_FLOATS);
}

/* Lists the columns whose filtered pixel differs from the one to its left, then `width`. Returns the number
 * of runs. */
static size_t find_runs(uint32_t *run_starts, const be_color *row, const be_color *previous_row,
                        uint32_t width) {
    size_t run_count = 0;
    for (uint32_t first = 0; first < width; first += 64) {
        const uint32_t pixel_count = BE_MIN(width - first, 64);
        uint64_t repeats = 0;
        if (first && pixel_count == 64 && is_block_unchanged(row + first, previous_row + first))
            continue;
        for (uint32_t i = 0; i < pixel_count; i += BE_VECTOR_FLOATS) {
            const be_color *pixels = row + first + i, *above = previous_row + first + i;
            const be_ints changes = filter_pixels(pixels, above) ^ filter_pixels(pixels - 1, above - 1);
            repeats |= be_pack_int_mask((changes & 0xffffff) == 0) << i;
        }
        BE_FOR_EACH_BIT (bit, (~repeats & be_mask_low_bits(pixel_count)) | (first == 0))
            run_starts[run_count++] = first + (uint32_t)bit;
    }
    run_starts[run_count] = width;
    return run_count;
}

void BE_KERNEL(be_png_stream_add_row)(be_png_stream *stream, const be_color *row,
                                      const be_color *previous_row) {
    const uint32_t *run_starts = stream->run_starts;
    const size_t run_count = find_runs(stream->run_starts, row, previous_row, stream->width);
    const be_bit_code *literals = stream->literals, longest_match = stream->matches[BE_MAX_MATCH_PIXELS];
    be_bit_writer writer = stream->writer;
    be_write_bits(&writer, literals[UP_FILTER].bits, literals[UP_FILTER].length);
    uint64_t adler_low = stream->adler_low + UP_FILTER, adler_high = stream->adler_high + adler_low;
    for (size_t i = 0; i < run_count; i++) {
        const uint8_t *pixel = (const uint8_t *)(row + run_starts[i]),
                      *above = (const uint8_t *)(previous_row + run_starts[i]);
        const uint64_t red = (uint8_t)(pixel[2] - above[2]), green = (uint8_t)(pixel[1] - above[1]),
                       blue = (uint8_t)(pixel[0] - above[0]), length = run_starts[i + 1] - run_starts[i];
        /* Adler-32 over the run's 3 * length bytes, in closed form. */
        const uint64_t run_sum = length * (red + green + blue);
        adler_high += length * (3 * adler_low + red - blue) + run_sum * (3 * length + 1) / 2;
        adler_low += run_sum;

        uint64_t bits = literals[red].bits, bit_count = literals[red].length, repeat_count = length - 1;
        bits |= (uint64_t)literals[green].bits << bit_count;
        bit_count += literals[green].length;
        bits |= (uint64_t)literals[blue].bits << bit_count;
        bit_count += literals[blue].length;
        for (; BE_UNLIKELY(repeat_count > BE_MAX_MATCH_PIXELS); repeat_count -= BE_MAX_MATCH_PIXELS) {
            be_write_bits(&writer, bits | (uint64_t)longest_match.bits << bit_count,
                          bit_count + longest_match.length);
            bits = bit_count = 0;
        }
        const be_bit_code match = stream->matches[repeat_count];
        be_write_bits(&writer, bits | (uint64_t)match.bits << bit_count, bit_count + match.length);
    }
    stream->adler_low = adler_low % ADLER_MODULUS;
    stream->adler_high = adler_high % ADLER_MODULUS;
    stream->writer = writer;
    be_png_stream_flush(stream);
}
