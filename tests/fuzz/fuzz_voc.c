/* Pascal VOC XML. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_write_file("voc/a.xml", data, size);
    fuzz_read_dataset("voc", true, (be_options){.image_field = "folder"});
    fuzz_read_dataset("voc", false, (be_options){});
    return 0;
}
