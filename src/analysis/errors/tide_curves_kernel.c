/* Transposes the error masks into bitmaps over the ranking, so that the false positives before a true
 * positive are a population count. */
#include "analysis/errors/tide_curves.h"

#include "base/bit_matrix.h"
#include "base/intern.h"
#include "base/parallel.h"

/* The fix of missed objects deletes no prediction, so its curve has the false positives of the unfixed one.
 */
constexpr size_t FP_BITMAP_COUNT = BE_ERROR_TYPE_COUNT;
constexpr size_t WORDS_PER_TASK = 128;
constexpr size_t CLASS_CHUNK_COUNT = 16;
constexpr unsigned CACHE_INDEX_BITS = 10;

/* BE_WORD_BITS consecutive ranks at one threshold. */
typedef struct ranked_word {
    uint64_t tp, relocalized; /* the latter has the localization errors that a fix converts */
    uint64_t fp[FP_BITMAP_COUNT];
    uint32_t earlier_fp_counts[FP_BITMAP_COUNT]; /* in all earlier words */
} ranked_word;

typedef struct curve_context {
    be_tide_curve_params params;
    ranked_word *words; /* [threshold * word_count + word] */
    size_t word_count, chunk_count;
    uint32_t (*missed_counts)[BE_ERROR_MASK_BITS]; /* of each class */
} curve_context;

/* The bitmap of the member of be_error_masks at `offset` bytes. */
BE_INLINE uint64_t get_mask_column(const be_bit_columns *columns, size_t offset, size_t threshold) {
    return be_get_bit_column(columns, offset / 8, offset % 8 * 8 + threshold);
}

static bool fill_words(void *argument, size_t task, unsigned) {
    const curve_context context = *(const curve_context *)argument;
    const size_t end = BE_MIN((task + 1) * WORDS_PER_TASK, context.word_count);
    for (size_t index = task * WORDS_PER_TASK; index < end; index++) {
        const uint32_t *rows = context.params.ranking->rows + index * BE_WORD_BITS;
        for (size_t i = 0; index + 1 < end && i < BE_WORD_BITS; i++)
            __builtin_prefetch(&context.params.masks[rows[BE_WORD_BITS + i]]);
        be_bit_columns columns;
        be_transpose_bit_rows(
            &columns, (be_bit_rows){context.params.masks, sizeof(be_error_masks), rows, sizeof *rows, 0});
        for (size_t t = 0; t < context.params.threshold_count; t++) {
            uint64_t errors[FP_BITMAP_COUNT] = {}, fp = 0;
            for (size_t type = 0; type < BE_LABEL_MISSED; type++)
                fp |= errors[type] = get_mask_column(&columns, type * sizeof(uint16_t), t);
            fp &= ~get_mask_column(&columns, offsetof(be_error_masks, ignored), t);
            ranked_word *word = &context.words[t * context.word_count + index];
            word->tp = get_mask_column(&columns, offsetof(be_error_masks, tp), t);
            word->relocalized =
                errors[BE_LABEL_LOCALIZATION] & get_mask_column(&columns, offsetof(be_error_masks, fixed), t);
            for (size_t type = 0; type < FP_BITMAP_COUNT; type++)
                word->fp[type] = fp & ~errors[type];
        }
    }
    return true;
}

static bool accumulate_fp_counts(void *argument, size_t threshold, unsigned) {
    const curve_context *context = argument;
    ranked_word *words = context->words + threshold * context->word_count;
    uint32_t counts[FP_BITMAP_COUNT] = {};
    for (ranked_word *word = words; word < words + context->word_count; word++)
        for (size_t type = 0; type < FP_BITMAP_COUNT; type++) {
            word->earlier_fp_counts[type] = counts[type];
            counts[type] += (uint32_t)__builtin_popcountll(word->fp[type]);
        }
    return true;
}

static void count_missed_objects(const curve_context *context) {
    const be_instances *objects = &context->params.matches->objects;
    for (size_t row = 0; row < objects->count; row++) {
        uint32_t *counts = context->missed_counts[objects->class_index[row]];
        const uint32_t mask = context->params.missed_masks[row];
        for (uint32_t t = 0; t < BE_ERROR_MASK_BITS; t++)
            counts[t] += mask >> t & 1;
    }
}

/* All curves of one class at one threshold. */
typedef struct curve_builder {
    const ranked_word *words;
    size_t first_rank, end_rank;
    uint32_t earlier_fp_counts[FP_BITMAP_COUNT]; /* of earlier classes */
    uint32_t *cumulative_fp[BE_TIDE_CURVE_COUNT],
        *fixed_fp; /* each has capacity for the objects, and 1 more */
    size_t tp_counts[BE_TIDE_CURVE_COUNT];
} curve_builder;

/* The class's false positives before `rank`, after the fix of `type`. */
BE_INLINE uint32_t count_fp(const curve_builder *builder, size_t type, size_t rank) {
    const ranked_word *word = &builder->words[rank / BE_WORD_BITS];
    return word->earlier_fp_counts[type] - builder->earlier_fp_counts[type] +
           (uint32_t)__builtin_popcountll(word->fp[type] & be_mask_low_bits(rank % BE_WORD_BITS));
}

/* The bits of the class in the word that starts at `rank`. */
BE_INLINE uint64_t mask_class_ranks(const curve_builder *builder, size_t rank) {
    return be_mask_low_bits(builder->end_rank - rank) &
           ~be_mask_low_bits(BE_MAX(builder->first_rank, rank) - rank);
}

/* Merges the first `count` of `fixed_fp` into the curve of `type`. */
BE_INLINE void add_fixed_errors(curve_builder *builder, be_error_type type, size_t count) {
    uint32_t *values = builder->cumulative_fp[type];
    const uint32_t *fixed_fp = builder->fixed_fp;
    size_t tp_count = builder->tp_counts[type];
    builder->tp_counts[type] += count;
    while (count && tp_count) {
        const uint32_t tp_value = values[tp_count - 1], fixed_value = fixed_fp[count - 1];
        values[tp_count + count - 1] = BE_MAX(tp_value, fixed_value);
        tp_count -= tp_value > fixed_value;
        count -= tp_value <= fixed_value;
    }
    while (count--)
        values[count] = fixed_fp[count];
}

BE_INLINE void build_curves(curve_builder *builder, const be_tide_curve_params *params, size_t class_index,
                            size_t threshold) {
    const uint32_t *tie_ends = params->ranking->tie_ends;
    size_t tp_count = 0, fixed_count = 0;
    for (size_t rank = builder->first_rank / BE_WORD_BITS * BE_WORD_BITS; rank < builder->end_rank;
         rank += BE_WORD_BITS) {
        const ranked_word *word = &builder->words[rank / BE_WORD_BITS];
        const uint64_t class_mask = mask_class_ranks(builder, rank);
        BE_FOR_EACH_BIT (bit, word->tp & class_mask) {
            builder->cumulative_fp[BE_UNFIXED_CURVE][tp_count] =
                count_fp(builder, BE_LABEL_MISSED, rank + bit);
            /* After a fix, tidecv ranks the original true positives last among equal scores. */
            const size_t tie_end = tie_ends[rank + bit];
#pragma GCC unroll 6
            for (size_t type = 0; type < BE_ERROR_TYPE_COUNT; type++)
                builder->cumulative_fp[type][tp_count] = count_fp(builder, type, tie_end);
            tp_count++;
        }
        BE_FOR_EACH_BIT (bit, word->relocalized & class_mask) {
            builder->fixed_fp[fixed_count++] = count_fp(builder, BE_LABEL_LOCALIZATION, rank + bit);
        }
    }
    for (size_t curve = 0; curve < BE_TIDE_CURVE_COUNT; curve++)
        builder->tp_counts[curve] = tp_count;
    add_fixed_errors(builder, BE_LABEL_LOCALIZATION, fixed_count);
    fixed_count = 0;
    for (const be_sort_item *item = params->reclassified + params->reclassified_start[class_index],
                            *end = params->reclassified + params->reclassified_start[class_index + 1];
         item < end; item++) {
        builder->fixed_fp[fixed_count] = count_fp(builder, BE_LABEL_CLASSIFICATION, item->index);
        fixed_count += item->payload >> threshold & 1;
    }
    add_fixed_errors(builder, BE_LABEL_CLASSIFICATION, fixed_count);
}

/* Classes with few objects have few distinct curves. Initialize with {}. */
typedef struct ap_cache {
    uint64_t keys[1 << CACHE_INDEX_BITS];
    double aps[1 << CACHE_INDEX_BITS];
} ap_cache;

/* A byte for the object count, and one for each true positive. 0 if the curve does not fit. */
BE_INLINE uint64_t make_curve_key(const be_tp_curve *curve) {
    if (curve->count >= sizeof(uint64_t) || curve->object_count > UINT8_MAX ||
        (curve->count && curve->cumulative_fp[curve->count - 1] >= UINT8_MAX))
        return 0;
    uint64_t key = 0;
    for (size_t i = 0; i < curve->count; i++)
        key = (key | (curve->cumulative_fp[i] + 1)) << 8;
    return key | curve->object_count;
}

BE_INLINE double compute_cached_ap(ap_cache *cache, const be_tp_curve *curve) {
    const uint64_t key = make_curve_key(curve);
    const size_t index = be_mix_bits(key) >> (64 - CACHE_INDEX_BITS);
    if (!key || cache->keys[index] != key) {
        cache->keys[index] = key;
        cache->aps[index] = be_compute_average_precision(curve, BE_AP_HUNDREDTHS);
    }
    return cache->aps[index];
}

BE_INLINE void compute_aps(be_tide_aps aps, const curve_builder *builder, size_t object_count,
                           size_t missed_count, ap_cache *cache) {
    for (size_t index = 0; index < BE_TIDE_CURVE_COUNT; index++) {
        const be_tp_curve curve = {.cumulative_fp = builder->cumulative_fp[index],
                                   .count = builder->tp_counts[index],
                                   .object_count =
                                       object_count - (index == BE_LABEL_MISSED ? missed_count : 0)};
        aps[index] = curve.object_count ? compute_cached_ap(cache, &curve)
                     : count_fp(builder, BE_LABEL_MISSED, builder->end_rank) ? 0
                                                                             : NAN;
    }
}

/* One threshold of one chunk of the classes. */
static bool compute_class_aps(void *argument, size_t task, unsigned) {
    const curve_context *context = argument;
    const be_tide_curve_params *params = &context->params;
    const size_t class_count = params->matches->class_count, threshold = task % params->threshold_count,
                 chunk = task / params->threshold_count,
                 end = be_get_chunk_start(class_count, context->chunk_count, chunk + 1);
    ap_cache cache = {};
    uint32_t *buffer = NULL;
    size_t capacity = 0;
    bool ok = true;
    for (size_t c = be_get_chunk_start(class_count, context->chunk_count, chunk); ok && c < end; c++) {
        double *aps = params->aps[threshold * class_count + c];
        const size_t object_count = params->matches->classes[c].object_counts[BE_AREA_ALL];
        for (size_t curve = 0; curve < BE_TIDE_CURVE_COUNT; curve++)
            aps[curve] = NAN;
        /* A class without objects is excluded from mAP, so its false positives have no effect. */
        if (!object_count ||
            !(ok = BE_RESERVE(buffer, capacity, (BE_TIDE_CURVE_COUNT + 1) * (object_count + 1))))
            continue;
        curve_builder builder = {.words = context->words + threshold * context->word_count,
                                 .first_rank = params->ranking->class_start[c],
                                 .end_rank = params->ranking->class_start[c + 1],
                                 .fixed_fp = buffer};
        for (size_t curve = 0; curve < BE_TIDE_CURVE_COUNT; curve++)
            builder.cumulative_fp[curve] = buffer + (curve + 1) * (object_count + 1);
        for (size_t type = 0; type < FP_BITMAP_COUNT; type++)
            builder.earlier_fp_counts[type] = count_fp(&builder, type, builder.first_rank);
        build_curves(&builder, params, c, threshold);
        compute_aps(aps, &builder, object_count, context->missed_counts[c][threshold], &cache);
    }
    free(buffer);
    return ok;
}

bool BE_KERNEL(be_compute_tide_aps)(const be_tide_curve_params *params, unsigned thread_count) {
    const size_t class_count = params->matches->class_count,
                 word_count = params->ranking->class_start[class_count] / BE_WORD_BITS + 1;
    curve_context context = {.params = *params,
                             .words = be_alloc(word_count * params->threshold_count, sizeof(ranked_word)),
                             .word_count = word_count,
                             .chunk_count = BE_MIN(class_count, CLASS_CHUNK_COUNT),
                             .missed_counts = be_alloc_zero(class_count, sizeof *context.missed_counts)};
    bool ok = context.words && context.missed_counts;
    if (ok) {
        count_missed_objects(&context);
        ok = be_parallel_for(thread_count, (word_count + WORDS_PER_TASK - 1) / WORDS_PER_TASK, fill_words,
                             &context) &&
             be_parallel_for(thread_count, params->threshold_count, accumulate_fp_counts, &context) &&
             be_parallel_for(thread_count, context.chunk_count * params->threshold_count, compute_class_aps,
                             &context);
    }
    free(context.words);
    free(context.missed_counts);
    return ok;
}
