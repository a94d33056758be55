/* Encodes a plot as PNG a row at a time. Each row has the Up filter, and each run of equal filtered pixels is
 * one literal pixel and a match, in a constant Huffman code. On plots that is ten times as fast as
 * libdeflate, which hashes every byte of the background. */
#ifndef BE_DRAW_PNG_STREAM_H
#define BE_DRAW_PNG_STREAM_H

#include "base/bytes.h"
#include "base/memory.h"
#include "base/runtime.h"
#include "base/string_buffer.h"
#include "draw/palette.h"

constexpr uint32_t BE_MAX_MATCH_PIXELS = 258 / 3;

typedef struct be_bit_code {
    uint32_t bits, length;
} be_bit_code;

typedef struct be_bit_writer {
    uint8_t *cursor; /* 8 bytes are writable from here */
    uint64_t pending_bits, pending_count;
} be_bit_writer;

/* `count` is at most 56. */
BE_INLINE void be_write_bits(be_bit_writer *writer, uint64_t bits, uint64_t count) {
    writer->pending_bits |= bits << writer->pending_count;
    writer->pending_count += count;
    memcpy(writer->cursor, &writer->pending_bits, sizeof writer->pending_bits);
    writer->cursor += writer->pending_count / 8;
    writer->pending_bits >>= writer->pending_count & 56;
    writer->pending_count %= 8;
}

typedef struct be_png_stream {
    be_string_buffer *file;
    size_t chunk_offset; /* of the IDAT chunk in `file` */
    uint32_t width;
    be_bit_code literals[257];                    /* the last ends the block */
    be_bit_code matches[BE_MAX_MATCH_PIXELS + 1]; /* by pixel count, with the distance; 0 has no bits */
    be_bit_writer writer;
    uint8_t *buffer;      /* for one compressed row */
    uint32_t *run_starts; /* scratch space for one row */
    uint64_t adler_low, adler_high;
} be_png_stream;

/* The stream appends to `file`. Its memory is from `arena`. */
[[nodiscard]] bool be_png_stream_open(be_png_stream *stream, be_string_buffer *file, int width, int height,
                                      be_arena *arena);

/* `previous_row` is zeros for the first row. One pixel before each row and 8 after it must be readable. The
 * top byte of a pixel is ignored. */
typedef void be_png_row_kernel(be_png_stream *stream, const be_color *row, const be_color *previous_row);
BE_DECLARE_KERNEL(be_png_row_kernel, be_png_stream_add_row);

void be_png_stream_finish(be_png_stream *stream);

/* Moves the complete bytes from `buffer` to `file`. */
static inline void be_png_stream_flush(be_png_stream *stream) {
    be_string_append_bytes(stream->file, stream->buffer, (size_t)(stream->writer.cursor - stream->buffer));
    stream->writer.cursor = stream->buffer;
}

#endif
