/* Darknet's console log. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_read_dataset(fuzz_write_file("darknet.log", data, size), false, (be_options){});
    return 0;
}
