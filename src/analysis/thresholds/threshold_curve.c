/* Only the positives are sorted. Negatives, usually the majority, are looked up among them and counted. */
#include "analysis/thresholds/threshold_curve.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "metrics/miss_rate.h"

#define BATCH_SIZE 64        /* lookups whose cache misses overlap */
#define MIN_PER_THREAD 32768 /* negatives */

static size_t count_accepted(be_scores scores, double threshold) {
    size_t accepted_count = 0;
    for (size_t i = 0; i < scores.count; i++)
        accepted_count += scores.values[i] >= threshold;
    return accepted_count;
}

/* A threshold of NaN rejects all samples. */
static be_counts count_samples(const be_binary_samples *samples, double threshold) {
    const double tp = (double)count_accepted(samples->positive, threshold);
    const double fp = (double)count_accepted(samples->negative, threshold);
    return (be_counts){tp, fp, samples->positive_count - tp, samples->negative_count - fp};
}

be_counts be_count_at_threshold(const be_threshold_curve *curve, double threshold) {
    be_counts counts = {};
    for (size_t part = 0; part < curve->part_count; part++)
        counts = be_add_counts(counts, count_samples(&curve->parts[part], threshold));
    return counts;
}

static bool list_steps(be_threshold_curve *curve) {
    const size_t count = curve->last.tp;
    be_sort_item *items = be_alloc(2 * count, sizeof *items), *next = items;
    curve->steps = be_alloc(count, sizeof *curve->steps);
    const bool ok = items && curve->steps;
    for (const be_binary_samples *part = curve->parts; ok && part < curve->parts + curve->part_count; part++)
        for (size_t i = 0; i < part->positive.count; i++)
            *next++ = (be_sort_item){.key = be_make_descending_key(part->positive.values[i])};
    if (ok)
        be_sort(items, items + count, count);
    for (uint32_t i = 0; ok && i < count; i++)
        if (i + 1 == count || items[i + 1].key != items[i].key)
            curve->steps[curve->step_count++] =
                (be_threshold_step){.score = be_get_key_value(items[i].key), .tp = i + 1};
    free(items);
    return ok;
}

/* One thread's chunk of the negatives. Bin 2s counts those just above step s, and 2s + 1 those equal to it.
 */
typedef struct histogram {
    uint32_t *bins;
    uint64_t min_key, max_key;
} histogram;

typedef struct binning_context {
    const be_threshold_curve *curve;
    uint64_t *keys; /* of the steps, followed by a sentinel */
    /* Equal-width buckets of keys from `base_key` on, and the first step in or after each. */
    uint32_t *first_step;
    uint64_t base_key;
    size_t last_bucket;
    unsigned shift;
    histogram *histograms;
    size_t histogram_count;
} binning_context;

static size_t get_bucket(const binning_context *binning, uint64_t key) {
    return BE_MIN((BE_MAX(key, binning->base_key) - binning->base_key) >> binning->shift,
                  binning->last_bucket);
}

static void index_steps(binning_context *binning) {
    const size_t count = binning->curve->step_count;
    for (size_t s = 0; s < count; s++)
        binning->keys[s] = be_make_descending_key(binning->curve->steps[s].score);
    binning->keys[count] = UINT64_MAX;
    /* The extreme keys go to the first and last bucket, since a score of 0 lies a thousand exponents from the
     * rest.
     */
    const size_t margin = count / 256;
    binning->base_key = binning->keys[margin];
    const uint64_t span = count ? binning->keys[count - 1 - margin] - binning->base_key : 0;
    while (span >> binning->shift > 2 * count)
        binning->shift++;
    binning->last_bucket = span >> binning->shift;
    for (size_t bucket = 0, s = 0; bucket <= binning->last_bucket + 1; bucket++) {
        while (s < count && get_bucket(binning, binning->keys[s]) < bucket)
            s++;
        binning->first_step[bucket] = (uint32_t)s;
    }
}

static be_span get_bucket_steps(const binning_context *binning, uint64_t key) {
    const uint32_t *bounds = &binning->first_step[get_bucket(binning, key)];
    return (be_span){bounds[0], bounds[1] - bounds[0]};
}

/* The first step of `steps` whose key is at least `key`, or else the one after them. */
static size_t find_step(const binning_context *binning, be_span steps, uint64_t key) {
    size_t step = steps.first;
    for (size_t remaining = steps.count; remaining > 1; remaining -= remaining / 2)
        step += binning->keys[step + remaining / 2] < key ? remaining / 2 : 0;
    return step + (binning->keys[step] < key);
}

static void bin_batch(const binning_context *binning, histogram *output, const double *scores, size_t count) {
    uint64_t keys[BATCH_SIZE], min_key = UINT64_MAX, max_key = 0;
    for (size_t i = 0; i < count; i++) {
        keys[i] = be_make_descending_key(scores[i]);
        min_key = BE_MIN(min_key, keys[i]);
        max_key = BE_MAX(max_key, keys[i]);
    }
    output->min_key = BE_MIN(output->min_key, min_key);
    output->max_key = BE_MAX(output->max_key, max_key);
    /* A detector's negatives are sorted, and many batches lie between two positives. */
    const size_t first_step = find_step(binning, get_bucket_steps(binning, min_key), min_key);
    if (max_key < binning->keys[first_step]) {
        output->bins[2 * first_step] += (uint32_t)count;
        return;
    }
    be_span candidates[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        candidates[i] = get_bucket_steps(binning, keys[i]);
        __builtin_prefetch(&binning->keys[candidates[i].first]);
        __builtin_prefetch(&output->bins[2 * (size_t)candidates[i].first]);
    }
    for (size_t i = 0; i < count; i++) {
        const size_t step = find_step(binning, candidates[i], keys[i]);
        output->bins[2 * step + (binning->keys[step] == keys[i])]++;
    }
}

static bool bin_chunk(void *context, size_t index, unsigned) {
    const binning_context binning = *(const binning_context *)context;
    histogram output = binning.histograms[index];
    for (size_t part = 0; part < binning.curve->part_count; part++) {
        const be_scores scores = binning.curve->parts[part].negative;
        const size_t end = be_get_chunk_start(scores.count, binning.histogram_count, index + 1);
        for (size_t offset = be_get_chunk_start(scores.count, binning.histogram_count, index); offset < end;
             offset += BATCH_SIZE)
            bin_batch(&binning, &output, scores.values + offset, BE_MIN(BATCH_SIZE, end - offset));
    }
    binning.histograms[index] = output;
    return true;
}

static void merge_histograms(be_threshold_curve *curve, const binning_context *binning) {
    const histogram *histograms = binning->histograms, *end = histograms + binning->histogram_count;
    uint32_t fp = 0;
    for (size_t s = 0; s < curve->step_count; s++) {
        for (const histogram *chunk = histograms; chunk < end; chunk++)
            fp += chunk->bins[2 * s];
        curve->steps[s].fp_above = fp;
        for (const histogram *chunk = histograms; chunk < end; chunk++)
            fp += chunk->bins[2 * s + 1];
        curve->steps[s].fp = fp;
    }
    uint64_t min_key = binning->keys[0],
             max_key = curve->step_count ? binning->keys[curve->step_count - 1] : 0;
    for (const histogram *chunk = histograms; chunk < end; chunk++) {
        min_key = BE_MIN(min_key, chunk->min_key);
        max_key = BE_MAX(max_key, chunk->max_key);
    }
    curve->max_score = min_key <= max_key ? be_get_key_value(min_key) : NAN;
    curve->last.score = min_key <= max_key ? be_get_key_value(max_key) : NAN;
}

static bool count_negatives(be_threshold_curve *curve, unsigned threads) {
    const size_t count = curve->step_count;
    const size_t max_chunk_count = 1 + curve->last.fp / BE_MAX(count, MIN_PER_THREAD);
    be_arena arena = {};
    binning_context binning = {.curve = curve,
                               .keys = be_arena_alloc(&arena, count + 1, sizeof *binning.keys),
                               .first_step =
                                   be_arena_alloc(&arena, 2 * count + 2, sizeof *binning.first_step),
                               .histograms = be_arena_alloc(&arena, threads, sizeof *binning.histograms),
                               .histogram_count = BE_MIN(threads, max_chunk_count)};
    for (size_t i = 0; !arena.failed && i < binning.histogram_count; i++)
        binning.histograms[i] =
            (histogram){be_arena_alloc_zero(&arena, 2 * count + 2, sizeof(uint32_t)), UINT64_MAX, 0};
    const bool ok = !arena.failed;
    if (ok) {
        index_steps(&binning);
        be_parallel_for(threads, binning.histogram_count, bin_chunk, &binning);
        merge_histograms(curve, &binning);
    }
    be_arena_free(&arena);
    return ok;
}

/* ROC AUC is the probability that a positive outranks a negative, with ties counting half; samples without a
 * score tie for the last rank. Average precision is the mean over the positives of the precision at each. */
static void compute_areas(be_threshold_curve *curve) {
    double concordant_pairs =
        (curve->positive_count - curve->last.tp) * (curve->negative_count - curve->last.fp) / 2;
    double precision_sum = 0, tp = 0;
    for (const be_threshold_step *step = curve->steps; step < curve->steps + curve->step_count; step++) {
        const double added_tp = step->tp - tp;
        tp = step->tp;
        concordant_pairs += added_tp * (curve->negative_count - ((double)step->fp_above + step->fp) / 2);
        precision_sum += added_tp * tp / (tp + step->fp);
    }
    curve->roc_auc = be_divide_or_nan(concordant_pairs, curve->positive_count * curve->negative_count);
    curve->average_precision = be_divide_or_nan(precision_sum, curve->positive_count);
}

/* Dollar et al., TPAMI 2012: the geometric mean of the miss rate at nine values of FPPI, 10^(k/4 - 2). */
static double compute_log_average_miss_rate(const be_threshold_curve *curve) {
    static const double fppi[BE_MISS_RATE_POINT_COUNT] = {
        0.01, 0.01778279410038923, 0.03162277660168379, 0.05623413251903491,
        0.1,  0.1778279410038923,  0.31622776601683794, 0.5623413251903491,
        1};
    double rates[BE_MISS_RATE_POINT_COUNT], tp = 0;
    const be_threshold_step *step = curve->steps, *end = step + curve->step_count;
    for (size_t point = 0; point < BE_MISS_RATE_POINT_COUNT; point++) {
        for (; step < end && step->fp / curve->image_count <= fppi[point]; step++)
            tp = step->tp;
        rates[point] = be_divide_or_nan(curve->positive_count - tp, curve->positive_count);
    }
    return be_average_miss_rates(rates);
}

bool be_compute_threshold_curve(be_threshold_curve *curve, unsigned threads) {
    for (const be_binary_samples *part = curve->parts; part < curve->parts + curve->part_count; part++) {
        curve->positive_count += part->positive_count;
        curve->negative_count += part->negative_count;
        curve->last.tp += (uint32_t)part->positive.count;
        curve->last.fp += (uint32_t)part->negative.count;
    }
    if (!list_steps(curve) || !count_negatives(curve, threads))
        return false;
    compute_areas(curve);
    curve->log_average_miss_rate = curve->image_count > 0 ? compute_log_average_miss_rate(curve) : NAN;
    return true;
}

void be_threshold_curve_free(be_threshold_curve *curve) {
    free(curve->steps);
    curve->steps = NULL;
}

be_binary_metrics be_compute_curve_metrics(const be_threshold_curve *curve, be_counts counts,
                                           const be_cost_params *cost_params) {
    be_binary_metrics metrics = be_compute_binary_metrics(counts, curve->image_count, cost_params);
    metrics.values[BE_METRIC_ROC_AUC] = curve->roc_auc;
    metrics.values[BE_METRIC_AVERAGE_PRECISION] = curve->average_precision;
    metrics.values[BE_METRIC_LOG_AVERAGE_MISS_RATE] = curve->log_average_miss_rate;
    return metrics;
}
