/* The COCO reader's result, messages included, must not depend on chunk size, ISA or threads. */
#include <stdio.h>

#include "support/coco_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void compare_read_variants(const char *text, size_t size, coco_read_config config, uint64_t selector) {
    char *expected = coco_read_to_string(text, size, config);
    config.isa = be_get_default_runtime().isa;
    config.chunk_bytes = selector % 4 ? 1 + (selector >> 8) % 400 : 0;
    config.threads = (selector >> 32) % 16 ? 1 : 3; /* starting threads is slow */
    char *actual = coco_read_to_string(text, size, config);
    if (expected && actual && strcmp(expected, actual) != 0) {
        fprintf(stderr, "input:\n%.*s\nexpected:\n%s\nactual, with chunks of %zu bytes:\n%s\n", (int)size,
                text, expected, config.chunk_bytes, actual);
        abort();
    }
    free(expected);
    free(actual);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = size ? (const char *)data : "";
    const uint64_t selector = be_hash(text, size);
    const bool lint = selector >> 63;
    compare_read_variants(text, size, (coco_read_config){.lint = lint}, selector);
    compare_read_variants(text, size,
                          (coco_read_config){.lint = lint, .is_ground_truth = true, .image_field = "weather"},
                          selector);
    return 0;
}
