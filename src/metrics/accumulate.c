#include "metrics/accumulate.h"

#include "base/parallel.h"
#include "metrics/miss_rate.h"

#define MAX_LIMIT_COUNT (BE_MAX_DETS_VALUES + 2)
#define MAX_RECALL_COUNT ((MAX_LIMIT_COUNT + 1) * BE_MAX_THRESHOLDS)
#define MAX_BITMAP_BYTES ((size_t)7 << 20) /* a larger class is read again for further area ranges */
#define WORDS_PER_TASK 128
#define MIN_DENSE_TP_COUNT 16 /* with fewer, visiting every recall point takes longer */

typedef struct class_context {
    be_accumulator *accumulator;
    const be_match_bitmaps *bitmaps;
    const be_eval_params *params;
    be_sweep sweep;
    size_t image_count;
} class_context;

/* Recall 0 is reached at the first prediction, regardless of its result. */
static void sample_scores(const class_context *context, const be_lane_view *lane, const be_tp_curve *curve,
                          be_recall_points points, double *scores) {
    const be_sweep *sweep = &context->sweep;
    size_t index = 0, next_word = 0, tp_count = 0; /* of the last true positive that was passed */
    uint64_t remaining_tp = 0;
    for (size_t i = 0; i < points.count; i++) {
        const size_t required_tp = be_count_required_tp(points.values[i], curve->object_count);
        const bool is_reached = required_tp <= curve->count && sweep->first < sweep->end;
        for (; is_reached && tp_count < required_tp; tp_count++, remaining_tp &= remaining_tp - 1) {
            while (!remaining_tp)
                remaining_tp = lane->words[next_word++].tp;
            index =
                lane->bitmaps->matched[(next_word - 1) * BE_WORD_BITS + (size_t)__builtin_ctzll(remaining_tp)]
                    .index;
        }
        scores[i] = is_reached ? be_get_key_value(sweep->first[index].key) : 0;
    }
}

static size_t count_recalls(const be_eval_params *params) {
    return (params->extra_max_dets_count + 1) * params->match.threshold_count;
}

static be_recall_points get_points(const be_eval_params *params) {
    return params->recalls ? (be_recall_points){params->recalls, params->recall_count}
                           : be_get_recall_points(params->ap_method);
}

/* Joins the `added_count` runs after the first `count`, whose columns start at `first_column`, to those.
 * Returns the total count. */
static size_t join_runs(be_value_run *runs, size_t count, size_t added_count, size_t first_column) {
    const be_value_run *added = runs + count;
    count -= count && runs[count - 1].value == added->value;
    for (size_t i = 0; i < added_count; i++)
        runs[count + i] = (be_value_run){added[i].value, first_column + added[i].end};
    return count + added_count;
}

/* Writes the runs of the lane's precisions, and returns their count. `curve` has its counts set, and is
 * completed unless `envelope` is used, which may be NULL. */
static size_t sample_precisions(const class_context *context, const be_lane_view *lane,
                                const be_envelope_points *envelope, be_tp_curve *curve, be_value_run *runs) {
    const be_accumulator *accumulator = context->accumulator;
    const be_eval_params *params = context->params;
    if (envelope && curve->count >= MIN_DENSE_TP_COUNT) {
        double precisions[BE_MAX_AP_SAMPLE_COUNT];
        BE_CHOOSE_KERNEL(be_read_envelope, accumulator->isa)(lane, envelope, precisions);
        return be_encode_runs(precisions, envelope->count, runs);
    }
    curve->cumulative_fp = accumulator->cumulative_fp;
    curve->fp_count =
        BE_CHOOSE_KERNEL(be_read_cumulative_fp, accumulator->isa)(lane, accumulator->cumulative_fp);
    const be_recall_points points = get_points(params);
    return (params->recalls ? be_interpolate_precision : be_sample_precision)(curve, params->ap_method,
                                                                              &points, runs);
}

static bool reserve_curve_buffers(const class_context *context, size_t object_count) {
    be_accumulator *accumulator = context->accumulator;
    const be_eval_params *params = context->params;
    const size_t max_tp_count = BE_MIN(object_count, (size_t)(context->sweep.end - context->sweep.first));
    const size_t max_run_count =
        be_get_max_run_count(params->ap_method, be_get_point_count(params), max_tp_count);
    return BE_RESERVE(accumulator->cumulative_fp, accumulator->tp_capacity, max_tp_count) &&
           BE_RESERVE(accumulator->runs, accumulator->run_capacity,
                      count_recalls(params) + params->match.threshold_count * (max_run_count + 1));
}

/* Blocks grow to a huge page: with many classes, one block each would spend its time in page faults. */
static be_value_run *allocate_runs(be_accumulator *accumulator, size_t count) {
    if (accumulator->shared_count + count > accumulator->shared_capacity) {
        const size_t capacity =
            BE_MAX(count, BE_MIN(2 * accumulator->shared_capacity, BE_HUGE_PAGE / sizeof(be_value_run)));
        accumulator->shared_block = be_arena_alloc(&accumulator->arena, capacity, sizeof(be_value_run));
        accumulator->shared_capacity = accumulator->shared_block ? capacity : 0;
        accumulator->shared_count = 0;
        if (!accumulator->shared_block)
            return NULL;
    }
    accumulator->shared_count += count;
    return accumulator->shared_block + accumulator->shared_count - count;
}

static bool accumulate_range(const class_context *context, size_t range, size_t object_count,
                             be_pr_arrays *arrays) {
    be_accumulator *accumulator = context->accumulator;
    const be_eval_params *params = context->params;
    const size_t threshold_count = params->match.threshold_count, point_count = be_get_point_count(params),
                 limit_count = params->extra_max_dets_count;
    double *scores = params->keep_scores
                         ? be_arena_alloc(&accumulator->arena, threshold_count * point_count, sizeof *scores)
                         : NULL;
    if (accumulator->arena.failed || !reserve_curve_buffers(context, object_count))
        return false;
    be_envelope_points envelope;
    const bool uses_envelope =
        object_count >= MIN_DENSE_TP_COUNT && !params->recalls && !params->has_miss_rate && point_count > 1;
    if (uses_envelope)
        be_init_envelope_points(&envelope, params->ap_method, object_count);
    be_value_run *runs = accumulator->runs, miss_rates[BE_MAX_THRESHOLDS];
    double recalls[MAX_RECALL_COUNT];
    size_t precision_end = 0;
    for (size_t t = 0; t < threshold_count; t++) {
        const be_lane_view lane =
            be_view_lane(context->bitmaps, range, be_get_lane(&params->match, t, range));
        uint32_t tp_counts[MAX_LIMIT_COUNT + 1];
        BE_CHOOSE_KERNEL(be_count_true_positives, accumulator->isa)(&lane, tp_counts);
        for (size_t limit = 0; limit <= limit_count; limit++)
            recalls[limit * threshold_count + t] = (double)tp_counts[limit] / (double)(int64_t)object_count;
        be_tp_curve curve = {.count = tp_counts[limit_count], .object_count = object_count};
        const size_t added_count =
            sample_precisions(context, &lane, uses_envelope ? &envelope : NULL, &curve, runs + precision_end);
        precision_end = join_runs(runs, precision_end, added_count, t * point_count);
        if (params->has_miss_rate)
            miss_rates[t] = (be_value_run){be_compute_mr2(&curve, context->image_count), t + 1};
        if (scores)
            sample_scores(context, &lane, &curve, (be_recall_points){get_points(params).values, point_count},
                          scores + t * point_count);
    }
    const size_t recall_end =
                     precision_end + be_encode_runs(recalls, count_recalls(params), runs + precision_end),
                 miss_rate_count = params->has_miss_rate ? threshold_count : 0;
    be_value_run *copy = allocate_runs(accumulator, recall_end + miss_rate_count);
    if (!copy)
        return false;
    memcpy(copy + recall_end, miss_rates, miss_rate_count * sizeof *copy);
    *arrays = (be_pr_arrays){.precision = memcpy(copy, runs, recall_end * sizeof *copy),
                             .scores = scores,
                             .recall = copy + precision_end,
                             .miss_rate = miss_rate_count ? copy + recall_end : NULL};
    return true;
}

/* Expands the operating lane to a bit for every item. */
static void fill_operating_bitmap(be_match_bits *output, const be_lane_view *lane) {
    const be_match_bitmaps *bitmaps = lane->bitmaps;
    for (size_t word = 0; word < be_count_words(bitmaps->item_count); word++)
        output[word] = (be_match_bits){0, lane->unmatched[word].fp};
    for (size_t i = 0, count = bitmaps->matched_count; i < count; i++) {
        const be_match_bits bits = lane->words[i / BE_WORD_BITS];
        const uint32_t index = bitmaps->matched[i].index;
        output[index / BE_WORD_BITS].tp |= (bits.tp >> i % BE_WORD_BITS & 1) << index % BE_WORD_BITS;
        output[index / BE_WORD_BITS].fp |= (bits.fp >> i % BE_WORD_BITS & 1) << index % BE_WORD_BITS;
    }
}

typedef struct class_job {
    class_context context; /* of the first thread */
    const be_ranking *ranking;
    size_t class_index, first_range;
    be_pr_arrays *arrays;
} class_job;

static bool fill_bitmaps_task(void *argument, size_t task, unsigned) {
    const class_context *context = argument;
    BE_CHOOSE_KERNEL(be_fill_lane_bitmaps, context->accumulator->isa)(
        context->bitmaps, context->sweep.results, task * WORDS_PER_TASK, WORDS_PER_TASK);
    return true;
}

static bool accumulate_range_task(void *argument, size_t task, unsigned worker) {
    const class_job *job = argument;
    class_context context = job->context;
    context.accumulator += worker;
    const size_t range = job->first_range + task;
    if (!range && job->ranking->operating_bitmaps) {
        const be_lane_view lane =
            be_view_lane(context.bitmaps, 0, (unsigned)context.params->operating_threshold);
        fill_operating_bitmap(be_get_operating_bitmap(job->ranking, job->class_index), &lane);
    }
    const size_t object_count = job->ranking->matches.classes[job->class_index].object_counts[range];
    return !object_count || accumulate_range(&context, range, object_count, &job->arrays[range]);
}

static bool accumulate_ranges(class_job *job, size_t range_count, unsigned thread_count) {
    const be_eval_params *params = job->context.params;
    be_match_bitmaps *bitmaps = &job->context.accumulator->bitmaps;
    const size_t word_count = be_count_words(bitmaps->matched_count);
    bitmaps->first_lane = be_get_lane(&params->match, 0, job->first_range);
    bitmaps->lane_count = be_get_lane(&params->match, 0, range_count);
    bitmaps->limits = params->extra_max_dets;
    bitmaps->limit_count = params->extra_max_dets_count;
    if (!BE_RESERVE(bitmaps->lanes, bitmaps->lane_capacity, bitmaps->lane_count * word_count + 1) ||
        !BE_RESERVE(bitmaps->within_limits, bitmaps->limit_capacity, bitmaps->limit_count * word_count + 1))
        return false;
    const size_t task_count = (word_count + WORDS_PER_TASK - 1) / WORDS_PER_TASK;
    thread_count = (unsigned)BE_MIN(thread_count, BE_MAX(task_count, 1));
    return be_parallel_for(thread_count, task_count, fill_bitmaps_task, &job->context) &&
           be_parallel_for(thread_count, range_count, accumulate_range_task, job);
}

bool be_accumulate(be_accumulator *accumulators, unsigned thread_count, const be_ranking *ranking,
                   const be_eval_params *params, size_t class_index, size_t range_count,
                   be_pr_arrays *arrays) {
    be_match_bitmaps *bitmaps = &accumulators->bitmaps;
    const be_sweep sweep = be_sweep_start(ranking, class_index, 0);
    class_job job = {{accumulators, bitmaps, params, sweep, ranking->matches.image_count},
                     ranking,
                     class_index,
                     .arrays = arrays};
    bitmaps->range_count = range_count;
    /* An estimate, because a block that grows gets no huge pages. */
    const size_t matched_count = BE_MIN((size_t)(sweep.end - sweep.first),
                                        2 * (size_t)ranking->matches.classes[class_index].object_counts[0]);
    if (!BE_RESERVE(bitmaps->matched, bitmaps->matched_capacity, matched_count + (size_t)2 * BE_WORD_BITS) ||
        !BE_CHOOSE_KERNEL(be_split_matched_items, accumulators->isa)(bitmaps, &sweep))
        return false;
    const size_t range_bytes = be_count_words(bitmaps->matched_count + 1) * params->match.threshold_count *
                               sizeof(be_match_bits),
                 step = BE_MAX(MAX_BITMAP_BYTES / range_bytes, 1);
    for (; job.first_range < range_count; job.first_range += step)
        if (!accumulate_ranges(&job, BE_MIN(step, range_count - job.first_range), thread_count))
            return false;
    return true;
}

bool be_replace_recalls(be_pr_arrays *arrays, const be_pr_arrays *source, const be_eval_params *params,
                        size_t limit, be_arena *arena) {
    const size_t count = count_recalls(params), threshold_count = params->match.threshold_count;
    double recalls[MAX_RECALL_COUNT];
    be_decode_runs(arrays->recall, 0, count, recalls);
    be_decode_runs(source->recall, 0, threshold_count, recalls + limit * threshold_count);
    be_value_run *runs = be_arena_alloc(arena, count, sizeof *runs);
    if (!runs)
        return false;
    be_encode_runs(recalls, count, runs);
    arrays->recall = runs;
    return true;
}

void be_accumulator_free(be_accumulator *accumulator) {
    free(accumulator->cumulative_fp);
    free(accumulator->bitmaps.unmatched);
    free(accumulator->bitmaps.matched);
    free(accumulator->bitmaps.lanes);
    free(accumulator->bitmaps.within_limits);
    free(accumulator->runs);
    be_arena_free(&accumulator->arena);
    *accumulator = (be_accumulator){};
}
