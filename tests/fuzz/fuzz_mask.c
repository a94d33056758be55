/* A COCO "segmentation": every instruction set must read the same mask, which must survive encoding. */
#include "formats/coco/masks.h"
#include "fuzz/harness.h"

static void check_mask(const be_shape *mask, be_runs *runs, be_runs *decoded) {
    boxeval_error error;
    if (!be_decode_mask(runs, mask, (be_mask_size){48, 64}, &error))
        return;
    FUZZ_REQUIRE(runs->count % 2 == 0);
    for (size_t i = 1; i < runs->count; i++)
        FUZZ_REQUIRE(runs->transitions[i - 1] < runs->transitions[i]);
    char *string = malloc(be_encode_rle_string(runs, NULL));
    FUZZ_REQUIRE(string);
    FUZZ_REQUIRE(
        be_decode_rle_string(decoded, runs->size, string, be_encode_rle_string(runs, string), &error));
    free(string);
    FUZZ_REQUIRE(decoded->count == runs->count);
    FUZZ_REQUIRE(be_count_intersection(decoded, runs) == be_compute_mask_extent(runs).area);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + BE_PADDING, 1);
    FUZZ_REQUIRE(text);
    if (size)
        memcpy(text, data, size);
    be_json_syntax_error syntax_error;
    const char *end = be_json_skip_baseline(text, 0, &syntax_error);
    be_coco_mask_reader readers[2] = {{}, {.runs.isa = be_get_default_runtime().isa}};
    be_instances instances = {};
    for (; end && instances.count < BE_COUNT(readers); instances.count++)
        FUZZ_REQUIRE(be_coco_read_mask(&readers[instances.count], &instances, instances.count,
                                       (be_json_value){text, (size_t)(end - text)}, 0));
    FUZZ_REQUIRE(be_have_same_shapes(&instances, 0, 1));
    const be_shape *mask = be_get_shape(&instances, BE_SHAPE_MASK, 0);
    if (mask && !(mask->flags & BE_SHAPE_INVALID))
        check_mask(mask, &readers[0].runs, &readers[1].runs);
    be_coco_mask_reader_free(&readers[0]);
    be_coco_mask_reader_free(&readers[1]);
    be_instances_free(&instances);
    free(text);
    return 0;
}
