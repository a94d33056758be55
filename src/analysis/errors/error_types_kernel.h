/* Internal declarations for error_types.c and its kernel. */
#ifndef BE_ANALYSIS_ERRORS_ERROR_TYPES_KERNEL_H
#define BE_ANALYSIS_ERRORS_ERROR_TYPES_KERNEL_H

#include "analysis/errors/error_types.h"
#include "base/parallel.h"
#include "match/pair_batch.h"

/* Per-thread buffers, padded to avoid false sharing. */
typedef struct be_error_worker {
    be_pair_finder finder;
    be_pair_batch batch;
    be_pair_id *pair_ids; /* scratch space for be_find_pairs */
    size_t id_capacity;
    char padding[BE_CACHE_LINE];
} be_error_worker;

typedef struct be_error_params {
    const be_eval_set *eval_set;
    const be_match_params *match_params;
    be_span thresholds; /* of `match_params`; only the operating lane unless it has `matched_lanes` */
    const be_match_store *matches;
    double min_score, confidence;
} be_error_params;

/* For each threshold, an IoU and the next higher double. Padded with NaN. */
typedef struct be_iou_bounds {
    double inclusive[BE_ERROR_MASK_BITS], exclusive[BE_ERROR_MASK_BITS];
} be_iou_bounds;

typedef struct be_error_context {
    be_error_params params;
    be_threshold_errors output; /* without `matched_lanes`, only the labels are set */
    be_iou_bounds foreground, background;
    size_t chunk_count;
    be_error_worker *workers;
} be_error_context;

/* A be_task that classifies one chunk of the images. `context` is a be_error_context. */
typedef bool be_classify_error_chunk_kernel(void *context, size_t chunk, unsigned worker_index);
BE_DECLARE_KERNEL(be_classify_error_chunk_kernel, be_classify_error_chunk);

#endif
