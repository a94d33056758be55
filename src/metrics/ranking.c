/* Predictions are scattered into buckets by class and score, and each bucket is sorted separately, so that
 * even one class is sorted in parallel and every sort fits the cache. */
#include "metrics/ranking.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/prefault.h"

#define TARGET_BUCKET_SIZE 2048
#define MAX_BUCKET_COUNT 2048 /* over all classes: scattering into more causes cache misses */
#define SCORE_SAMPLE_COUNT 1024
#define CHUNKS_PER_THREAD 4
#define PREFETCH_ITEM_COUNT 6 /* more than a cache line */

typedef struct class_buckets {
    uint32_t first;
    unsigned shift; /* of a coarse score's distance from the highest */
} class_buckets;

typedef struct bucket_sorter {
    const be_match_store *store;
    be_ranking *ranking;
    class_buckets *classes;
    int32_t min_score, max_score; /* coarse */
    size_t bucket_count, chunk_count;
    uint32_t *next_index;   /* [chunk * bucket_count + bucket]: first a count, then the next output index */
    uint32_t *bucket_start; /* and the end of the last */
    be_sort_item **scratch; /* for each worker */
    size_t max_bucket_size;
    bool reuses_items;
} bucket_sorter;

/* The sign, the exponent and 20 bits of the mantissa. Ascends with a positive score, and is at most 0 for any
 * other. */
BE_INLINE int32_t get_coarse_score(const double *score) {
    int32_t high_word;
    memcpy(&high_word, (const char *)score + sizeof high_word, sizeof high_word);
    return high_word;
}

static void sample_scores(bucket_sorter *sorter) {
    const be_match_store *store = sorter->store;
    sorter->min_score = store->prediction_count ? INT32_MAX : 0;
    /* A filtered store also samples rows outside it, which can only unbalance the buckets. */
    const size_t sample_count = BE_MIN(store->prediction_count, SCORE_SAMPLE_COUNT);
    for (size_t row = 0; sample_count && row < store->prediction_row_count;
         row += (store->prediction_row_count / sample_count) | 1) {
        /* A score of 0 is about 1,000 binary exponents below the others, which would all share one bucket. */
        const int32_t score = get_coarse_score(&(double){BE_MAX(store->score[row], 1e-6)});
        sorter->min_score = BE_MIN(sorter->min_score, score);
        sorter->max_score = BE_MAX(sorter->max_score, score);
    }
}

static void plan_buckets(bucket_sorter *sorter) {
    sample_scores(sorter);
    const uint32_t span = (uint32_t)(sorter->max_score - sorter->min_score);
    const size_t bucket_size = BE_MAX(TARGET_BUCKET_SIZE, sorter->store->prediction_count / MAX_BUCKET_COUNT);
    for (size_t c = 0; c < sorter->store->class_count; c++) {
        const size_t extra_bucket_count = sorter->store->classes[c].prediction_count / bucket_size;
        unsigned shift = 31;
        while (shift && span >> (shift - 1) <= extra_bucket_count)
            shift--;
        sorter->classes[c] = (class_buckets){(uint32_t)sorter->bucket_count, shift};
        sorter->bucket_count += (span >> shift) + 1;
    }
}

/* Counts the bucket sizes for one chunk of the images, or with `is_counted` scatters its predictions. */
BE_INLINE void visit_chunk(const bucket_sorter *context, size_t chunk, bool is_counted) {
    const bucket_sorter sorter = *context;
    const double *scores = sorter.store->score;
    const uint32_t *class_index = sorter.store->class_index, *result_index = sorter.store->result_index;
    be_sort_item *items = sorter.ranking->items;
    uint32_t *next_index = sorter.next_index + chunk * sorter.bucket_count;
    const size_t end = be_get_chunk_start(sorter.store->image_count, sorter.chunk_count, chunk + 1);
    for (size_t image = be_get_chunk_start(sorter.store->image_count, sorter.chunk_count, chunk); image < end;
         image++) {
        const uint32_t *order = sorter.store->params.image_order;
        const size_t next_image = BE_MIN(image + 1, end - 1);
        const be_span rows = sorter.store->prediction_rows[order ? order[image] : image],
                      next_rows = sorter.store->prediction_rows[order ? order[next_image] : next_image];
        be_prefetch_bytes(scores + next_rows.first, next_rows.count * sizeof *scores);
        be_prefetch_bytes(class_index + next_rows.first, next_rows.count * sizeof *class_index);
        be_prefetch_bytes(result_index + next_rows.first, next_rows.count * sizeof *result_index);
        for (size_t row = rows.first, end_row = row + rows.count; row < end_row; row++) {
            const uint32_t result = result_index[row];
            if (BE_UNLIKELY(result == BE_NO_RESULT))
                continue;
            const int32_t score = get_coarse_score(&scores[row]), clamped = BE_MAX(score, sorter.min_score);
            const uint32_t distance = (uint32_t)BE_MAX(sorter.max_score - clamped, 0);
            const class_buckets buckets = sorter.classes[class_index[row]];
            const uint32_t index = next_index[buckets.first + (distance >> buckets.shift)]++;
            if (is_counted) {
                items[index] = (be_sort_item){be_make_descending_key(scores[row]), (uint32_t)row, result};
                __builtin_prefetch(&items[(size_t)index + PREFETCH_ITEM_COUNT], 1);
            }
        }
    }
}

static bool count_chunk(void *context, size_t chunk, unsigned) {
    visit_chunk(context, chunk, false);
    return true;
}

static bool scatter_chunk(void *context, size_t chunk, unsigned) {
    visit_chunk(context, chunk, true);
    return true;
}

static void compute_bucket_offsets(bucket_sorter *sorter) {
    uint32_t index = 0;
    for (size_t bucket = 0; bucket < sorter->bucket_count; bucket++) {
        sorter->bucket_start[bucket] = index;
        for (size_t chunk = 0; chunk < sorter->chunk_count; chunk++) {
            uint32_t *next_index = &sorter->next_index[chunk * sorter->bucket_count + bucket];
            const uint32_t count = *next_index;
            *next_index = index;
            index += count;
        }
        sorter->max_bucket_size = BE_MAX(sorter->max_bucket_size, index - sorter->bucket_start[bucket]);
    }
    sorter->bucket_start[sorter->bucket_count] = index;
    for (size_t c = 0; c < sorter->store->class_count; c++)
        sorter->ranking->class_start[c] = sorter->bucket_start[sorter->classes[c].first];
    sorter->ranking->class_start[sorter->store->class_count] = index;
}

static bool sort_bucket(void *context, size_t bucket, unsigned worker) {
    const bucket_sorter *sorter = context;
    if (!sorter->scratch[worker] &&
        !(sorter->scratch[worker] = be_alloc(sorter->max_bucket_size, sizeof(be_sort_item))))
        return false;
    const uint32_t *start = &sorter->bucket_start[bucket];
    be_sort(sorter->ranking->items + start[0], sorter->scratch[worker], start[1] - start[0]);
    return true;
}

static bool scatter_and_sort(bucket_sorter *sorter, unsigned thread_count, be_arena *arena) {
    sorter->classes = be_arena_alloc(arena, sorter->store->class_count, sizeof *sorter->classes);
    if (!sorter->classes)
        return false;
    plan_buckets(sorter);
    sorter->next_index =
        be_arena_alloc_zero(arena, sorter->chunk_count * sorter->bucket_count, sizeof *sorter->next_index);
    sorter->bucket_start = be_arena_alloc(arena, sorter->bucket_count + 1, sizeof *sorter->bucket_start);
    sorter->scratch = be_arena_alloc_zero(arena, thread_count, sizeof *sorter->scratch);
    if (arena->failed)
        return false;
    be_parallel_for(thread_count, sorter->chunk_count, count_chunk, sorter);
    compute_bucket_offsets(sorter);
    if (!sorter->reuses_items)
        be_prefault_block(sorter->ranking->items,
                          sorter->bucket_start[sorter->bucket_count] * sizeof(be_sort_item), thread_count);
    be_parallel_for(thread_count, sorter->chunk_count, scatter_chunk, sorter);
    const bool ok = be_parallel_for(thread_count, sorter->bucket_count, sort_bucket, sorter);
    for (unsigned i = 0; i < thread_count; i++)
        free(sorter->scratch[i]);
    return ok;
}

bool be_rank_matches(be_ranking *ranking, const be_runtime *runtime, boxeval_error *error) {
    const be_match_store *store = &ranking->matches;
    const bool reuses_items = ranking->items;
    const bool has_items =
        be_resize(&ranking->items, store->prediction_count - store->truncated_count + PREFETCH_ITEM_COUNT,
                  sizeof(be_sort_item));
    ranking->class_start = be_alloc(store->class_count + 1, sizeof(uint32_t));
    const unsigned thread_count = be_choose_thread_count(runtime, store->prediction_count);
    bucket_sorter sorter = {.store = store,
                            .ranking = ranking,
                            .chunk_count = (size_t)thread_count * CHUNKS_PER_THREAD,
                            .reuses_items = reuses_items};
    be_arena arena = {};
    const bool ok = has_items && ranking->class_start && scatter_and_sort(&sorter, thread_count, &arena);
    be_arena_free(&arena);
    return ok || be_fail_memory(error);
}

void be_ranking_free(be_ranking *ranking) {
    be_match_store_free(&ranking->matches);
    free(ranking->items);
    free(ranking->class_start);
    free(ranking->operating_bitmaps);
    *ranking = (be_ranking){};
}
