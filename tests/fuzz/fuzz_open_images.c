/* Open Images' image-level labels and class hierarchy. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *boxes =
        fuzz_write_text("boxes.csv", "ImageID,LabelName,XMin,XMax,YMin,YMax\na,cat,0,0.5,0,0.5\n");
    const char *hierarchy = fuzz_write_text(
        "hierarchy.json",
        "{\"Subcategory\": [{\"LabelName\": \"pet\", \"Subcategory\": [{\"LabelName\": \"cat\"}]}]}");
    const char *labels = fuzz_write_text("labels.csv", "ImageID,LabelName,Confidence\na,pet,0\n");
    const char *input = fuzz_write_file("supplement", data, size);
    fuzz_read_dataset(boxes, true, (be_options){.hierarchy = hierarchy, .image_labels = input});
    fuzz_read_dataset(boxes, true, (be_options){.hierarchy = input, .image_labels = labels});
    return 0;
}
