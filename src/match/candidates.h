/* The candidates of a prediction, and the state of the objects that they compete for. */
#ifndef BE_MATCH_CANDIDATES_H
#define BE_MATCH_CANDIDATES_H

#include <stdatomic.h>

#include "base/bytes.h"
#include "match/match_params.h"

typedef struct be_object_state {
    uint64_t ignored; /* lanes */
    /* Lanes. One thread at a time sets bits, while others may read them to prune candidates. */
    _Atomic uint64_t matched;
    bool is_crowd, is_dropped;
} be_object_state;

/* A prediction with an object whose overlap meets a threshold. */
typedef struct be_candidate {
    double overlap;
    uint64_t lanes;  /* whose threshold it meets */
    uint32_t object; /* its index in the image */
    uint32_t prediction;
} be_candidate;

/* By prediction. Initialize with {}. */
typedef struct be_candidate_list {
    be_candidate *items;
    size_t count, capacity;
} be_candidate_list;

BE_INLINE uint64_t be_get_matched_lanes(const be_object_state *state) {
    return atomic_load_explicit(&state->matched, memory_order_relaxed);
}

BE_INLINE void be_add_matched_lanes(be_object_state *state, uint64_t lanes) {
    atomic_store_explicit(&state->matched, be_get_matched_lanes(state) | lanes, memory_order_relaxed);
}

/* The lanes in which the candidate's object is unmatched and, by `is_counted`, counted or ignored. */
BE_INLINE uint64_t be_get_available_lanes(const be_object_state *objects, const be_candidate *candidate,
                                          bool is_counted) {
    const be_object_state *state = &objects[candidate->object];
    return candidate->lanes & ~be_get_matched_lanes(state) & (is_counted ? ~state->ignored : state->ignored);
}

/* The pairs of one prediction that is near many objects. */
typedef struct be_pruning {
    uint32_t prediction;
    uint32_t pending_count; /* earlier predictions whose matches `objects` may not reflect yet */
    const uint32_t *object_rows;
    const double *overlaps; /* NaN for a pair to omit */
    uint32_t *links;        /* scratch */
    size_t count;           /* of each of those three */
    double min_overlap, max_overlap;
    const be_object_state *objects;
    uint32_t first_object, object_count;
    const double *thresholds; /* as in be_matcher */
    uint64_t first_lanes;
} be_pruning;

/* Writes the candidates that assignment may select, and few others. Returns their count. `candidates` needs
 * an element for each pair. */
size_t be_prune_pairs(be_candidate *candidates, const be_pruning *pruning, const be_match_params *params);

#endif
