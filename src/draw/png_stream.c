/* The PNG container, and the zlib and deflate headers (RFC 1950 and 1951). */
#include "draw/png_stream.h"

#include <libdeflate.h>

constexpr unsigned END_OF_BLOCK = 256;
constexpr unsigned SYMBOL_COUNT = 286; /* of literals and lengths */
constexpr unsigned MAX_CODE_LENGTH = 9;
constexpr size_t MAX_HEADER_BYTES = 256;
constexpr size_t MAX_BYTES_PER_PIXEL = 4; /* three literals; a match is shorter */

/* A complete code. A quarter of a plot's symbols are the literal 0, and small differences are the next most
 * frequent. An optimal code for each image would save a tenth, and need a second pass. */
static unsigned get_code_length(unsigned symbol) {
    if (symbol < END_OF_BLOCK)
        return symbol == 0 ? 2 : symbol <= 20 || symbol >= 256 - 20 ? 8 : 9;
    return symbol == END_OF_BLOCK ? 9 : symbol == SYMBOL_COUNT - 1 ? 4 : 8;
}

/* Deflate writes a Huffman code from its most significant bit. */
static be_bit_code reverse_code(uint32_t code, uint32_t length) {
    be_bit_code reversed = {0, length};
    for (uint32_t i = 0; i < length; i++)
        reversed.bits = reversed.bits << 1 | (code >> i & 1);
    return reversed;
}

/* A match of `length` bytes at distance 3, whose code is the bit 1. */
static be_bit_code make_match_code(const be_bit_code *codes, unsigned length) {
    const unsigned offset = length - 3;
    const unsigned extra_count = offset < 8 || length == 258 ? 0 : 29 - (unsigned)__builtin_clz(offset);
    const be_bit_code code =
        codes[length == 258 ? SYMBOL_COUNT - 1
                            : END_OF_BLOCK + 1 + 4 * extra_count + (offset >> extra_count)];
    const uint32_t suffix = 1U << extra_count | (offset & ((1U << extra_count) - 1));
    return (be_bit_code){code.bits | suffix << code.length, code.length + extra_count + 1};
}

static void build_codes(be_png_stream *stream) {
    be_bit_code codes[SYMBOL_COUNT];
    for (uint32_t length = 1, code = 0; length <= MAX_CODE_LENGTH; length++, code <<= 1)
        for (unsigned symbol = 0; symbol < SYMBOL_COUNT; symbol++)
            if (get_code_length(symbol) == length)
                codes[symbol] = reverse_code(code++, length);
    memcpy(stream->literals, codes, sizeof stream->literals);
    for (unsigned pixel_count = 1; pixel_count <= BE_MAX_MATCH_PIXELS; pixel_count++)
        stream->matches[pixel_count] = make_match_code(codes, 3 * pixel_count);
}

static void write_deflate_header(be_bit_writer *writer) {
    static constexpr uint8_t distance_code_lengths[] = {1, 0, 1};
    be_write_bits(writer, 0x0178, 16);    /* zlib, with a 32 KiB window */
    be_write_bits(writer, 1 | 2 << 1, 3); /* the final block, with dynamic codes */
    be_write_bits(writer, SYMBOL_COUNT - 257, 5);
    be_write_bits(writer, BE_COUNT(distance_code_lengths) - 1, 5);
    /* Of the 19 code length symbols, the first three are unused, and the lengths 0 to 15 have 4 bits each. */
    be_write_bits(writer, 19 - 4, 4);
    for (int i = 0; i < 19; i++)
        be_write_bits(writer, i < 3 ? 0 : 4, 3);
    for (unsigned symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        be_write_bits(writer, reverse_code(get_code_length(symbol), 4).bits, 4);
    for (size_t i = 0; i < BE_COUNT(distance_code_lengths); i++)
        be_write_bits(writer, reverse_code(distance_code_lengths[i], 4).bits, 4);
}

static void append_big_endian(be_string_buffer *file, uint32_t value) {
    be_string_append_bytes(file, &(uint32_t){__builtin_bswap32(value)}, sizeof value);
}

static void start_chunk(be_png_stream *stream, const char *type) {
    stream->chunk_offset = stream->file->length;
    append_big_endian(stream->file, 0);
    be_string_append(stream->file, type);
}

/* Fills in the length, and appends the CRC of the type and the data. */
static void end_chunk(const be_png_stream *stream) {
    be_string_buffer *file = stream->file;
    if (file->failed)
        return;
    char *chunk = file->bytes + stream->chunk_offset;
    const size_t data_size = file->length - stream->chunk_offset - 8;
    memcpy(chunk, &(uint32_t){__builtin_bswap32((uint32_t)data_size)}, 4);
    append_big_endian(file, libdeflate_crc32(0, chunk + 4, 4 + data_size));
}

bool be_png_stream_open(be_png_stream *stream, be_string_buffer *file, int width, int height,
                        be_arena *arena) {
    uint8_t *buffer = be_arena_alloc(arena, MAX_HEADER_BYTES + MAX_BYTES_PER_PIXEL * (size_t)width, 1);
    *stream = (be_png_stream){.file = file,
                              .width = (uint32_t)width,
                              .writer = {.cursor = buffer},
                              .buffer = buffer,
                              .run_starts = be_arena_alloc(arena, (size_t)width + 1, sizeof(uint32_t)),
                              .adler_low = 1};
    if (!buffer || !stream->run_starts)
        return false;
    build_codes(stream);
    be_string_append(file, "\x89PNG\r\n\x1a\n");
    start_chunk(stream, "IHDR");
    append_big_endian(file, (uint32_t)width);
    append_big_endian(file, (uint32_t)height);
    be_string_append_bytes(file, (uint8_t[]){8, 2, 0, 0, 0}, 5); /* 8-bit RGB, not interlaced */
    end_chunk(stream);
    start_chunk(stream, "IDAT");
    write_deflate_header(&stream->writer);
    be_png_stream_flush(stream);
    return true;
}

void be_png_stream_finish(be_png_stream *stream) {
    be_write_bits(&stream->writer, stream->literals[END_OF_BLOCK].bits,
                  stream->literals[END_OF_BLOCK].length);
    be_write_bits(&stream->writer, 0, 7); /* completes the last byte */
    be_png_stream_flush(stream);
    append_big_endian(stream->file, (uint32_t)(stream->adler_high << 16 | stream->adler_low));
    end_chunk(stream);
    start_chunk(stream, "IEND");
    end_chunk(stream);
}
