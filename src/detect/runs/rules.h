/* Whether predictions are one run or several, from counts alone. */
#ifndef BE_DETECT_RUNS_RULES_H
#define BE_DETECT_RUNS_RULES_H

#include <stdint.h>

#include "detect/statistics.h"
#include "detect/thresholds.h"

/* The repeated rows of one image. */
typedef struct be_image_copies {
    uint32_t image;
    uint32_t factor; /* the greatest common divisor of the rows' multiplicities; 1 for a partial copy */
    uint32_t distinct_count, replay_length;
    bool is_interleaved; /* equal rows are adjacent */
    bool is_split;       /* the image has several blocks */
} be_image_copies;

/* Set `image_count`, and zero the rest. */
typedef struct be_copy_statistics {
    size_t image_count;
    size_t full_copy_count, distinct_row_count;    /* of the images that are copied whole */
    size_t certain_counts[2], uncertain_counts[2]; /* by `is_split` */
} be_copy_statistics;

void be_add_image_copies(be_copy_statistics *statistics, const be_image_copies *copies);
/* Whether the repeated rows are copies, and not the detector's own duplicates. */
bool be_is_copy(const be_copy_statistics *statistics, const be_image_copies *copies);
/* Whether so few blocks are revisits that a sampler can have repeated them. */
bool be_may_be_padded_blocks(size_t revisit_count, size_t block_count);
/* The same for images that several shards have. */
bool be_may_be_padded_shards(size_t copy_count, size_t image_count, size_t shard_count);
/* Whether a shard with other classes detects the objects of earlier shards, in `shared_count` images. */
bool be_is_relabeled_run(size_t redetected_count, size_t shared_count);

/* The order of the blocks in a file for all images. A pass ends where a block revisits one of that pass. */
typedef struct be_pass_statistics {
    size_t row_count, image_count, block_count, revisit_count, pass_count;
    size_t ascending_count; /* revisits of a later block than the revisit before */
} be_pass_statistics;

typedef enum be_pass_evidence : uint8_t {
    BE_PASS_NONE,
    BE_PASS_REPLAYED_ORDER, /* images repeat in their original order */
    BE_PASS_GROUPED_ROWS,   /* each pass has an image's rows adjacent */
} be_pass_evidence;

be_pass_evidence be_detect_second_pass(const be_pass_statistics *statistics);

/* How a range of rows divides into sequences that are sorted in one order. */
typedef struct be_order_fit {
    size_t step_count;    /* adjacent rows that the order compares and whose scores differ */
    size_t restart_count; /* one less than the sequences */
    size_t head_count;    /* the rows of the first sequence */
} be_order_fit;

/* For one order, of the files for single images. Initialize with {}. */
typedef struct be_dump_statistics {
    size_t max_restarts;
    size_t informative_count, restarted_count; /* dumps with enough steps, and those of them that restart */
    size_t long_restart_count;
    size_t counts_by_steps[BE_MAX_SCORE_STEPS + 1];
} be_dump_statistics;

/* `restarts_early`: the second sequence starts before the middle of the first. A detector that sorts
 * imperfectly steps back less far. */
void be_add_dump(be_dump_statistics *statistics, size_t row_count, be_order_fit fit, bool restarts_early);
/* Whether the dumps are a few sorted sequences each, and too orderly for a detector that does not sort. */
bool be_has_restarted_dumps(const be_dump_statistics *statistics);

/* The first two detections of an image's best box. */
typedef struct be_redetection {
    uint32_t image;
    double positions[2]; /* as fractions of their file, since each file is appended to separately */
    double score_change;
} be_redetection;

/* One image in this many is searched for a redetection. */
size_t be_choose_redetection_stride(size_t image_count);
/* Whether most of the sampled images are detected again after one common position. */
bool be_has_run_boundary(const be_redetection *items, size_t count, size_t sampled_count);

/* Counts of the ways in which the earlier and the later rows of images are separated. Initialize with {}. */
typedef struct be_separation {
    size_t image_count, by_position_count, by_area_counts[2];
    size_t overlapping_count; /* a later row overlaps the best earlier one, as in a shifted second run */
    be_value_range scores[2]; /* of all earlier rows and of all later rows */
} be_separation;

/* Whether the rows are one run divided by a score threshold, into tiles or by box area. */
bool be_is_partition(const be_separation *separation);

#endif
