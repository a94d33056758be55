/* The assignment rules: which of its candidates one prediction matches in each lane. For the kernel. */
#ifndef BE_MATCH_ASSIGNMENT_H
#define BE_MATCH_ASSIGNMENT_H

#include "match/candidates.h"
#include "match/match_store.h"

typedef struct be_assignment {
    be_object_state *objects; /* of the image */
    uint32_t first_object;    /* the row of objects[0] */
    unsigned operating_lane;
    bool ties_to_earlier;
    const be_candidate *candidates; /* of one prediction */
    size_t count;
    be_matched_pair *log; /* NULL, or parallel to `candidates` */
} be_assignment;

BE_INLINE bool be_is_better_candidate(const be_assignment *assignment, const be_candidate *candidate,
                                      const be_candidate *best) {
    return !best || candidate->overlap > best->overlap ||
           (candidate->overlap == best->overlap &&
            (candidate->object < best->object) == assignment->ties_to_earlier);
}

BE_INLINE void be_log_lanes(const be_assignment *assignment, const be_candidate *candidate, uint64_t lanes) {
    if (assignment->log)
        assignment->log[candidate - assignment->candidates].lanes |= lanes;
}

/* Makes the candidate's object the `matched_object` of `result`, if `lanes` contains the operating lane. */
BE_INLINE void be_set_matched_object(const be_assignment *assignment, const be_candidate *candidate,
                                     uint64_t lanes, be_match_result *result) {
    const uint32_t mask = -(uint32_t)(lanes >> assignment->operating_lane & 1);
    result->matched_object =
        (result->matched_object & ~mask) | ((assignment->first_object + candidate->object) & mask);
}

BE_INLINE void be_assign_object(const be_assignment *assignment, const be_candidate *candidate,
                                uint64_t lanes, be_match_result *result) {
    be_object_state *state = &assignment->objects[candidate->object];
    be_log_lanes(assignment, candidate, lanes);
    be_add_matched_lanes(state, lanes & ((uint64_t)state->is_crowd - 1));
    be_set_matched_object(assignment, candidate, lanes, result);
    result->tp |= lanes & ~state->ignored;
    result->ignored |= lanes & state->ignored;
}

/* Assigns to each unassigned lane of `result` its best available object: a counted one with `is_counted`,
 * otherwise an ignored one. */
BE_INLINE void be_assign_best_available(const be_assignment *assignment, bool is_counted,
                                        be_match_result *result) {
    const be_candidate *candidates = assignment->candidates;
    for (uint64_t pending_lanes = ~(result->tp | result->ignored); pending_lanes;) {
        const be_candidate *best = NULL;
        uint64_t available_lanes = 0;
        for (const be_candidate *candidate = candidates; candidate < candidates + assignment->count;
             candidate++) {
            const uint64_t lanes =
                be_get_available_lanes(assignment->objects, candidate, is_counted) & pending_lanes;
            available_lanes |= lanes;
            if (lanes && be_is_better_candidate(assignment, candidate, best))
                best = candidate;
        }
        if (!best)
            return;
        const uint64_t lanes = be_get_available_lanes(assignment->objects, best, is_counted) & pending_lanes;
        be_assign_object(assignment, best, lanes, result);
        pending_lanes = available_lanes & ~lanes;
    }
}

BE_INLINE be_match_result be_match_greedily(const be_assignment *assignment) {
    be_match_result result = {.matched_object = BE_NONE};
    const be_candidate *first = assignment->candidates;
    if (BE_LIKELY(assignment->count == 1)) {
        be_assign_object(assignment, first,
                         first->lanes & ~be_get_matched_lanes(&assignment->objects[first->object]), &result);
        return result;
    }
    be_assign_best_available(assignment, true, &result);
    be_assign_best_available(assignment, false, &result);
    return result;
}

/* Matches only the highest-overlap candidate. With `matches_crowds`, that is the best ordinary object, and
 * then the best crowd in the remaining lanes. */
BE_INLINE be_match_result be_match_best_only(const be_assignment *assignment, bool matches_crowds,
                                             const double *scores) {
    const be_candidate *best[2] = {}, *candidates = assignment->candidates;
    for (const be_candidate *candidate = candidates; candidate < candidates + assignment->count;
         candidate++) {
        const bool is_crowd = matches_crowds && assignment->objects[candidate->object].is_crowd;
        if (be_is_better_candidate(assignment, candidate, best[is_crowd]))
            best[is_crowd] = candidate;
    }
    be_match_result result = {.matched_object = BE_NONE};
    for (size_t is_crowd = 0; is_crowd < BE_COUNT(best); is_crowd++) {
        const be_candidate *candidate = best[is_crowd];
        if (!candidate)
            continue;
        be_object_state *state = &assignment->objects[candidate->object];
        const uint64_t lanes = candidate->lanes & ~(result.tp | result.ignored);
        const bool can_match = !is_crowd || scores[candidate->prediction] > 0;
        const uint64_t tp = can_match ? lanes & be_get_available_lanes(assignment->objects, candidate, true)
                                      : 0,
                       ignored = lanes & (is_crowd ? ~tp : state->ignored);
        be_add_matched_lanes(state, tp);
        be_log_lanes(assignment, candidate, tp | ignored);
        be_set_matched_object(assignment, candidate, lanes, &result);
        result.tp |= tp;
        result.ignored |= ignored;
    }
    return result;
}

#endif
