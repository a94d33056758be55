#include "draw/png.h"

#include <libdeflate.h>

#include "base/memory.h"

/* On flat color, filter type None compresses best, and level 2 is both faster and smaller than level 1. */
#define DEFLATE_LEVEL 2
#define ROW_FILTER 0

static unsigned char *deflate_rows(const unsigned char *rows, int size, int *compressed_size, int) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    if (!compressor)
        return NULL;
    const size_t bound = libdeflate_zlib_compress_bound(compressor, (size_t)size);
    unsigned char *compressed = malloc(bound); /* mostly never touched, so huge pages would be a waste */
    if (compressed)
        *compressed_size = (int)libdeflate_zlib_compress(compressor, rows, (size_t)size, compressed, bound);
    libdeflate_free_compressor(compressor);
    return compressed;
}

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS deflate_rows
#define STBIW_CRC32(bytes, size) libdeflate_crc32(0, bytes, (size_t)(size))
#define STBIW_MALLOC(size) be_alloc((size_t)(size), 1)
#define STBIW_REALLOC realloc
#define STBIW_FREE free
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image_write.h>

/* By default, stb tries all five filters on every row. */
[[gnu::constructor]] static void choose_filter(void) {
    stbi_write_force_png_filter = ROW_FILTER;
}

static void append_to_file(void *file, void *bytes, int size) {
    be_string_append_bytes(file, bytes, (size_t)size);
}

void be_string_append_png(be_string_buffer *file, const uint8_t *pixels, int width, int height) {
    if (!stbi_write_png_to_func(append_to_file, file, width, height, 3, pixels, 3 * width))
        file->failed = true;
}
