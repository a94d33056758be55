/* One table for each image. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_write_text("tables/b.csv", "class,x,y,w,h,score\ncat,1,2,3,4,0.5\n");
    fuzz_write_file("tables/a.csv", data, size);
    fuzz_write_file("tables/c.csv", data, size);
    fuzz_read_dataset("tables", size % 2, (be_options){});
    return 0;
}
