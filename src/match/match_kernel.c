/* The matching kernel. Batch by batch, the candidates of an image's predictions are found and assigned. */
#include "match/assignment.h"
#include "match/image_matcher.h"

#define SAMPLE_COUNT 16
#define MAX_PAIRS_PER_ITEM 32768 /* bounds a slot's memory, unless one prediction has more */
#define MIN_PAIRS_PER_ITEM 2048  /* below this, locking takes longer than the search */

/* The number of candidates from `first`, and before `end`, that have the same prediction. */
BE_INLINE size_t count_prediction_candidates(const be_candidate *first, const be_candidate *end) {
    size_t count = 1;
    while (first + count < end && first[count].prediction == first->prediction)
        count++;
    return count;
}

/* Replaces the shared unmatched result of each prediction that matches an object. `log` is NULL, or parallel
 * to `list`. */
BE_INLINE void store_results(const be_image_matcher *image, const be_candidate_list *list, bool best_only,
                             be_matched_pair *log) {
    be_match_worker *worker = image->worker;
    const be_match_store *store = image->matcher->store;
    be_match_result *results = store->results;
    uint32_t *result_index = store->result_index, next_result = worker->next_result,
             results_end = worker->results_end;
    const uint32_t *ranks = worker->ranks, first_row = image->predictions.first;
    be_assignment assignment = {.objects = worker->objects,
                                .first_object = image->objects.first,
                                .operating_lane = image->params->operating_lane,
                                .ties_to_earlier = image->params->ties_to_earlier};
    for (const be_candidate *first = list->items, *end = first + list->count; first < end;
         first += assignment.count) {
        assignment.candidates = first;
        assignment.count = count_prediction_candidates(first, end);
        assignment.log = log ? log + (first - list->items) : NULL;
        const be_match_result result =
            best_only ? be_match_best_only(&assignment, image->params->matches_crowds, store->score)
                      : be_match_greedily(&assignment);
        if (BE_UNLIKELY(next_result == results_end)) {
            next_result = atomic_fetch_add(&image->matcher->reserved_result_count, BE_RESULT_BLOCK_SIZE);
            results_end = next_result + BE_RESULT_BLOCK_SIZE;
        }
        const uint32_t row = first->prediction, unmatched_index = result_index[row];
        const uint32_t is_matched = ((result.tp | result.ignored) != 0) | (result.matched_object != BE_NONE);
        results[next_result] =
            (be_match_result){result.tp, result.ignored | (results[unmatched_index].ignored & ~result.tp),
                              ranks[row - first_row], result.matched_object};
        result_index[row] = unmatched_index + is_matched * (next_result - unmatched_index);
        next_result += is_matched;
    }
    worker->next_result = next_result;
    worker->results_end = results_end;
}

/* Assigns the candidates of `list`, and empties it. */
static bool assign_candidates(const be_image_matcher *image, be_candidate_list *list) {
    be_match_worker *worker = image->worker;
    be_matched_pair *log = NULL;
    if (image->params->log_pairs) {
        if (!BE_RESERVE(worker->log, worker->log_capacity, worker->log_count + list->count + 1))
            return false;
        log = worker->log + worker->log_count;
        for (size_t i = 0; i < list->count; i++)
            log[i] =
                (be_matched_pair){list->items[i].prediction, image->objects.first + list->items[i].object, 0};
    }
    if (log || image->params->best_only)
        store_results(image, list, image->params->best_only, log);
    else
        store_results(image, list, false, NULL);
    for (size_t i = 0; log && i < list->count; i++)
        if (log[i].lanes)
            worker->log[worker->log_count++] = log[i];
    list->count = 0;
    return true;
}

/* The rows of batch `index`, when the image's predictions are split into batches of `size`. */
static be_span get_batch_rows(const be_image_matcher *image, size_t index, size_t size) {
    return (be_span){image->predictions.first + (uint32_t)(index * size),
                     (uint32_t)BE_MIN(size, image->predictions.count - index * size)};
}

static bool match_serially(const be_image_matcher *image) {
    be_pair_batch *batch = &image->worker->batch;
    be_candidate_list *list = &image->worker->slots[0].candidates;
    for (size_t index = 0; index * BE_QUERY_BATCH_SIZE < image->predictions.count; index++) {
        BE_KERNEL(be_select_predictions)(image, batch, get_batch_rows(image, index, BE_QUERY_BATCH_SIZE));
        while (image->objects.count && batch->next_query < batch->rows.count)
            if (!BE_KERNEL(be_find_candidates)(image, batch, list, batch->rows.first + batch->next_query) ||
                !assign_candidates(image, list))
                return false;
    }
    return true;
}

/* One image on several threads: an item is a batch, whose candidates are found in parallel and assigned in
 * order. */
typedef struct image_pipeline {
    const be_image_matcher *image;
    size_t batch_size;
    atomic_uint pending_row; /* the first that is not assigned yet */
    bool ok;
} image_pipeline;

static be_match_slot *get_slot(const be_image_matcher *image, unsigned slot) {
    return &image->matcher->workers[slot / BE_SLOTS_PER_THREAD].slots[slot % BE_SLOTS_PER_THREAD];
}

static void prepare_batch(void *context, size_t item, unsigned slot_index, unsigned worker_index) {
    image_pipeline *pipeline = context;
    const be_image_matcher *image = pipeline->image;
    be_match_slot *slot = get_slot(image, slot_index);
    be_pair_batch *batch = &image->matcher->workers[worker_index].batch;
    BE_KERNEL(be_select_predictions)(image, batch, get_batch_rows(image, item, pipeline->batch_size));
    while (!slot->has_failed && batch->next_query < batch->rows.count)
        slot->has_failed =
            !BE_KERNEL(be_find_candidates)(image, batch, &slot->candidates, pipeline->pending_row);
}

static bool commit_batch(void *context, size_t item, unsigned slot_index, unsigned) {
    image_pipeline *pipeline = context;
    be_match_slot *slot = get_slot(pipeline->image, slot_index);
    const be_span rows = get_batch_rows(pipeline->image, item, pipeline->batch_size);
    pipeline->ok = !slot->has_failed && assign_candidates(pipeline->image, &slot->candidates);
    pipeline->pending_row = rows.first + rows.count;
    return pipeline->ok;
}

/* Uses several threads if a sample of the predictions has enough near objects. */
static bool match_in_parallel(const be_image_matcher *image) {
    const size_t count = image->predictions.count, sample_count = BE_MIN(count, SAMPLE_COUNT),
                 batch_size = BE_MIN(MAX_PAIRS_PER_ITEM / image->objects.count + 1, BE_QUERY_BATCH_SIZE);
    size_t pair_count = 0;
    for (size_t i = 0; i < sample_count; i++) {
        const uint32_t row = image->predictions.first + (uint32_t)be_get_chunk_start(count, sample_count, i);
        if (!BE_KERNEL(be_count_near_objects)(image, row, &pair_count))
            return false;
    }
    if (pair_count * batch_size <= MIN_PAIRS_PER_ITEM * sample_count)
        return match_serially(image);
    image_pipeline pipeline = {image, batch_size, image->predictions.first, true};
    be_pipeline_run(&(be_pipeline){.prepare = prepare_batch, .commit = commit_batch, .context = &pipeline},
                    image->matcher->worker_count, (count + batch_size - 1) / batch_size);
    return pipeline.ok;
}

static bool match_image(be_matcher *matcher, be_match_worker *worker, size_t index, bool is_large) {
    const be_eval_set *eval_set = matcher->eval_set;
    be_image_matcher image = {.matcher = matcher,
                              .worker = worker,
                              .params = matcher->params,
                              .eval_set = eval_set,
                              .objects = be_get_object_rows(eval_set, index),
                              .predictions = be_get_prediction_rows(eval_set, index)};
    if (!BE_KERNEL(be_prepare_image)(&image, index) ||
        !(is_large ? match_in_parallel(&image) : match_serially(&image)))
        return false;
    for (uint32_t i = 0; image.params->matched_lanes && i < image.objects.count; i++)
        image.params->matched_lanes[image.objects.first + i] = be_get_matched_lanes(&worker->objects[i]);
    return true;
}

/* Consecutive images can be anywhere among the predictions. */
static void prefetch_predictions(const be_matcher *matcher, size_t image) {
    const be_instances *predictions = &matcher->eval_set->predictions;
    const be_span rows = be_get_prediction_rows(matcher->eval_set, image);
    if (!rows.count)
        return;
    be_prefetch_bytes(predictions->class_index + rows.first, rows.count * sizeof(uint32_t));
    be_prefetch_bytes(matcher->store->result_index + rows.first, rows.count * sizeof(uint32_t));
    if (predictions->packing)
        be_prefetch_bytes(predictions->packed_box + rows.first, rows.count * sizeof(be_packed_box));
    else if (!matcher->eval_set->overlaps)
        be_prefetch_bytes(predictions->box + rows.first, rows.count * sizeof(be_box));
}

bool BE_KERNEL(be_match_chunk)(void *context, size_t chunk, unsigned worker_index) {
    be_matcher *matcher = context;
    const size_t image_count = matcher->eval_set->image_count,
                 end = be_get_chunk_start(image_count, matcher->chunk_count, chunk + 1);
    for (size_t image = be_get_chunk_start(image_count, matcher->chunk_count, chunk); image < end; image++) {
        if (image + 1 < end)
            prefetch_predictions(matcher, image + 1);
        if (!be_is_large_image(matcher, image) &&
            !match_image(matcher, &matcher->workers[worker_index], image, false))
            return false;
    }
    return true;
}

bool BE_KERNEL(be_match_large_image)(be_matcher *matcher, size_t image) {
    return match_image(matcher, matcher->workers, image, true);
}
