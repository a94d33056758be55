/* Comparable runs in order of one metric, each tested against the best by the paired bootstrap. */
#ifndef BE_ANALYSIS_RANK_LEADERBOARD_H
#define BE_ANALYSIS_RANK_LEADERBOARD_H

#include "analysis/rank/run.h"
#include "base/intern.h"

/* Initialize with {.metric.request = ...}. */
typedef struct be_leaderboard {
    be_rank_metric metric;
    be_run *runs; /* once ordered, in the natural order of their labels */
    size_t run_count, capacity;
    size_t reference_index;  /* of the run that each added one is compared with */
    be_iou_types types;      /* those that all runs have, in the first run's order */
    be_bootstrap resampling; /* without models; `resample_count` is 0 if no run was resampled */
    uint64_t pairing_key;
    size_t image_count; /* once ordered, the most that a run has, since predictions can add backgrounds */
    const be_run **ranked_runs; /* best first; NULL until they are ordered */
    be_intern labels;
    size_t *label_uses, label_capacity; /* parallel to `labels` */
    be_notes notes;
} be_leaderboard;

typedef struct be_evaluated_run {
    const be_evaluation *evaluation;
    const be_options *options; /* of its scoring, and of the bootstrap */
    const be_notes *notes;
    bool shares_ground_truth, keeps_curve;
} be_evaluated_run;

/* A printable copy that the leaderboard owns, numbered if it is repeated. NULL if memory runs out. */
const char *be_reserve_label(be_leaderboard *board, const char *label);

/* `label` is from be_reserve_label. Both reject a run that is not comparable with the others. */
[[nodiscard]] bool be_add_evaluated_run(be_leaderboard *board, const char *label,
                                        const be_evaluated_run *source, boxeval_error *error);
[[nodiscard]] bool be_add_saved_run(be_leaderboard *board, const char *label, be_baseline *report,
                                    boxeval_error *error);
/* Fails unless `run` has the ground truth and the settings of the others. */
[[nodiscard]] bool be_check_comparable_run(const be_leaderboard *board, const be_run *run,
                                           boxeval_error *error);

/* `expects_bootstrap` adds a note about the runs that could not be resampled. */
[[nodiscard]] bool be_order_runs(be_leaderboard *board, bool expects_bootstrap, boxeval_error *error);
void be_leaderboard_free(be_leaderboard *board);

typedef enum be_standing : uint8_t {
    BE_STANDING_BEST,
    BE_STANDING_TIED, /* the bootstrap cannot tell it from the best */
    BE_STANDING_WORSE,
    BE_STANDING_UNTESTED,
    BE_STANDING_COUNT
} be_standing;

be_standing be_get_standing(const be_leaderboard *board, const be_run *run);

static inline bool be_has_ties_tested(const be_leaderboard *board) {
    return board->ranked_runs[0]->samples.values != NULL;
}

/* A metric's name, after its IoU type unless that is the first: "mAP", "segm.mAP". */
typedef struct be_metric_key {
    char text[96];
} be_metric_key;
be_metric_key be_format_metric_key(const be_leaderboard *board, const be_iou_type *iou_type,
                                   const char *name);

static inline be_metric_key be_format_rank_metric(const be_leaderboard *board) {
    return be_format_metric_key(board, board->metric.iou_type, board->metric.name);
}

#endif
