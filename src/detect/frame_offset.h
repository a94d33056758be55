/* Whether the predictions number their frames from another base than the ground truth. Consecutive frames are
 * so similar that the only other symptom is a lower score. */
#ifndef BE_DETECT_FRAME_OFFSET_H
#define BE_DETECT_FRAME_OFFSET_H

#include "detect/sample.h"

/* Added to the predictions' frame numbers, after --frame-offset. */
static const int be_alternative_frame_offsets[] = {1, -1};

typedef struct be_frame_range {
    int64_t first, last;
} be_frame_range;

typedef struct be_frame_statistics {
    int64_t first_frame; /* of the ground truth */
    be_frame_range labeled,
        predicted; /* the frames with objects; those with predictions, as the file numbers them */
    /* Predicted frames that the ground truth lacks: with `offset`, and with each alternative offset too. */
    size_t unknown_count, shifted_unknown_counts[BE_COUNT(be_alternative_frame_offsets)];
    bool lists_all_frames;
    int offset; /* --frame-offset */
    bool is_offset_explicit;
} be_frame_statistics;

/* The offset that the ranges of frame numbers suggest, which is `frames->offset` if they fit it. */
static inline int be_detect_offset_from_range(const be_frame_statistics *frames) {
    const int offset = frames->offset;
    if (frames->predicted.first == frames->labeled.first && frames->predicted.last == frames->labeled.last &&
        offset)
        return 0;
    if (frames->predicted.first + offset == 0 && frames->first_frame == 1)
        return offset + 1;
    /* The model may have found nothing in the first frame, so an explicit offset overrules this. */
    if (frames->predicted.first == 1 && frames->labeled.first == 0 && !frames->is_offset_explicit)
        return -1;
    for (size_t i = 0; i < BE_COUNT(be_alternative_frame_offsets); i++)
        if (frames->lists_all_frames && frames->unknown_count && !frames->shifted_unknown_counts[i])
            return offset + be_alternative_frame_offsets[i];
    return offset;
}

/* Counts a prediction with these best IoUs in the shifted frame and in its own. There is no margin: slow
 * objects change the IoU by less than a detector's noise. */
static inline void be_compare_frame_overlap(be_overlap_comparison *result, double shifted_iou, double iou) {
    result->wins += shifted_iou >= BE_MATCH_IOU && shifted_iou > iou;
    result->losses += iou >= BE_MATCH_IOU && iou > shifted_iou;
}

/* A sign test. */
static inline bool be_is_frame_shift_better(be_overlap_comparison result) {
    const double wins = (double)result.wins, losses = (double)result.losses;
    return result.losses ? wins > BE_FRAME_WIN_FACTOR * losses &&
                               wins - losses >= BE_FRAME_WIN_SIGMAS * sqrt(wins + losses)
                         : result.wins >= BE_MIN_FRAME_WINS;
}

#endif
