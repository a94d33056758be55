#include <libdeflate.h>

#include "draw/decode.h"
#include "draw/png_stream.h"
#include "support/test_utils.h"

TestSuite(png, .fini = free_decoded_images);

static uint32_t read_big_endian(const char *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return __builtin_bswap32(value);
}

/* stb_image verifies neither the CRCs nor the Adler-32. */
static void verify_checksums(const be_string_buffer *file, size_t width, size_t height) {
    const size_t filtered_size = (3 * width + 1) * height;
    uint8_t *filtered = malloc(filtered_size);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    size_t offset = 8, idat_count = 0;
    for (size_t size; offset < file->length; offset += 12 + size) {
        const char *chunk = file->bytes + offset;
        size = read_big_endian(chunk);
        cr_assert_eq(read_big_endian(chunk + 8 + size), libdeflate_crc32(0, chunk + 4, 4 + size));
        if (memcmp(chunk + 4, "IDAT", 4) == 0)
            idat_count += libdeflate_zlib_decompress(decompressor, chunk + 8, size, filtered, filtered_size,
                                                     NULL) == LIBDEFLATE_SUCCESS;
    }
    cr_assert(offset == file->length && idat_count == 1);
    libdeflate_free_decompressor(decompressor);
    free(filtered);
}

Test(png, the_stream_encodes_every_run_length_and_byte) {
    constexpr int HEIGHT = 200;
    constexpr int PITCH = 400;
    static const int widths[] = {1, 64, 129, 387};
    be_color *pixels = calloc((size_t)PITCH * (HEIGHT + 2), sizeof *pixels);
    be_color *const first_row = pixels + PITCH + 1;
    uint64_t seed = 1;
    /* In row y, the difference from the row above changes every y + 1 pixels. */
    for (int y = 0; y < HEIGHT; y++) {
        be_color difference = 0;
        for (int x = 0; x < PITCH - 1; x++) {
            if (x % (y + 1) == 0)
                difference = difference && y % 2 ? 0 : (be_color)(0x1p32 * generate_random_fraction(&seed));
            const be_color above = first_row[(y - 1) * PITCH + x];
            first_row[y * PITCH + x] = (((above & 0x00ff00ff) + (difference & 0x00ff00ff)) & 0x00ff00ff) |
                                       (((above & 0xff00ff00) + (difference & 0xff00ff00)) & 0xff00ff00);
        }
    }
    for (size_t i = 0; i < 2 * BE_COUNT(widths); i++) {
        const int width = widths[i / 2];
        be_arena arena = {};
        be_string_buffer file = {};
        be_png_stream stream;
        cr_assert(be_png_stream_open(&stream, &file, width, HEIGHT, &arena));
        be_png_row_kernel *add_row =
            BE_CHOOSE_KERNEL(be_png_stream_add_row, i % 2 ? be_detect_isa() : BE_ISA_BASELINE);
        for (ptrdiff_t y = 0; y < HEIGHT; y++)
            add_row(&stream, first_row + y * PITCH, first_row + (y - 1) * PITCH);
        be_png_stream_finish(&stream);
        verify_checksums(&file, (size_t)width, HEIGHT);
        const png_image png = png_decode(&file);
        size_t mismatch_count = 0;
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < width; x++)
                mismatch_count += png_get_color(png, x, y) != (first_row[y * PITCH + x] & 0xffffff);
        cr_assert_eq(mismatch_count, 0, "at width %d", width);
        be_string_free(&file);
        be_arena_free(&arena);
    }
    free(pixels);
}

/* Some of the lines and text cross the edges. */
static be_string_buffer render_random_lines(int height, be_isa isa) {
    be_canvas canvas;
    boxeval_error error;
    cr_assert(
        be_canvas_open(&canvas, &(boxeval_plot_options){BOXEVAL_PLOT_PNG, 1001, height, 11, NULL}, &error));
    canvas.isa = isa;
    uint64_t seed = 2;
    for (int i = 0; i < 40; i++) {
        be_point points[4];
        for (size_t j = 0; j < BE_COUNT(points); j++) {
            points[j].x = 1200 * generate_random_fraction(&seed) - 100;
            points[j].y = 300 * generate_random_fraction(&seed) - 50;
        }
        const be_color color = (be_color)(0xffffff * generate_random_fraction(&seed));
        be_canvas_draw_polyline(&canvas, points, BE_COUNT(points),
                                &(be_pen){color, 0.5 + 0.2 * i, 9, 7 * (i % 2), 0.3 * (i % 3)});
        be_canvas_draw_text(&canvas, *points, "Wavy 0.25",
                            &(be_font_style){color, 30, .angle = 45 * (i % 3)});
    }
    be_string_buffer file = {};
    cr_assert(be_canvas_finish(&canvas, &file, &error));
    return file;
}

Test(png, both_encoders_and_every_instruction_set_give_the_same_image) {
    be_string_buffer buffered = render_random_lines(203, BE_ISA_BASELINE),
                     streamed = render_random_lines(1100, BE_ISA_BASELINE),
                     vectorized = render_random_lines(1100, be_detect_isa());
    cr_assert(streamed.length == vectorized.length &&
              memcmp(streamed.bytes, vectorized.bytes, streamed.length) == 0);
    verify_checksums(&streamed, 1001, 1100);
    cr_assert(memcmp(png_decode(&buffered).pixels, png_decode(&streamed).pixels, (size_t)3 * 1001 * 203) ==
              0);
    be_string_free(&buffered);
    be_string_free(&streamed);
    be_string_free(&vectorized);
}
