/* Decoding, rotating and scaling the JPEG, PNG and BMP files that reports show. */
#include "formats/image_header.h"
#include "fuzz/harness.h"
#include "report/images/load_image.h"

constexpr int MAX_SIDE = 12;
constexpr uint64_t MAX_DECODED_PIXELS = 1 << 18; /* larger images only make a run slow */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_write_file("image", data, size);
    uint32_t width, height;
    if (be_read_image_size(path, &width, &height) && (uint64_t)width * height > MAX_DECODED_PIXELS &&
        !be_has_too_many_pixels(width, height))
        return 0;
    const be_loaded_image loaded = be_load_image(path, &(be_image){.width = 16, .height = 8}, MAX_SIDE);
    const be_bitmap *bitmap = &loaded.bitmap;
    FUZZ_REQUIRE(!bitmap->pixels != !loaded.failure_reason);
    if (bitmap->pixels) {
        FUZZ_REQUIRE(BE_MIN(bitmap->width, bitmap->height) > 0 &&
                     BE_MAX(bitmap->width, bitmap->height) <= MAX_SIDE);
        memset(bitmap->pixels, 0, (size_t)bitmap->width * (size_t)bitmap->height * BE_CHANNEL_COUNT);
    }
    free(bitmap->pixels);
    return 0;
}
