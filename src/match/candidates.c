/* Pruning. A prediction matches at most one object in each lane. So if N earlier predictions are still to be
 * assigned, a prediction's match in a lane is among the N + 1 best objects that are available there now. The
 * pairs are binned by overlap, and only the bins that contain those objects are examined. */
#include "match/candidates.h"

#include "base/simd.h"

#define MAX_BIN_COUNT 1024
#define PAIRS_PER_BIN 8
#define GROUP_COUNT 2

/* Counted and ignored objects are assigned separately, so each group has its own lanes. */
typedef uint64_t group_lanes __attribute__((vector_size(GROUP_COUNT * sizeof(uint64_t))));

/* Linked lists of pairs. The first bin has the best pairs; an extra last one has those below the threshold.
 */
typedef struct pair_bins {
    group_lanes lanes[MAX_BIN_COUNT + 1]; /* the union of get_contested_lanes */
    uint32_t heads[MAX_BIN_COUNT + 1];    /* 1 + an index, or 0 */
    size_t count;
} pair_bins;

/* With best_only, the groups are ordinary objects and crowds, and matched objects still compete. */
BE_INLINE group_lanes get_contested_lanes(const be_object_state *state, bool best_only) {
    if (best_only)
        return (group_lanes){!state->is_crowd, state->is_crowd};
    return ((group_lanes){UINT64_MAX, 0} ^ state->ignored) & ~be_get_matched_lanes(state);
}

BE_INLINE void add_pairs(pair_bins *bins, be_pruning pruning, double origin, double scale, bool is_by_object,
                         bool best_only) {
    const double last_bin = (double)bins->count;
    for (size_t i = 0; i < pruning.count; i++) {
        const uint32_t object = pruning.object_rows[i] - pruning.first_object;
        const double value = is_by_object ? object : pruning.overlaps[i], position = (origin - value) * scale;
        const size_t bin = (size_t)(int32_t)BE_MIN(position, last_bin); /* NaN gives last_bin */
        bins->lanes[bin] |= get_contested_lanes(&pruning.objects[object], best_only);
        pruning.links[i] = bins->heads[bin];
        bins->heads[bin] = (uint32_t)i + 1;
    }
}

static void fill_bins(pair_bins *bins, const be_pruning *pruning, const be_match_params *params) {
    bins->count = BE_MIN(pruning->count / PAIRS_PER_BIN + 2, MAX_BIN_COUNT);
    memset(bins->lanes, 0, (bins->count + 1) * sizeof *bins->lanes);
    memset(bins->heads, 0, (bins->count + 1) * sizeof *bins->heads);
    const double low = BE_MAX(pruning->min_overlap, pruning->thresholds[0]), high = pruning->max_overlap,
                 bin_span = (double)(bins->count - 1), scale = bin_span / (high - low);
    if (high < low)
        return;
    if (pruning->min_overlap == high) { /* all tie, so the object order decides */
        const double object_scale = bin_span / pruning->object_count;
        add_pairs(bins, *pruning, params->ties_to_earlier ? 0 : pruning->object_count,
                  params->ties_to_earlier ? -object_scale : object_scale, true, params->best_only);
    } else if (!isfinite(high) || !isfinite(scale)) {
        add_pairs(bins, *pruning, 0, 0, true, params->best_only);
    } else if (params->best_only) {
        add_pairs(bins, *pruning, high, scale, false, true);
    } else {
        add_pairs(bins, *pruning, high, scale, false, false);
    }
}

size_t be_prune_pairs(be_candidate *candidates, const be_pruning *pruning, const be_match_params *params) {
    pair_bins bins;
    fill_bins(&bins, pruning, params);
    const size_t depth = params->best_only ? 1 : (size_t)pruning->pending_count + 1;
    uint32_t lane_counts[GROUP_COUNT][BE_MAX_LANES] = {};
    group_lanes open_lanes = {UINT64_MAX, UINT64_MAX}; /* with fewer than `depth` candidates */
    size_t count = 0;
    for (size_t bin = 0; bin < bins.count; bin++) {
        /* A bin is unsorted, so a lane that fills up in it keeps all its candidates there. */
        const group_lanes bin_lanes = bins.lanes[bin] & open_lanes;
        uint64_t common_lanes = UINT64_MAX; /* a later bin meets no other threshold */
        for (uint32_t link = bin_lanes[0] | bin_lanes[1] ? bins.heads[bin] : 0; link;
             link = pruning->links[link - 1]) {
            const double overlap = pruning->overlaps[link - 1];
            const uint32_t object = pruning->object_rows[link - 1] - pruning->first_object;
            const group_lanes contested =
                get_contested_lanes(&pruning->objects[object], params->best_only) & bin_lanes;
            if (!(contested[0] | contested[1]) || isnan(overlap))
                continue;
            const uint64_t met_lanes =
                be_mask_thresholds_met(overlap, pruning->thresholds, params->threshold_count) *
                pruning->first_lanes;
            const group_lanes lanes = contested & met_lanes;
            common_lanes &= met_lanes;
            for (size_t group = 0; group < GROUP_COUNT; group++)
                BE_FOR_EACH_BIT (lane, lanes[group] & open_lanes[group]) {
                    open_lanes[group] ^= (uint64_t)(++lane_counts[group][lane] == depth) << lane;
                }
            candidates[count] = (be_candidate){overlap, met_lanes, object, pruning->prediction};
            count += (lanes[0] | lanes[1]) != 0;
        }
        open_lanes &= common_lanes;
    }
    return count;
}
