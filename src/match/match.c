#include "base/error.h"
#include "base/parallel.h"
#include "match/matcher.h"
#include "model/disposal.h"

#define CHUNKS_PER_THREAD 32
#define PAIRS_PER_THREAD 32768 /* in the largest image: fewer do not justify a thread */
/* A box's IoU with itself can round to just under 1. */
#define MAX_IOU_THRESHOLD (1 - 1e-10)

static void prepare_lanes(be_matcher *matcher) {
    const be_match_params *params = matcher->params;
    for (size_t t = 0; t < BE_MAX_THRESHOLDS; t++) {
        double threshold =
            t < params->threshold_count ? BE_MIN(params->thresholds[t], MAX_IOU_THRESHOLD) : NAN;
        threshold = params->strict_thresholds ? nextafter(threshold, INFINITY) : threshold;
        matcher->thresholds[t] = params->overlap_rule == BE_OVERLAP_FLOAT32 ? (float)threshold : threshold;
    }
    for (size_t range = 0; range < params->area_range_count; range++)
        matcher->first_lanes |= UINT64_C(1) << be_get_lane(params, 0, range);
    for (unsigned range_mask = 0; range_mask < BE_UNMATCHED_RESULT_COUNT; range_mask++) {
        be_match_result *result = &matcher->store->results[range_mask];
        *result = (be_match_result){.matched_object = BE_NONE};
        BE_FOR_EACH_BIT (range, range_mask & be_mask_low_bits(params->area_range_count)) {
            result->ignored |= be_mask_low_bits(params->threshold_count) << be_get_lane(params, 0, range);
        }
    }
}

static int compare_pairs(const void *left, const void *right) {
    const be_matched_pair *a = left, *b = right;
    const uint64_t a_key = (uint64_t)a->prediction << 32 | a->object,
                   b_key = (uint64_t)b->prediction << 32 | b->object;
    return (a_key > b_key) - (a_key < b_key);
}

/* Sorting makes the log independent of the thread count and of the pair source. */
static bool collect_log(be_match_store *store, const be_match_worker *workers, unsigned worker_count) {
    size_t count = 0;
    for (unsigned i = 0; i < worker_count; i++)
        count += workers[i].log_count;
    store->log = be_arena_alloc(&store->arena, count, sizeof *store->log);
    if (!store->log)
        return false;
    for (const be_match_worker *worker = workers; worker < workers + worker_count; worker++)
        for (size_t i = 0; i < worker->log_count; i++)
            store->log[store->log_count++] = worker->log[i];
    qsort(store->log, count, sizeof *store->log, compare_pairs);
    return true;
}

bool be_init_match_store(be_match_store *store, const be_eval_set *eval_set, const be_match_params *params,
                         unsigned thread_count) {
    const be_instances *predictions = &eval_set->predictions, *objects = &eval_set->objects;
    void *unused_block = be_dispose_of_indices(eval_set->disposable);
    *store = (be_match_store){.params = *params,
                              .image_count = eval_set->image_count,
                              .class_count = eval_set->class_count,
                              .prediction_rows = eval_set->prediction_rows,
                              .object_rows = eval_set->object_rows,
                              .prediction_row_count = predictions->count,
                              .ranks = eval_set->prediction_ranks,
                              .score = predictions->score,
                              .class_index = predictions->class_index,
                              .image = predictions->image,
                              .objects = {.count = objects->count,
                                          .class_index = objects->class_index,
                                          .area = objects->area,
                                          .flags = objects->flags}};
    store->params.skip_objects = store->params.skip_predictions = NULL;
    store->params.matched_lanes = NULL;
    be_arena *arena = &store->arena;
    store->result_index =
        be_arena_adopt(arena, unused_block ? unused_block : be_alloc(predictions->count, sizeof(uint32_t)));
    /* Sized for the worst case. Pages that stay unused cost nothing. */
    store->results = be_arena_alloc(
        arena, BE_UNMATCHED_RESULT_COUNT + predictions->count + (size_t)thread_count * BE_RESULT_BLOCK_SIZE,
        sizeof(be_match_result));
    store->classes = be_arena_alloc_zero(arena, eval_set->class_count, sizeof(be_class_counts));
    return !arena->failed;
}

/* Sets `worker_count` and `large_pair_count`. `thread_count` is the count that the images alone justify. */
static void plan_large_images(be_matcher *matcher, unsigned thread_count, unsigned max_thread_count) {
    uint64_t total_count = 0, max_count = 0;
    for (size_t image = 0; image < matcher->eval_set->image_count; image++) {
        const uint64_t count = be_count_possible_pairs(matcher->eval_set, image);
        total_count += count;
        max_count = BE_MAX(max_count, count);
    }
    const unsigned pair_thread_count = (unsigned)BE_MIN(max_count / PAIRS_PER_THREAD, max_thread_count);
    matcher->worker_count = BE_MAX(thread_count, pair_thread_count);
    /* More than one thread's share of the pairs. */
    matcher->large_pair_count = pair_thread_count > 1 ? BE_MAX(total_count / matcher->worker_count + 1,
                                                               2 * (uint64_t)PAIRS_PER_THREAD)
                                                      : UINT64_MAX;
}

static bool allocate_workers(be_matcher *matcher, be_arena *arena) {
    const size_t class_count = matcher->eval_set->class_count;
    matcher->workers = be_arena_alloc_zero(arena, matcher->worker_count, sizeof *matcher->workers);
    for (unsigned i = 0; matcher->workers && i < matcher->worker_count; i++) {
        be_match_worker *worker = &matcher->workers[i];
        be_pair_finder_init(&worker->finder, matcher->eval_set, matcher->params->overlap_rule);
        worker->class_sizes = be_arena_alloc_zero(arena, class_count + BE_CACHE_LINE, sizeof(uint32_t));
        worker->class_states =
            be_arena_alloc_zero(arena, class_count + BE_CACHE_LINE, sizeof(be_class_state));
        worker->class_counts = be_arena_alloc_zero(arena, class_count + 2, sizeof(be_class_counts));
    }
    return matcher->workers && !arena->failed;
}

static void free_worker(be_match_worker *worker) {
    be_pair_finder_free(&worker->finder);
    be_pair_batch_free(&worker->batch);
    for (size_t slot = 0; slot < BE_SLOTS_PER_THREAD; slot++)
        free(worker->slots[slot].candidates.items);
    free(worker->objects);
    free(worker->ranks);
    free(worker->log);
}

static bool match_images(be_matcher *matcher, be_isa isa) {
    const size_t image_count = matcher->eval_set->image_count;
    prepare_lanes(matcher);
    matcher->chunk_count = BE_MIN(image_count, (size_t)matcher->worker_count * CHUNKS_PER_THREAD);
    bool ok = be_parallel_for(matcher->worker_count, matcher->chunk_count,
                              BE_CHOOSE_KERNEL(be_match_chunk, isa), matcher);
    for (size_t image = 0; ok && image < image_count; image++)
        ok =
            !be_is_large_image(matcher, image) || BE_CHOOSE_KERNEL(be_match_large_image, isa)(matcher, image);
    return ok;
}

bool be_match_instances(be_match_store *store, const be_eval_set *eval_set, const be_match_params *params,
                        const be_runtime *runtime, boxeval_error *error) {
    be_matcher matcher = {.eval_set = eval_set,
                          .params = params,
                          .store = store,
                          .reserved_result_count = BE_UNMATCHED_RESULT_COUNT};
    plan_large_images(&matcher,
                      be_choose_thread_count(runtime, eval_set->predictions.count + eval_set->objects.count),
                      runtime->threads);
    be_arena arena = {};
    const bool ok = be_init_match_store(store, eval_set, params, matcher.worker_count) &&
                    allocate_workers(&matcher, &arena) && match_images(&matcher, runtime->isa) &&
                    (!params->log_pairs || collect_log(store, matcher.workers, matcher.worker_count));
    for (unsigned i = 0; matcher.workers && i < matcher.worker_count; i++) {
        if (ok)
            be_add_match_counts(store, matcher.workers[i].class_counts, matcher.workers[i].truncated_count);
        free_worker(&matcher.workers[i]);
    }
    be_arena_free(&arena);
    return ok || be_fail_memory(error);
}
