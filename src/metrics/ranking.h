/* Each class's predictions over all images by descending score, and a cursor over them. */
#ifndef BE_METRICS_RANKING_H
#define BE_METRICS_RANKING_H

#include "base/sort.h"
#include "match/match_store.h"

#define BE_WORD_BITS 64

/* A word of a bitmap: the results of BE_WORD_BITS consecutive items of a class, in one lane. */
typedef struct be_match_bits {
    uint64_t tp, fp;
} be_match_bits;

static inline size_t be_count_words(size_t item_count) {
    return (item_count + BE_WORD_BITS - 1) / BE_WORD_BITS;
}

typedef struct be_ranking {
    be_match_store matches;
    /* By class, descending score, image, and order within the image; without excluded predictions. `key` is
     * be_make_descending_key of the score, `index` is the prediction's row, and `payload` is its result
     * index. */
    be_sort_item *items;
    uint32_t *class_start;            /* class c has the items from class_start[c] up to class_start[c + 1] */
    be_match_bits *operating_bitmaps; /* only in an evaluation's first pass; see be_get_operating_bitmap */
} be_ranking;

/* Each class starts a new word. With the class count as `class_index`, the result is the total size. */
static inline size_t be_get_bitmap_offset(const be_ranking *ranking, size_t class_index) {
    return ranking->class_start[class_index] / BE_WORD_BITS + class_index;
}

static inline be_match_bits *be_get_operating_bitmap(const be_ranking *ranking, size_t class_index) {
    return ranking->operating_bitmaps + be_get_bitmap_offset(ranking, class_index);
}

/* Ranks `ranking->matches`, which the caller has filled and be_ranking_free frees. The other members must be
 * NULL, except that `items` may be a block of any size to reuse. */
[[nodiscard]] bool be_rank_matches(be_ranking *ranking, const be_runtime *runtime, boxeval_error *error);
void be_ranking_free(be_ranking *ranking);

/* Cumulative counts in one lane of one class, as the confidence decreases. */
typedef struct be_sweep {
    const be_sort_item *first, *next, *end;
    const be_match_result *results;
    unsigned lane;
    uint32_t tp_count, fp_count;
    const be_match_bits *bitmap; /* of the lane; only in a sweep from be_start_operating_sweep */
} be_sweep;

static inline be_sweep be_sweep_start(const be_ranking *ranking, size_t class_index, unsigned lane) {
    const be_sort_item *first = ranking->items + ranking->class_start[class_index];
    return (be_sweep){.first = first,
                      .next = first,
                      .end = ranking->items + ranking->class_start[class_index + 1],
                      .results = ranking->matches.results,
                      .lane = lane};
}

/* Whether a prediction of the sweep is neither a true nor a false positive. */
static inline bool be_is_item_ignored(const be_sweep *sweep, const be_sort_item *item) {
    const be_match_result *result = &sweep->results[item->payload];
    return !be_is_true_positive(result, sweep->lane) && !be_is_false_positive(result, sweep->lane);
}

/* Results are in image order, so each one that a sweep reads is a cache miss. */
static inline void be_prefetch_result(const be_sweep *sweep, const be_sort_item *item) {
    constexpr ptrdiff_t distance = 48;
    __builtin_prefetch(&sweep->results[item[sweep->end - item > distance ? distance : 0].payload]);
}

/* Counts the next prediction, which must exist. */
static inline void be_sweep_step(be_sweep *sweep) {
    be_prefetch_result(sweep, sweep->next);
    const be_match_result *result = &sweep->results[sweep->next++->payload];
    sweep->tp_count += be_is_true_positive(result, sweep->lane);
    sweep->fp_count += be_is_false_positive(result, sweep->lane);
}

/* Counts every prediction whose score is `confidence` or more. The sweep must have a `bitmap`. */
static inline void be_sweep_advance_to(be_sweep *sweep, double confidence) {
    const uint64_t last_key = be_make_descending_key(confidence);
    const size_t count = (size_t)(sweep->end - sweep->first);
    size_t index = (size_t)(sweep->next - sweep->first);
    uint32_t tp_count = 0, fp_count = 0;
    while (index < count && sweep->first[index].key <= last_key) {
        const be_match_bits bits = sweep->bitmap[index / BE_WORD_BITS];
        const size_t bit = index % BE_WORD_BITS, word_end = index + BE_WORD_BITS;
        if (!bit && word_end <= count && sweep->first[word_end - 1].key <= last_key) {
            tp_count += (uint32_t)__builtin_popcountll(bits.tp);
            fp_count += (uint32_t)__builtin_popcountll(bits.fp);
            index = word_end;
        } else {
            tp_count += bits.tp >> bit & 1;
            fp_count += bits.fp >> bit & 1;
            index++;
        }
    }
    sweep->next = sweep->first + index;
    sweep->tp_count += tp_count;
    sweep->fp_count += fp_count;
}

#endif
