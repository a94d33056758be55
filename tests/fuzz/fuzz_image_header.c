/* Image headers. */
#include "formats/image_header.h"
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint32_t width, height;
    if (be_read_image_size(fuzz_write_file("image", data, size), &width, &height))
        FUZZ_REQUIRE(width && height);
    return 0;
}
