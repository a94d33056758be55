/* Tables of boxes. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_write_file("table/boxes.csv", data, size);
    fuzz_read_dataset("table/boxes.csv", true, (be_options){.image_field = "weather"});
    fuzz_read_dataset("table/boxes.csv", false, (be_options){});
    return 0;
}
