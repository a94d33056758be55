/* Internal declarations for match.c and its kernel. */
#ifndef BE_MATCH_MATCHER_H
#define BE_MATCH_MATCHER_H

#include "base/parallel.h"
#include "match/candidates.h"
#include "match/match.h"
#include "match/pair_batch.h"

#define BE_RESULT_BLOCK_SIZE 256 /* results that a thread reserves at a time */

/* The state of one class in the current image, in federated matching. */
typedef struct be_class_state {
    bool is_evaluated, is_not_exhaustive;
} be_class_state;

/* The output of the search for some predictions, and the input of their assignment. */
typedef struct be_match_slot {
    be_candidate_list candidates;
    bool has_failed;
    char padding[BE_CACHE_LINE];
} be_match_slot;

/* Per-thread buffers, padded to avoid false sharing. */
typedef struct be_match_worker {
    /* Of the current image */
    be_pair_finder finder;
    be_object_state *objects;
    uint32_t *ranks; /* of each prediction, in its class */
    size_t object_capacity, rank_capacity;
    uint32_t *class_sizes; /* 0 between images */
    be_class_state *class_states;

    be_pair_batch batch;
    be_match_slot slots[BE_SLOTS_PER_THREAD];

    be_class_counts *class_counts;
    size_t truncated_count;
    be_matched_pair *log;
    size_t log_count, log_capacity;
    uint32_t next_result, results_end;
    char padding[BE_CACHE_LINE];
} be_match_worker;

typedef struct be_matcher {
    const be_eval_set *eval_set;
    const be_match_params *params;
    be_match_store *store;
    double thresholds[BE_MAX_THRESHOLDS]; /* for be_mask_thresholds_met */
    uint64_t first_lanes;                 /* of each range */
    be_match_worker *workers;
    unsigned worker_count;
    size_t chunk_count;
    uint64_t large_pair_count; /* see be_is_large_image */
    atomic_uint reserved_result_count;
} be_matcher;

/* The pairs of a prediction and an object in an image, whether or not they overlap. */
static inline uint64_t be_count_possible_pairs(const be_eval_set *eval_set, size_t image) {
    return (uint64_t)be_get_object_rows(eval_set, image).count *
           be_get_prediction_rows(eval_set, image).count;
}

/* Whether `image` may be so much of the work that one thread should not match it alone. */
static inline bool be_is_large_image(const be_matcher *matcher, size_t image) {
    return be_count_possible_pairs(matcher->eval_set, image) >= matcher->large_pair_count;
}

/* A be_task that matches one chunk of the images, except the large ones. `context` is a be_matcher. */
typedef bool be_match_chunk_kernel(void *context, size_t chunk, unsigned worker_index);
BE_DECLARE_KERNEL(be_match_chunk_kernel, be_match_chunk);

/* Matches one large image, with all the workers. False if allocation fails. */
typedef bool be_match_large_image_kernel(be_matcher *matcher, size_t image);
BE_DECLARE_KERNEL(be_match_large_image_kernel, be_match_large_image);

#endif
