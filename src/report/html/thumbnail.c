#include "report/html/thumbnail.h"

static void append_base64(be_string_buffer *text, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char chunk[1024];
    size_t length = 0;
    for (size_t offset = 0; offset < size; offset += 3) {
        const size_t count = BE_MIN(size - offset, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)bytes[offset + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            chunk[length++] = (char)(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=');
        if (length == sizeof chunk || offset + count == size) {
            be_string_append_bytes(text, chunk, length);
            length = 0;
        }
    }
}

void be_string_append_base64_jpeg(be_string_buffer *text, const be_bitmap *bitmap, be_jpeg_params params) {
    be_string_buffer file = {.failed = !bitmap->pixels};
    if (bitmap->pixels)
        be_string_append_jpeg(&file, bitmap, params);
    text->failed |= file.failed;
    append_base64(text, (const uint8_t *)file.bytes, file.length);
    be_string_free(&file);
}

be_thumbnail be_make_thumbnail(const char *path, const be_image *image, size_t max_side, int quality) {
    const be_loaded_image loaded = be_load_image(path, image, max_side);
    be_thumbnail thumbnail = {.failure_reason = loaded.failure_reason,
                              .width = loaded.width,
                              .height = loaded.height,
                              .size_warning = loaded.size_warning};
    if (loaded.failure_reason)
        return thumbnail;
    be_string_append_base64_jpeg(&thumbnail.base64, &loaded.bitmap, (be_jpeg_params){.quality = quality});
    free(loaded.bitmap.pixels);
    return thumbnail;
}
