/* MOTChallenge's labels, results and seqinfo.ini. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_write_file("rows/gt/gt.txt", data, size);
    fuzz_read_dataset(path, true, (be_options){});
    fuzz_read_dataset(path, false, (be_options){});
    fuzz_write_file("settings/seqinfo.ini", data, size);
    fuzz_read_dataset(fuzz_write_text("settings/gt/gt.txt", "1,1,5,5,9,9,1,1,1\n"), true, (be_options){});
    return 0;
}
