/* Per-image text: labels, dumps and rows with names. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_write_file("text/a.txt", data, size);
    fuzz_read_dataset("text", true, (be_options){});
    fuzz_read_dataset("text", false, (be_options){});
    return 0;
}
