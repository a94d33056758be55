/* DOTA's labels, image lists and result files. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_write_file("dota/labelTxt/a.txt", data, size);
    fuzz_read_dataset("dota/labelTxt", true, (be_options){});
    fuzz_read_dataset(fuzz_write_file("dota/tiles.txt", data, size), true, (be_options){});
    fuzz_read_dataset(fuzz_write_file("dota/Task1_plane.txt", data, size), false,
                      (be_options){.ground_truth = &(be_dataset){.format = "dota"}});
    return 0;
}
