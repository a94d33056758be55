/* A YOLO dataset's data.yaml, Darknet's obj.data, and lists of images. */
#include "fuzz/harness.h"

static void write_dataset(void) {
    fuzz_write_text("set/images/val/a.jpg", "");
    fuzz_write_text("set/images/val/sub/b.png", "");
    fuzz_write_text("set/labels/val/a.txt", "0 0.5 0.5 0.2 0.2\n");
    fuzz_write_text("set/labels/val/c.txt", "1 0.5 0.5 0.2 0.2\n");
    fuzz_write_text("set/obj.names", "cat\ndog\n");
    fuzz_write_text("set/val.txt", "images/val/a.jpg\n");
    fuzz_write_text("set/listed.yaml", "val: input\n");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bool is_initialized;
    if (!fuzz_has_only_local_paths(data, size))
        return 0;
    if (!is_initialized)
        write_dataset();
    is_initialized = true;
    fuzz_read_dataset(fuzz_write_file("set/input", data, size), true, (be_options){});
    fuzz_read_dataset("set/listed.yaml", true, (be_options){});
    return 0;
}
