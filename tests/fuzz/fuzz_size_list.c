/* Lists of image sizes and of class names. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *labels = fuzz_write_text("sized/a.txt", "0 0.5 0.5 0.2 0.2\n");
    fuzz_write_text("sized/sub/b.txt", "1 0.5 0.5 0.2 0.2\n");
    fuzz_read_dataset("sized", true, (be_options){.image_sizes = fuzz_write_file("list", data, size)});
    fuzz_read_dataset(labels, true, (be_options){.names = "list"});
    return 0;
}
