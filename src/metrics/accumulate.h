/* Converts one class's ranked predictions to a precision-recall curve for each area range and IoU
 * threshold. */
#ifndef BE_METRICS_ACCUMULATE_H
#define BE_METRICS_ACCUMULATE_H

#include "metrics/match_bitmaps.h"
#include "metrics/params.h"

/* The arrays that AP and AR average. Every pointer is NULL if the class has no object in the range. */
typedef struct be_pr_arrays {
    const be_value_run *precision; /* of the columns threshold * be_get_point_count + point */
    double *scores; /* for the same columns: the score at each recall point, or 0; only with keep_scores */
    const be_value_run
        *recall; /* of the columns limit * threshold_count + threshold: extra_max_dets, then max_dets */
    const be_value_run *miss_rate; /* of a column for each threshold: MR-2; only with has_miss_rate */
} be_pr_arrays;

/* Per-thread buffers, reused across classes with the same parameters. Initialize with {.isa = ...}. */
typedef struct be_accumulator {
    be_isa isa;
    be_match_bitmaps bitmaps;
    uint32_t *cumulative_fp;
    be_value_run *runs;
    size_t tp_capacity, run_capacity;
    be_value_run *shared_block; /* the last of `arena` that holds the runs of many classes */
    size_t shared_count, shared_capacity;
    be_arena arena; /* owns the be_pr_arrays; the caller takes its blocks */
} be_accumulator;

/* Sets arrays[range] for those of the first `range_count` area ranges of `ranking` that have objects of the
 * class, and fills the class's operating bitmap if `ranking` has those. There is an accumulator for each
 * thread. False if allocation fails. */
bool be_accumulate(be_accumulator *accumulators, unsigned thread_count, const be_ranking *ranking,
                   const be_eval_params *params, size_t class_index, size_t range_count,
                   be_pr_arrays *arrays);
/* Replaces the recalls at extra_max_dets[limit] with those of `source`, which has no extra_max_dets. False if
 * allocation fails. */
[[nodiscard]] bool be_replace_recalls(be_pr_arrays *arrays, const be_pr_arrays *source,
                                      const be_eval_params *params, size_t limit, be_arena *arena);
void be_accumulator_free(be_accumulator *accumulator);

#endif
