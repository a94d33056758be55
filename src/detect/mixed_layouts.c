#include "detect/mixed_layouts.h"

/* The sampled images, by whether the format in force gives them a close match. */
typedef struct image_partition {
    be_overlap_statistics overlap;
    bool has_close_match[BE_OVERLAP_SAMPLE_SIZE];
    size_t unmatched_object_count; /* the findable objects of the other images */
} image_partition;

static void partition_images(image_partition *partition, const be_overlap_sample *sample) {
    const struct be_sampled_match *match = partition->overlap.matches;
    for (size_t index = 0; index < sample->sampled_image_count; index++) {
        const struct be_sampled_image image = sample->sampled_images[index];
        for (size_t i = 0; i < image.object_count; i++, match++)
            partition->has_close_match[index] |= match->iou >= BE_CLOSE_IOU;
        if (!partition->has_close_match[index])
            partition->unmatched_object_count += BE_MIN(image.object_count, image.prediction_count);
    }
}

/* A model's own failures match under another layout only by chance, so most of them stay unmatched. */
static be_second_layout test_layout(const be_overlap_sample *sample, const image_partition *partition,
                                    const be_box_format *formats) {
    const be_overlap_statistics alternative =
        be_compute_partial_overlap(sample, formats, partition->has_close_match);
    be_second_layout result = {.layout = formats[BE_INPUT_PRED].layout};
    size_t win_count = 0;
    for (size_t index = 0, object = 0; index < sample->sampled_image_count; index++) {
        const size_t previous_count = win_count;
        for (size_t i = 0; i < sample->sampled_images[index].object_count; i++, object++)
            win_count += alternative.matches[object].iou >= BE_CLOSE_IOU &&
                         partition->overlap.matches[object].iou < BE_MATCH_IOU;
        if (win_count > previous_count && !result.image_count++)
            result.example_image = sample->sampled_images[index].image;
    }
    const bool is_established =
        win_count >= BE_MIN_CLOSE_WINS && result.image_count >= BE_MIN_SECOND_LAYOUT_IMAGES &&
        be_reaches_fraction(win_count, partition->unmatched_object_count, BE_CLOSE_WIN_FRACTION);
    return is_established ? result : (be_second_layout){};
}

be_second_layout be_detect_second_layout(const be_overlap_sample *sample, const be_box_format *formats) {
    image_partition partition = {.overlap = be_compute_overlap_statistics(sample, formats)};
    partition_images(&partition, sample);
    if (partition.unmatched_object_count < BE_MIN_CLOSE_WINS ||
        partition.overlap.close_count < BE_MIN_SHARD_CLOSE_MATCHES)
        return (be_second_layout){};
    for (be_layout layout = BE_LAYOUT_XYWH; layout < BE_LAYOUT_COUNT; layout++) {
        if (layout == formats[BE_INPUT_PRED].layout)
            continue;
        const be_box_format alternatives[] = {formats[BE_INPUT_GT],
                                              {layout, formats[BE_INPUT_PRED].score_first}};
        const be_second_layout result = test_layout(sample, &partition, alternatives);
        if (result.image_count)
            return result;
    }
    return (be_second_layout){};
}
