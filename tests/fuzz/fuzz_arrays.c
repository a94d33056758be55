/* Inputs in memory: boxes, masks in every format, keypoints, rotated boxes, and a classifier's labels. */
#include <math.h>

#include "fuzz/analyses.h"
#include "fuzz/byte_stream.h"

constexpr size_t MAX_ROWS = 4;
constexpr size_t MAX_VALUES = 9; /* of one shape */
constexpr size_t SIDE = 16;

/* The memory that one input points to. */
typedef struct input_buffers {
    boxeval_arrays arrays;
    int64_t image_ids[MAX_ROWS], class_ids[MAX_ROWS];
    double boxes[4 * MAX_ROWS], scores[MAX_ROWS], image_size[2], coordinates[MAX_VALUES * MAX_ROWS];
    uint32_t runs[MAX_ROWS][MAX_VALUES];
    size_t part_lengths[MAX_ROWS][2];
    uint8_t pixels[SIDE * SIDE];
    bool crowd[MAX_ROWS];
    boxeval_mask masks[MAX_ROWS];
} input_buffers;

/* Returns `usual` for most bytes, so that most inputs get past validation. */
static int64_t consume_integer(byte_stream *bytes, int64_t usual) {
    static const int64_t extremes[] = {0, 1, 2, 7, -1, 1000001, INT32_MAX, UINT32_MAX, INT64_MAX, INT64_MIN};
    const unsigned index = 255 - consume_index(bytes, 256);
    return index < BE_COUNT(extremes) ? extremes[index] : usual;
}

static void consume_numbers(byte_stream *bytes, double *numbers, size_t count) {
    static const double extremes[] = {NAN, INFINITY, -INFINITY, 1e300, -1e15, 1e15, 1e8, -1e8, 5e-324, -3};
    for (size_t i = 0; i < count; i++) {
        const unsigned byte = consume_index(bytes, 256);
        numbers[i] = 255 - byte < BE_COUNT(extremes) ? extremes[255 - byte] : byte % 32 / 2.0;
    }
}

static boxeval_ids consume_ids(byte_stream *bytes, int64_t *numbers, size_t count, unsigned bound) {
    static const char *const texts[] = {"0", "cat", "\x1b<", "\xff", NULL};
    for (size_t i = 0; i < count; i++)
        numbers[i] = consume_integer(bytes, consume_index(bytes, bound));
    const unsigned text_count = consume_index(bytes, 32);
    return (boxeval_ids){numbers, text_count && text_count <= BE_COUNT(texts) ? texts : NULL, text_count};
}

static void consume_mask(byte_stream *bytes, input_buffers *buffers, size_t row) {
    boxeval_mask *mask = &buffers->masks[row];
    *mask = (boxeval_mask){
        .format = consume_index(bytes, BOXEVAL_MASK_SUMMARY + 1), .height = SIDE, .width = SIDE};
    if (mask->format == BOXEVAL_MASK_BITMAP) {
        const ptrdiff_t side = SIDE, strides[][2] = {{0, 0}, {1, side}, {-side, -1}};
        const unsigned index = consume_index(bytes, BE_COUNT(strides));
        mask->data = buffers->pixels + (index == 2 ? SIDE * SIDE - 1 : 0);
        mask->row_stride = strides[index][0];
        mask->column_stride = strides[index][1];
        return;
    }
    mask->height = (size_t)consume_integer(bytes, SIDE);
    mask->length = consume_index(bytes, MAX_VALUES + 1);
    if (mask->format == BOXEVAL_MASK_RUNS) {
        uint32_t remainder = SIDE * SIDE, *runs = buffers->runs[row];
        for (size_t i = 0; i < mask->length; remainder -= runs[i++])
            runs[i] =
                (uint32_t)consume_integer(bytes, i + 1 < mask->length ? consume_index(bytes, 28) : remainder);
        mask->data = runs;
    } else if (mask->format == BOXEVAL_MASK_POLYGONS) {
        mask->data = buffers->coordinates + MAX_VALUES * row;
        mask->part_count = consume_index(bytes, 3);
        mask->part_lengths = mask->part_count ? buffers->part_lengths[row] : NULL;
        for (size_t i = 0; i < mask->part_count; i++)
            buffers->part_lengths[row][i] = (size_t)consume_integer(bytes, i ? 0 : (int64_t)mask->length);
    } else {
        const size_t length = consume_index(bytes, 128);
        mask->length = BE_MIN(length, (size_t)(bytes->end - bytes->next));
        mask->data = bytes->next;
        bytes->next += mask->length;
    }
}

static boxeval_shape_input consume_input(byte_stream *bytes, input_buffers *buffers, unsigned shape_kinds) {
    static const int64_t image_id = 0;
    boxeval_arrays *arrays = &buffers->arrays;
    *arrays = (boxeval_arrays){.count = consume_index(bytes, MAX_ROWS + 1),
                               .boxes = shape_kinds & 8 ? NULL : buffers->boxes,
                               .scores = buffers->scores,
                               .crowd = buffers->crowd,
                               .images = {1, {.numbers = &image_id}, .sizes = buffers->image_size}};
    for (size_t i = 0; i < 2; i++)
        buffers->image_size[i] = (double)consume_integer(bytes, SIDE);
    arrays->image_ids = consume_ids(bytes, buffers->image_ids, arrays->count, 1);
    arrays->class_ids = consume_ids(bytes, buffers->class_ids, arrays->count, 2);
    consume_numbers(bytes, buffers->boxes, 4 * arrays->count);
    consume_numbers(bytes, buffers->scores, arrays->count);
    consume_numbers(bytes, buffers->coordinates, MAX_VALUES * arrays->count);
    for (size_t row = 0; row < arrays->count; row++) {
        buffers->crowd[row] = consume_index(bytes, 8) == 7;
        const unsigned start = consume_index(bytes, 128);
        memset(buffers->pixels + start, 1, start);
        if (shape_kinds & 1)
            consume_mask(bytes, buffers, row);
    }
    return (boxeval_shape_input){.input.arrays = arrays,
                                 .masks = shape_kinds & 1 ? buffers->masks : NULL,
                                 .keypoints = shape_kinds & 2 ? buffers->coordinates : NULL,
                                 .keypoint_count = 3,
                                 .values_per_keypoint = 2 + (shape_kinds >> 4 & 1),
                                 .rotated_boxes = shape_kinds & 4 ? buffers->coordinates : NULL,
                                 .rotated_format = 1 + (shape_kinds >> 5) % 3};
}

static void evaluate_inputs(fuzz_run *run, const boxeval_shape_input inputs[static 2]) {
    boxeval_data *data = boxeval_load_shape_inputs(&inputs[0], &inputs[1], run->options, &run->error);
    boxeval_evaluation *evaluation = data ? boxeval_evaluate(data, run->options, &run->error) : NULL;
    fuzz_check_text(run, evaluation ? boxeval_render(evaluation, run->format, &run->error) : NULL);
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(data);
}

static void evaluate_mask_summaries(fuzz_run *run, boxeval_shape_input inputs[static 2]) {
    const boxeval_image_masks image = {.objects = inputs[0].masks,
                                       .predictions = inputs[1].masks,
                                       .object_count = inputs[0].input.arrays->count,
                                       .prediction_count = inputs[1].input.arrays->count};
    boxeval_mask *summaries = boxeval_summarize_masks(&image, run->options, &run->error);
    if (summaries) {
        inputs[0].masks = summaries;
        inputs[1].masks = summaries + image.object_count;
        evaluate_inputs(run, inputs);
    } else
        fuzz_check_error(&run->error);
    boxeval_mask_summaries_free(summaries);
}

static void classify_arrays(fuzz_run *run, byte_stream *bytes) {
    int64_t labels[3][MAX_ROWS];
    double scores[MAX_ROWS * MAX_ROWS];
    boxeval_classifier_arrays arrays = {.count = consume_index(bytes, MAX_ROWS + 1)};
    arrays.score_count = consume_index(bytes, MAX_ROWS + 1);
    arrays.scores = arrays.score_count ? scores : NULL;
    arrays.true_labels = consume_ids(bytes, labels[0], arrays.count, 3);
    if (consume_index(bytes, 2))
        arrays.predicted_labels = consume_ids(bytes, labels[1], arrays.count, 3);
    arrays.score_labels = consume_ids(bytes, labels[2], arrays.score_count, 3);
    consume_numbers(bytes, scores, arrays.count * arrays.score_count);
    boxeval_classification *result =
        boxeval_classify_input(&(boxeval_classifier_input){.arrays = &arrays}, NULL, NULL, &run->error);
    fuzz_check_text(run, result ? boxeval_classification_render(result, run->format, &run->error) : NULL);
    boxeval_classification_free(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    byte_stream bytes = {data, data + size};
    fuzz_run run = {.format = BOXEVAL_FORMAT_JSON};
    const unsigned shape_kinds =
        consume_index(&bytes, 256); /* bits: masks, keypoints, rotated boxes, no boxes */
    const char *iou_type =
        (const char *[]){"bbox", "segm,boundary", "keypoints", "obb"}[consume_index(&bytes, 4)];
    FUZZ_REQUIRE((run.options = boxeval_options_new(&run.error)) &&
                 boxeval_options_set(run.options, "threads", "1", &run.error) &&
                 boxeval_options_set(run.options, "iou-type", iou_type, &run.error) &&
                 (strcmp(iou_type, "keypoints") != 0 ||
                  boxeval_options_set(run.options, "sigmas", "0.1,0.2,0.3", &run.error)));
    input_buffers buffers[2] = {};
    boxeval_shape_input inputs[2];
    for (size_t i = 0; i < 2; i++)
        inputs[i] = consume_input(&bytes, &buffers[i], shape_kinds);
    buffers[0].arrays.scores = NULL;
    buffers[1].arrays.crowd = NULL;
    evaluate_inputs(&run, inputs);
    if (inputs[0].masks)
        evaluate_mask_summaries(&run, inputs);
    classify_arrays(&run, &bytes);
    boxeval_options_free(run.options);
    return 0;
}
