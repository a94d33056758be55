#include "report/images/decode_image.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jerror.h>
#include <jpeglib.h>

#include "base/memory.h"
#include "base/source.h"

/* A corrupt file can request any allocation size, and can leave pixels unwritten. */
static void *alloc_with_limit(size_t size) {
    return size <= BE_MAX_THUMBNAIL_BYTES ? calloc(size, 1) : NULL;
}

static void *realloc_with_limit(void *block, size_t size) {
    return size <= BE_MAX_THUMBNAIL_BYTES ? realloc(block, size) : NULL;
}

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_FAILURE_STRINGS
#define STBI_ASSERT(condition) ((void)0)
#define STBI_MALLOC alloc_with_limit
#define STBI_REALLOC realloc_with_limit
#define STBI_FREE free
#pragma GCC diagnostic ignored "-Wunused-function"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif
/* A PNG file whose first data chunk is empty makes stb_image copy 0 bytes to NULL. */
#define memcpy(destination, source, size) ((size) ? memcpy(destination, source, size) : (destination))
#include <stb/stb_image.h>
#undef memcpy

static be_bitmap decode_png_or_bmp(const uint8_t *bytes, int size) {
    be_bitmap image = {};
    int channel_count;
    if (stbi_info_from_memory(bytes, size, &image.width, &image.height, &channel_count) &&
        !be_has_too_many_pixels((uint64_t)image.width, (uint64_t)llabs(image.height)))
        image.pixels =
            stbi_load_from_memory(bytes, size, &image.width, &image.height, &channel_count, BE_CHANNEL_COUNT);
    return image;
}

typedef struct jpeg_decoder {
    struct jpeg_decompress_struct state; /* first, so that libjpeg's callbacks can reach the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf failure;
    size_t max_side;
    be_bitmap image;
} jpeg_decoder;

[[noreturn]] static void abort_decoding(j_common_ptr state) {
    longjmp(((jpeg_decoder *)state)->failure, 1);
}

/* libjpeg only warns about a truncated file, and fills the rest with gray. */
static void handle_message(j_common_ptr state, int) {
    if (state->err->msg_code == JWRN_JPEG_EOF)
        abort_decoding(state);
}

/* Each scan costs a pass over the image, however few bytes it has. */
static void check_scan_count(j_common_ptr state) {
    if (((j_decompress_ptr)state)->input_scan_number > BE_MAX_THUMBNAIL_SCANS)
        abort_decoding(state);
}

/* libjpeg leaves CMYK to its caller, and the files store it inverted. */
static void convert_cmyk_to_rgb(uint8_t *pixels, size_t pixel_count) {
    for (size_t i = 0; i < pixel_count; i++) {
        const unsigned black = pixels[4 * i + 3];
        for (size_t channel = 0; channel < BE_CHANNEL_COUNT; channel++)
            pixels[BE_CHANNEL_COUNT * i + channel] = (uint8_t)((pixels[4 * i + channel] * black + 127) / 255);
    }
}

/* libjpeg scales by eighths at little cost. A size somewhat below `max_side` saves resampling the result. */
static unsigned choose_eighths(size_t side, size_t max_side) {
    const size_t fitting = BE_MIN(8 * max_side / side, 8);
    return (unsigned)(fitting == 8 || side * fitting >= 6 * max_side ? fitting : fitting + 1);
}

static bool read_jpeg_pixels(jpeg_decoder *decoder, const uint8_t *bytes, size_t size) {
    j_decompress_ptr state = &decoder->state;
    if (setjmp(decoder->failure))
        return false;
    jpeg_create_decompress(state);
    state->progress = &decoder->progress;
    state->mem->max_memory_to_use = BE_MAX_THUMBNAIL_BYTES;
    jpeg_mem_src(state, bytes, size);
    jpeg_read_header(state, TRUE);
    if (be_has_too_many_pixels(state->image_width, state->image_height))
        return false;
    if (state->out_color_space != JCS_CMYK)
        state->out_color_space = JCS_RGB;
    state->scale_num = choose_eighths(BE_MAX(state->image_width, state->image_height), decoder->max_side);
    state->scale_denom = 8;
    jpeg_start_decompress(state);
    const size_t row_size = (size_t)state->output_width * (size_t)state->output_components;
    decoder->image = (be_bitmap){be_alloc(state->output_height, row_size), (int)state->output_width,
                                 (int)state->output_height};
    if (!decoder->image.pixels)
        return false;
    while (state->output_scanline < state->output_height)
        jpeg_read_scanlines(state, &(JSAMPROW){decoder->image.pixels + state->output_scanline * row_size}, 1);
    if (state->out_color_space == JCS_CMYK)
        convert_cmyk_to_rgb(decoder->image.pixels, (size_t)state->output_width * state->output_height);
    return true;
}

static be_bitmap decode_jpeg(const uint8_t *bytes, size_t size, size_t max_side) {
    jpeg_decoder decoder = {.progress.progress_monitor = check_scan_count, .max_side = max_side};
    decoder.state.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = abort_decoding;
    decoder.errors.emit_message = handle_message;
    if (!read_jpeg_pixels(&decoder, bytes, size)) {
        free(decoder.image.pixels);
        decoder.image = (be_bitmap){};
    }
    jpeg_destroy_decompress(&decoder.state);
    return decoder.image;
}

be_bitmap be_decode_image(const char *path, size_t max_side) {
    be_bitmap image = {};
    be_window file = {};
    boxeval_error ignored;
    if (be_read_file(&file, path, &ignored)) {
        const uint8_t *bytes = (const uint8_t *)file.bytes;
        image = bytes[0] == 0xff ? decode_jpeg(bytes, file.length, max_side)
                                 : decode_png_or_bmp(bytes, (int)file.length);
    }
    be_window_free(&file);
    return image;
}
