/* KITTI's labels and results. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_write_file("kitti/000001.txt", data, size);
    fuzz_read_dataset(path, true, (be_options){});
    fuzz_read_dataset(path, false, (be_options){});
    return 0;
}
