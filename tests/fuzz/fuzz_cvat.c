/* CVAT XML. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_write_file("cvat/annotations.xml", data, size);
    fuzz_read_dataset("cvat/annotations.xml", true, (be_options){.image_field = "subset"});
    fuzz_read_dataset("cvat/annotations.xml", false, (be_options){});
    return 0;
}
