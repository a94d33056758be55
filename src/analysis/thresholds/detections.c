#include "analysis/thresholds/detections.h"

#include "base/error.h"
#include "base/parallel.h"

#define PREFETCH_DISTANCE 16

/* The state of an image for one class. If two apply, the greater takes precedence. */
typedef enum image_state {
    UNLABELED,
    VERIFIED_NEGATIVE,
    EXCLUDED,
    POSITIVE,
} image_state;

typedef struct image_label {
    uint32_t image;
    image_state state;
} image_label;

typedef struct curve_builder {
    be_detections *detections;
    const be_evaluation *evaluation;
    image_label *image_labels;      /* by class; NULL while they are counted */
    size_t *label_start;            /* of each class, and the end of the last */
    double *scores[BE_LEVEL_COUNT]; /* partitioned by class, as the ranked predictions are */
    be_binary_samples *samples[BE_LEVEL_COUNT];
    uint8_t *states; /* for each worker and image; UNLABELED between classes */
} curve_builder;

static void add_image_label(const curve_builder *builder, uint32_t class_index, image_label label) {
    if (builder->image_labels)
        builder->image_labels[--builder->label_start[class_index]] = label;
    else
        builder->label_start[class_index]++;
}

static void visit_image_labels(const curve_builder *builder) {
    const be_eval_set *eval_set = builder->evaluation->eval_set;
    const be_match_params *params = &builder->evaluation->params.match;
    const be_instances *objects = &eval_set->objects;
    for (size_t row = 0; row < objects->count; row++) {
        const bool ignored = be_mask_ignored_ranges(params, objects, row) >> BE_AREA_ALL & 1;
        if (!be_is_object_dropped(params, objects, row))
            add_image_label(builder, objects->class_index[row],
                            (image_label){objects->image[row], ignored ? EXCLUDED : POSITIVE});
    }
    for (uint32_t image = 0; params->federated && image < eval_set->image_count; image++) {
        const be_span negatives = eval_set->images[image].negative_classes;
        for (uint32_t i = negatives.first; i < negatives.first + negatives.count; i++)
            add_image_label(builder, eval_set->class_lists[i], (image_label){image, VERIFIED_NEGATIVE});
    }
}

static bool list_image_labels(curve_builder *builder, be_arena *arena) {
    const size_t class_count = builder->evaluation->eval_set->class_count;
    visit_image_labels(builder);
    for (size_t c = 0; c < class_count; c++)
        builder->label_start[c + 1] += builder->label_start[c];
    builder->image_labels =
        be_arena_alloc(arena, builder->label_start[class_count], sizeof *builder->image_labels);
    if (builder->image_labels)
        visit_image_labels(builder);
    return builder->image_labels;
}

/* Negative scores fill a class's buffer from the front, and positive ones from the back. */
typedef struct score_buffer {
    double *start, *front, *back, *end;
} score_buffer;

static score_buffer get_score_buffer(const curve_builder *builder, be_level level, size_t class_index) {
    const uint32_t *bounds = &builder->evaluation->passes[0].class_start[class_index];
    double *start = builder->scores[level] + bounds[0], *end = builder->scores[level] + bounds[1];
    return (score_buffer){start, start, end, end};
}

static be_binary_samples make_samples(score_buffer buffer, double positives, double negatives) {
    return (be_binary_samples){{buffer.back, (size_t)(buffer.end - buffer.back)},
                               {buffer.start, (size_t)(buffer.front - buffer.start)},
                               positives,
                               negatives};
}

static be_binary_samples gather_boxes(const curve_builder *builder, size_t class_index) {
    score_buffer scores = get_score_buffer(builder, BE_BOX_LEVEL, class_index);
    const be_sweep sweep = be_start_operating_sweep(builder->evaluation, class_index);
    for (const be_sort_item *item = sweep.first; item < sweep.end; item++) {
        if (be_is_false_positive(&sweep.results[item->payload], sweep.lane))
            *scores.front++ = be_get_key_value(item->key);
        else if (be_is_true_positive(&sweep.results[item->payload], sweep.lane))
            *--scores.back = be_get_key_value(item->key);
    }
    return make_samples(scores, be_get_object_count(builder->evaluation, class_index), NAN);
}

/* An image becomes EXCLUDED after its highest-scoring prediction. */
static score_buffer gather_best_scores(const curve_builder *builder, size_t class_index, uint8_t *states) {
    const uint32_t *image_indices = builder->evaluation->eval_set->predictions.image;
    score_buffer scores = get_score_buffer(builder, BE_IMAGE_LEVEL, class_index);
    const be_sweep sweep = be_start_operating_sweep(builder->evaluation, class_index);
    for (const be_sort_item *item = sweep.first; item < sweep.end; item++) {
        if (sweep.end - item > PREFETCH_DISTANCE)
            __builtin_prefetch(&image_indices[item[PREFETCH_DISTANCE].index]);
        uint8_t *image = &states[image_indices[item->index]];
        const unsigned previous_state = *image;
        const double score = be_get_key_value(item->key);
        /* Branchless, since whether an image has been visited is unpredictable. */
        const bool is_false_positive =
            (previous_state < EXCLUDED) & be_is_false_positive(&sweep.results[item->payload], sweep.lane);
        *scores.front = scores.back[-1] = score;
        scores.front += is_false_positive;
        scores.back -= previous_state == POSITIVE;
        *image = (uint8_t)(previous_state +
                           (is_false_positive | (previous_state == POSITIVE)) * (EXCLUDED - previous_state));
    }
    return scores;
}

/* Resets the whole array or only the modified entries, whichever is cheaper. */
static void clear_states(const curve_builder *builder, size_t class_index, uint8_t *states) {
    const be_eval_set *eval_set = builder->evaluation->eval_set;
    const be_sweep sweep = be_start_operating_sweep(builder->evaluation, class_index);
    if (eval_set->image_count / BE_CACHE_LINE <= (size_t)(sweep.end - sweep.first)) {
        memset(states, UNLABELED, eval_set->image_count);
        return;
    }
    for (const be_sort_item *item = sweep.first; item < sweep.end; item++)
        states[eval_set->predictions.image[item->index]] = UNLABELED;
    for (size_t i = builder->label_start[class_index]; i < builder->label_start[class_index + 1]; i++)
        states[builder->image_labels[i].image] = UNLABELED;
}

static be_binary_samples gather_images(const curve_builder *builder, size_t class_index, uint8_t *states) {
    double images[POSITIVE + 1] = {[UNLABELED] = (double)builder->evaluation->eval_set->image_count};
    for (size_t i = builder->label_start[class_index]; i < builder->label_start[class_index + 1]; i++) {
        uint8_t *image = &states[builder->image_labels[i].image];
        images[*image]--;
        *image = (uint8_t)BE_MAX(*image, builder->image_labels[i].state);
        images[*image]++;
    }
    const score_buffer scores = gather_best_scores(builder, class_index, states);
    clear_states(builder, class_index, states);
    const bool federated = builder->evaluation->params.match.federated;
    return make_samples(scores, images[POSITIVE], images[federated ? VERIFIED_NEGATIVE : UNLABELED]);
}

static bool compute_level_curves(be_detection_curves *curves, const be_eval_set *eval_set, unsigned threads) {
    curves->by_level[BE_BOX_LEVEL].image_count = (double)eval_set->image_count;
    return be_compute_threshold_curve(&curves->by_level[BE_BOX_LEVEL], threads) &&
           be_compute_threshold_curve(&curves->by_level[BE_IMAGE_LEVEL], threads);
}

static bool compute_class_curves(void *context, size_t class_index, unsigned worker) {
    const curve_builder *builder = context;
    const be_eval_set *eval_set = builder->evaluation->eval_set;
    builder->samples[BE_BOX_LEVEL][class_index] = gather_boxes(builder, class_index);
    builder->samples[BE_IMAGE_LEVEL][class_index] =
        gather_images(builder, class_index, builder->states + worker * eval_set->image_count);
    be_detection_curves *curves = &builder->detections->classes[class_index];
    for (int level = 0; level < BE_LEVEL_COUNT; level++)
        curves->by_level[level] =
            (be_threshold_curve){.parts = &builder->samples[level][class_index], .part_count = 1};
    return compute_level_curves(curves, eval_set, 1);
}

static bool compute_pooled_curves(const curve_builder *builder, unsigned threads) {
    const be_eval_set *eval_set = builder->evaluation->eval_set;
    be_binary_samples *pooled_samples =
        be_arena_alloc(&builder->detections->arena, eval_set->class_count, sizeof(be_binary_samples));
    if (!pooled_samples)
        return false;
    size_t count = 0;
    for (size_t c = 0; c < eval_set->class_count; c++)
        if (be_is_pooled_class(builder->detections, c))
            pooled_samples[count++] = builder->samples[BE_IMAGE_LEVEL][c];
    be_detection_curves *pooled = &builder->detections->pooled;
    pooled->by_level[BE_BOX_LEVEL] =
        (be_threshold_curve){.parts = builder->samples[BE_BOX_LEVEL], .part_count = eval_set->class_count};
    pooled->by_level[BE_IMAGE_LEVEL] = (be_threshold_curve){.parts = pooled_samples, .part_count = count};
    return compute_level_curves(pooled, eval_set, threads);
}

bool be_compute_detection_curves(be_detections *detections, const be_evaluation *evaluation,
                                 boxeval_error *error) {
    *detections = (be_detections){.evaluation = evaluation};
    const be_eval_set *eval_set = evaluation->eval_set;
    for (size_t c = 0; c < eval_set->class_count; c++)
        detections->has_objects |= be_get_object_count(evaluation, c) != 0;
    const unsigned threads = be_choose_thread_count(&evaluation->runtime, eval_set->predictions.count);
    be_arena *arena = &detections->arena;
    detections->classes = be_arena_alloc_zero(arena, eval_set->class_count, sizeof *detections->classes);
    curve_builder builder = {.detections = detections,
                             .evaluation = evaluation,
                             .label_start =
                                 be_arena_alloc_zero(arena, eval_set->class_count + 1, sizeof(size_t)),
                             .states = be_arena_alloc_zero(arena, threads, eval_set->image_count)};
    for (int level = 0; level < BE_LEVEL_COUNT; level++) {
        builder.scores[level] = be_arena_alloc(arena, eval_set->predictions.count, sizeof(double));
        builder.samples[level] = be_arena_alloc(arena, eval_set->class_count, sizeof(be_binary_samples));
    }
    return (!arena->failed && list_image_labels(&builder, arena) &&
            be_parallel_for(threads, eval_set->class_count, compute_class_curves, &builder) &&
            compute_pooled_curves(&builder, threads)) ||
           be_fail_memory(error);
}

void be_detections_free(be_detections *detections) {
    for (int level = 0; level < BE_LEVEL_COUNT; level++) {
        for (size_t c = 0; detections->classes && c < detections->evaluation->eval_set->class_count; c++)
            be_threshold_curve_free(&detections->classes[c].by_level[level]);
        be_threshold_curve_free(&detections->pooled.by_level[level]);
    }
    be_arena_free(&detections->arena);
    *detections = (be_detections){};
}
