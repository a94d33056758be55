/* JSON with a record for each image. The seeds have every such format. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_write_file("records/a.json", data, size);
    fuzz_write_text("records/b.json", "{\"shapes\": [], \"predictions\": [], \"imagePath\": \"b.jpg\"}");
    const char *path = size % 4 ? "records/a.json" : "records";
    fuzz_read_dataset(path, true, (be_options){.image_field = "weather"});
    fuzz_read_dataset(path, false, (be_options){});
    return 0;
}
