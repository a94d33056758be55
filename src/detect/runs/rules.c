#include "detect/runs/rules.h"

#include "base/memory.h"

/* A detector's own duplicates look the same in an image with few rows. */
static bool is_certain_copy(const be_image_copies *copies) {
    return copies->replay_length > 1 ||
           (copies->factor > 1 &&
            copies->distinct_count >= (copies->is_interleaved ? BE_MIN_INTERLEAVED_ROWS : 2));
}

void be_add_image_copies(be_copy_statistics *statistics, const be_image_copies *copies) {
    (is_certain_copy(copies) ? statistics->certain_counts : statistics->uncertain_counts)[copies->is_split]++;
    statistics->full_copy_count += copies->factor > 1;
    statistics->distinct_row_count += copies->factor > 1 ? copies->distinct_count : 0;
}

/* An uncertain image follows the majority, or the certain images that are arranged as it is. */
bool be_is_copy(const be_copy_statistics *statistics, const be_image_copies *copies) {
    return is_certain_copy(copies) ||
           (copies->factor > 1 && be_is_majority(statistics->full_copy_count, statistics->image_count) &&
            statistics->distinct_row_count > 1) ||
           statistics->certain_counts[copies->is_split] >=
               BE_MIN(statistics->uncertain_counts[copies->is_split], BE_MIN_CERTAIN_IMAGES);
}

bool be_may_be_padded_blocks(size_t revisit_count, size_t block_count) {
    return revisit_count && BE_ORIGINALS_PER_REPEAT_LIMIT * revisit_count < block_count - revisit_count;
}

/* A sampler pads with fewer images than there are shards, or with a minority where it pads whole batches. */
bool be_may_be_padded_shards(size_t copy_count, size_t image_count, size_t shard_count) {
    return !be_is_majority(copy_count, image_count) || copy_count < BE_MIN(shard_count, image_count);
}

bool be_is_relabeled_run(size_t redetected_count, size_t shared_count) {
    return redetected_count >= BE_MIN_REVISITS_PER_PASS && be_is_majority(redetected_count, shared_count);
}

be_pass_evidence be_detect_second_pass(const be_pass_statistics *passes) {
    const size_t full_pass_length = passes->block_count - passes->revisit_count;
    if (passes->revisit_count < BE_MIN_REVISITS_PER_PASS * (passes->pass_count - 1) ||
        passes->pass_count * full_pass_length > BE_MAX_PASS_DILUTION * passes->block_count)
        return BE_PASS_NONE;
    if (passes->ascending_count >= BE_MIN_REVISITS_PER_PASS &&
        be_reaches_fraction(passes->ascending_count, passes->revisit_count - 1, BE_MIN_REPLAYED_FRACTION))
        return BE_PASS_REPLAYED_ORDER;
    const bool is_grouped = passes->image_count >= BE_MIN_REVISITS_PER_PASS &&
                            passes->row_count >= BE_MIN_GROUPED_BLOCK_ROWS * passes->block_count &&
                            passes->block_count <= passes->pass_count * passes->image_count;
    return is_grouped ? BE_PASS_GROUPED_ROWS : BE_PASS_NONE;
}

void be_add_dump(be_dump_statistics *statistics, size_t row_count, be_order_fit fit, bool restarts_early) {
    statistics->max_restarts = BE_MAX(statistics->max_restarts, fit.restart_count);
    statistics->informative_count += fit.step_count >= BE_MIN_SCORE_STEPS;
    statistics->restarted_count += fit.step_count >= BE_MIN_SCORE_STEPS && fit.restart_count;
    statistics->long_restart_count +=
        restarts_early && fit.head_count >= BE_MIN_LONG_SEQUENCE_ROWS &&
        row_count - fit.head_count >= BE_MIN_LONG_SEQUENCE_ROWS * fit.restart_count;
    statistics->counts_by_steps[BE_MIN(fit.step_count, BE_MAX_SCORE_STEPS)]++;
}

/* The probability that random permutations all have at most `max_restarts` descents. `descents` is a row of
 * the Eulerian numbers, normalized to sum to 1. */
static double compute_unsorted_probability(const be_dump_statistics *statistics) {
    double descents[BE_MAX_SCORE_STEPS + 1] = {1}, probability = 1;
    for (size_t steps = 1; steps <= BE_MAX_SCORE_STEPS; steps++) {
        for (size_t k = steps + 1; k--;)
            descents[k] =
                ((double)(k + 1) * descents[k] + (k ? (double)(steps + 1 - k) * descents[k - 1] : 0)) /
                (double)(steps + 1);
        double factor = 0;
        for (size_t k = 0; k <= BE_MIN(statistics->max_restarts, steps); k++)
            factor += descents[k];
        for (size_t i = 0;
             i < statistics->counts_by_steps[steps] && probability > BE_MAX_UNSORTED_PROBABILITY; i++)
            probability *= factor;
    }
    return probability;
}

bool be_has_restarted_dumps(const be_dump_statistics *statistics) {
    const bool is_widespread = statistics->restarted_count &&
                               be_reaches_fraction(statistics->restarted_count, statistics->informative_count,
                                                   BE_MIN_RESTARTED_FRACTION);
    return statistics->max_restarts < BE_MAX_SCORE_STEPS &&
           (statistics->long_restart_count || is_widespread) &&
           compute_unsorted_probability(statistics) <= BE_MAX_UNSORTED_PROBABILITY;
}

size_t be_choose_redetection_stride(size_t image_count) {
    return image_count / BE_MAX_REDETECTION_IMAGES + 1;
}

static bool is_run_boundary(const be_redetection *items, size_t count, double boundary) {
    size_t spanning_count = 0, increase_count = 0, decrease_count = 0;
    for (size_t i = 0; i < count; i++)
        if (items[i].positions[0] < boundary && boundary <= items[i].positions[1]) {
            spanning_count++;
            increase_count += items[i].score_change > 0;
            decrease_count += items[i].score_change < 0;
        }
    return (2.0 * (double)spanning_count - (double)count) / sqrt((double)count) >= BE_MIN_SPANNING_Z_SCORE &&
           be_reaches_fraction(spanning_count, count, BE_MIN_SPANNING_FRACTION) &&
           be_reaches_fraction(BE_MIN(increase_count, decrease_count), spanning_count,
                               BE_MIN_SCORE_DIRECTION_FRACTION);
}

bool be_has_run_boundary(const be_redetection *items, size_t count, size_t sampled_count) {
    for (size_t i = 0; i < count && be_is_majority(count, sampled_count); i++)
        if (is_run_boundary(items, count, items[i].positions[1]))
            return true;
    return false;
}

bool be_is_partition(const be_separation *separation) {
    const be_value_range *scores = separation->scores;
    const size_t separated_count = BE_MAX(
        separation->by_position_count, BE_MAX(separation->by_area_counts[0], separation->by_area_counts[1]));
    return scores[0].min > scores[1].max || scores[0].max < scores[1].min ||
           (be_reaches_fraction(separated_count, separation->image_count, BE_MIN_SEPARATED_FRACTION) &&
            !be_is_majority(separation->overlapping_count, separation->image_count));
}
