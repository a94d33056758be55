#include "report/images/encode_jpeg.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

typedef struct jpeg_encoder {
    struct jpeg_compress_struct state; /* first, so that libjpeg's callbacks can reach the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf failure;
    be_string_buffer *file;
    JOCTET buffer[4096];
} jpeg_encoder;

[[noreturn]] static void abort_encoding(j_common_ptr state) {
    longjmp(((jpeg_encoder *)state)->failure, 1);
}

static void reset_buffer(j_compress_ptr state) {
    jpeg_encoder *encoder = (jpeg_encoder *)state;
    encoder->destination.next_output_byte = encoder->buffer;
    encoder->destination.free_in_buffer = sizeof encoder->buffer;
}

static boolean flush_full_buffer(j_compress_ptr state) {
    jpeg_encoder *encoder = (jpeg_encoder *)state;
    be_string_append_bytes(encoder->file, encoder->buffer, sizeof encoder->buffer);
    reset_buffer(state);
    return TRUE;
}

static void flush_last_buffer(j_compress_ptr state) {
    jpeg_encoder *encoder = (jpeg_encoder *)state;
    be_string_append_bytes(encoder->file, encoder->buffer,
                           sizeof encoder->buffer - encoder->destination.free_in_buffer);
}

static bool write_pixels(jpeg_encoder *encoder, const be_bitmap *image, const be_jpeg_params *params) {
    j_compress_ptr state = &encoder->state;
    if (setjmp(encoder->failure))
        return false;
    jpeg_create_compress(state);
    state->dest = &encoder->destination;
    state->image_width = (JDIMENSION)image->width;
    state->image_height = (JDIMENSION)image->height;
    state->input_components = BE_CHANNEL_COUNT;
    state->in_color_space = JCS_RGB;
    jpeg_set_defaults(state);
    jpeg_set_quality(state, params->quality, TRUE);
    if (params->has_full_chroma)
        state->comp_info[0].h_samp_factor = state->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(state, TRUE);
    if (params->comment)
        jpeg_write_marker(state, JPEG_COM, (const JOCTET *)params->comment,
                          (unsigned)strlen(params->comment));
    const size_t row_size = BE_CHANNEL_COUNT * (size_t)(params->pitch ? params->pitch : image->width);
    while (state->next_scanline < state->image_height)
        jpeg_write_scanlines(state, &(JSAMPROW){image->pixels + state->next_scanline * row_size}, 1);
    jpeg_finish_compress(state);
    return true;
}

void be_string_append_jpeg(be_string_buffer *file, const be_bitmap *image, be_jpeg_params params) {
    jpeg_encoder encoder = {.destination = {.init_destination = reset_buffer,
                                            .empty_output_buffer = flush_full_buffer,
                                            .term_destination = flush_last_buffer},
                            .file = file};
    encoder.state.err = jpeg_std_error(&encoder.errors);
    encoder.errors.error_exit = abort_encoding;
    if (!write_pixels(&encoder, image, &params))
        file->failed = true;
    jpeg_destroy_compress(&encoder.state);
}
