/* The VOC development kit's result files. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_read_dataset(fuzz_write_file("results/comp4_det_test_cat.txt", data, size), false, (be_options){});
    return 0;
}
