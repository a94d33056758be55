/* VisDrone's labels and results. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_write_text("visdrone/a.txt", "1,1,5,5,1,10,0,0\n");
    fuzz_write_file("visdrone/b.txt", data, size);
    fuzz_read_dataset("visdrone", true, (be_options){});
    fuzz_read_dataset("visdrone", false, (be_options){.ground_truth = &(be_dataset){.format = "visdrone"}});
    return 0;
}
