/* The error classification kernel. Most unmatched predictions are background errors, so each starts with that
 * label, and only those that overlap an object are reclassified. */
#include "analysis/errors/error_types_kernel.h"

typedef struct near_object {
    double iou;
    uint32_t row;
} near_object;

/* The highest-overlap objects of one prediction. */
typedef struct near_objects {
    near_object of_class[2]; /* of any other class, and of the prediction's */
} near_objects;

/* Errors arrive by descending score, so an object keeps the first that refers to it, unless a prediction
 * matches it. */
BE_INLINE void set_labels(const be_error_context *context, uint32_t row, be_error_type type,
                          uint32_t object) {
    const be_error_labels *labels = &context->output.labels;
    labels->predictions.type[row] = (uint8_t)type;
    labels->predictions.paired_row[row] = object;
    const bool is_tp = type == BE_LABEL_CORRECT;
    if (!is_tp && !(be_is_fixable_error(type) && labels->objects.type[object] == BE_LABEL_MISSED))
        return;
    const bool is_below_confidence =
        is_tp && context->params.eval_set->predictions.score[row] < context->params.confidence;
    labels->objects.type[object] = (uint8_t)(is_below_confidence ? BE_LABEL_LOW_SCORE : type);
    labels->objects.paired_row[object] = row;
}

/* Records the label that follows from the match result. Returns whether it is an error, provisionally labeled
 * as background. */
BE_INLINE bool record_match(const be_error_context *context, uint32_t row) {
    const be_error_params *params = &context->params;
    const uint32_t index = params->matches->result_index[row], lane = params->thresholds.first;
    if (index == BE_NO_RESULT) {
        set_labels(context, row, BE_LABEL_EXCLUDED, BE_NONE);
        return false;
    }
    const be_match_result *match = &params->matches->results[index];
    if (be_is_false_positive(match, lane)) {
        set_labels(context, row, BE_LABEL_BACKGROUND, BE_NONE);
        return true;
    }
    set_labels(context, row, be_is_true_positive(match, lane) ? BE_LABEL_CORRECT : BE_LABEL_IGNORED,
               match->matched_object);
    return false;
}

/* The largest fraction of a prediction that lies in one crowd of its class. `scratch` has capacity for the
 * image's objects. */
static double find_crowd_overlap(const be_error_context *context, const be_pair_finder *finder, uint32_t row,
                                 be_pair_id *scratch, be_pair_source source) {
    const uint32_t class_index = context->params.eval_set->predictions.class_index[row];
    const size_t count =
        be_find_pairs(finder, row, class_index, context->foreground.inclusive[0], scratch, source);
    double overlap = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t object = be_get_pair_object(finder, scratch[i], source);
        if (context->output.labels.objects.type[object] == BE_LABEL_IGNORED)
            overlap = fmax(overlap, be_get_pair_overlap(finder, row, scratch[i], true, source));
    }
    return overlap;
}

/* The bits of the classified thresholds in a mask of all lanes. */
BE_INLINE uint16_t select_thresholds(const be_error_context *context, uint64_t lanes) {
    const be_span thresholds = context->params.thresholds;
    return (uint16_t)(lanes >> thresholds.first & be_mask_low_bits(thresholds.count));
}

BE_INLINE uint16_t mask_bounds_met(const be_error_context *context, double iou, const double *bounds) {
    return (uint16_t)be_mask_thresholds_met(iou, bounds, context->params.thresholds.count);
}

/* record_match at every threshold. */
BE_INLINE bool record_matches(const be_error_context *context, const be_pair_finder *finder, uint32_t row,
                              uint32_t rank, be_pair_id *scratch, be_pair_source source) {
    be_error_masks *masks = &context->output.masks[row];
    const uint32_t index = context->params.matches->result_index[row];
    const be_match_params *match_params = context->params.match_params;
    rank = context->params.matches->ranks ? context->params.matches->ranks[row] : rank;
    *masks = (be_error_masks){};
    /* Federated matching also drops predictions within max_dets, to which tidecv assigns a type. */
    if (match_params->limits_per_image ? rank >= match_params->max_dets : index == BE_NO_RESULT)
        return false;
    const be_match_result match =
        index == BE_NO_RESULT ? (be_match_result){} : context->params.matches->results[index];
    masks->tp = select_thresholds(context, match.tp);
    masks->errors[BE_LABEL_BACKGROUND] = select_thresholds(context, ~match.tp);
    if (match.ignored) {
        /* tidecv needs a crowd overlap above the threshold, where the matcher accepts an equal one. */
        const double overlap = find_crowd_overlap(context, finder, row, scratch, source);
        const unsigned is_equal = mask_bounds_met(context, overlap, context->foreground.inclusive) ^
                                  mask_bounds_met(context, overlap, context->foreground.exclusive);
        masks->ignored = (uint16_t)(select_thresholds(context, match.ignored) & ~is_equal);
    }
    return masks->errors[BE_LABEL_BACKGROUND];
}

/* Assigns the first applicable type at each of the `unmatched` thresholds. A `same_class` object above a
 * threshold must already be matched. */
BE_INLINE void classify_error(const be_error_context *context, uint16_t errors[BE_LABEL_MISSED],
                              unsigned unmatched, double same_class, double other_class) {
    const be_iou_bounds *foreground = &context->foreground, *background = &context->background;
    const unsigned applicable[] = {mask_bounds_met(context, same_class, background->inclusive) &
                                       ~(unsigned)mask_bounds_met(context, same_class, foreground->exclusive),
                                   mask_bounds_met(context, other_class, foreground->inclusive),
                                   mask_bounds_met(context, same_class, foreground->inclusive),
                                   mask_bounds_met(context, other_class, background->exclusive), UINT16_MAX};
    static const be_error_type types[] = {BE_LABEL_LOCALIZATION, BE_LABEL_CLASSIFICATION, BE_LABEL_DUPLICATE,
                                          BE_LABEL_BOTH, BE_LABEL_BACKGROUND};
#pragma GCC unroll 5
    for (size_t i = 0; i < BE_COUNT(types); i++) {
        errors[types[i]] = (uint16_t)(unmatched & applicable[i]);
        unmatched &= ~applicable[i];
    }
}

BE_INLINE void record_error(const be_error_context *context, uint32_t row, const near_objects *near) {
    uint16_t errors[BE_LABEL_MISSED];
    classify_error(context, errors, 1, near->of_class[true].iou, near->of_class[false].iou);
    unsigned type = 0;
    for (unsigned i = 0; i < BE_LABEL_MISSED; i++)
        type += i * errors[i];
    const bool is_same_class = errors[BE_LABEL_LOCALIZATION] | errors[BE_LABEL_DUPLICATE];
    set_labels(context, row, type, type == BE_LABEL_BACKGROUND ? BE_NONE : near->of_class[is_same_class].row);
}

/* Returns those of `thresholds` at which `object` was still missed. */
BE_INLINE uint16_t clear_missed_bits(const be_error_context *context, uint32_t object, uint16_t thresholds) {
    uint16_t *missed = &context->output.missed_masks[object];
    thresholds &= *missed;
    *missed ^= thresholds;
    return thresholds;
}

/* record_error at every threshold. */
BE_INLINE void record_errors(const be_error_context *context, uint32_t row, const near_objects *near) {
    be_error_masks *masks = &context->output.masks[row];
    const near_object same_class = near->of_class[true], other_class = near->of_class[false];
    classify_error(context, masks->errors, masks->errors[BE_LABEL_BACKGROUND], same_class.iou,
                   other_class.iou);
    masks->fixed = clear_missed_bits(context, same_class.row, masks->errors[BE_LABEL_LOCALIZATION]);
    masks->fixed |= clear_missed_bits(context, other_class.row, masks->errors[BE_LABEL_CLASSIFICATION]);
    context->output.labels.predictions.paired_row[row] = other_class.row;
}

/* Updates `near` with the batch's pairs with a counted object. The first object in the file wins a tie. */
BE_INLINE void find_near_objects(const be_error_context *context, const be_error_worker *worker,
                                 near_objects *near, be_pair_source source) {
    const be_pair_batch *batch = &worker->batch;
    const be_instances *objects = &context->params.eval_set->objects;
    const uint8_t *types = context->output.labels.objects.type;
    for (size_t i = 0, count = batch->pair_count; i < count; i++) {
        const uint32_t query = batch->queries[i],
                       object = be_get_pair_object(&worker->finder, batch->pairs[i], source);
        const double iou = batch->overlaps[i];
        near_object *best = &near[query].of_class[objects->class_index[object] == batch->class_index[query]];
        if (types[object] >= BE_LABEL_IGNORED ||
            (BE_UNLIKELY(iou == best->iou) &&
             be_get_source_index(objects, object) > be_get_source_index(objects, best->row)))
            continue;
        /* A branch would be unpredictable. */
        best->row ^= (best->row ^ object) & -(uint32_t)(iou >= best->iou);
        best->iou = BE_MAX(iou, best->iou);
    }
}

static bool prepare_objects(const be_error_context *context, be_error_worker *worker, be_span rows) {
    const be_instances *objects = &context->params.eval_set->objects;
    const be_match_params *match_params = context->params.match_params;
    const be_threshold_errors *output = &context->output;
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
        const be_error_type type = be_is_object_dropped(match_params, objects, row) ? BE_LABEL_EXCLUDED
                                   : be_mask_ignored_ranges(match_params, objects, row) & 1 ? BE_LABEL_IGNORED
                                                                                            : BE_LABEL_MISSED;
        output->labels.objects.type[row] = (uint8_t)type;
        if (output->masks)
            output->missed_masks[row] =
                type == BE_LABEL_MISSED ? select_thresholds(context, ~match_params->matched_lanes[row]) : 0;
        else
            output->labels.objects.paired_row[row] = BE_NONE;
    }
    return BE_RESERVE(worker->pair_ids, worker->id_capacity, (size_t)rows.count + 1);
}

/* Reclassifies those of `queries` that are errors and overlap one of `object_rows`, which is not empty. */
BE_INLINE bool classify_batch(const be_error_context *context, be_error_worker *worker, be_span object_rows,
                              be_span queries, be_pair_source source) {
    be_pair_batch *batch = &worker->batch;
    const double min_iou = context->background.inclusive[0];
    near_objects near[BE_QUERY_BATCH_SIZE];
    for (uint32_t i = 0; i < queries.count; i++)
        near[i] = (near_objects){{{-1, object_rows.first}, {-1, object_rows.first}}};
    be_select_queries(batch, &worker->finder, queries, context->params.eval_set->predictions.class_index,
                      min_iou);
    while (batch->next_query < queries.count) {
        if (!be_list_pairs(batch, &worker->finder, object_rows.count, true, source))
            return false;
        be_compute_batch_ious(batch, &worker->finder, source);
        find_near_objects(context, worker, near, source);
    }
    uint8_t overlapping[BE_QUERY_BATCH_SIZE] = {};
    static_assert(BE_QUERY_BATCH_SIZE <= UINT8_MAX + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < queries.count; i++) {
        overlapping[count] = (uint8_t)i;
        count += BE_MAX(near[i].of_class[0].iou, near[i].of_class[1].iou) >= min_iou;
    }
    for (size_t i = 0; i < count; i++)
        if (context->output.masks)
            record_errors(context, queries.first + overlapping[i], &near[overlapping[i]]);
        else
            record_error(context, queries.first + overlapping[i], &near[overlapping[i]]);
    return true;
}

BE_INLINE bool classify_predictions(const be_error_context *context, be_error_worker *worker,
                                    be_span object_rows, be_span rows, be_pair_source source) {
    if (rows.count && !be_select_image(&worker->finder, object_rows, source))
        return false;
    for (uint32_t rank = 0; rank < rows.count; rank += BE_QUERY_BATCH_SIZE) {
        const be_span queries = {rows.first + rank, BE_MIN(rows.count - rank, BE_QUERY_BATCH_SIZE)};
        bool has_errors = false;
        for (uint32_t i = 0; i < queries.count; i++) {
            const bool is_error = context->output.masks
                                      ? record_matches(context, &worker->finder, queries.first + i, rank + i,
                                                       worker->pair_ids, source)
                                      : record_match(context, queries.first + i);
            worker->batch.is_excluded[i] = -!is_error;
            has_errors |= is_error;
        }
        if (has_errors && object_rows.count && !classify_batch(context, worker, object_rows, queries, source))
            return false;
    }
    return true;
}

bool BE_KERNEL(be_classify_error_chunk)(void *argument, size_t chunk, unsigned worker_index) {
    const be_error_context context = *(const be_error_context *)argument;
    const be_eval_set *eval_set = context.params.eval_set;
    be_error_worker *worker = &context.workers[worker_index];
    const size_t end = be_get_chunk_start(eval_set->image_count, context.chunk_count, chunk + 1);
    for (size_t image = be_get_chunk_start(eval_set->image_count, context.chunk_count, chunk); image < end;
         image++) {
        const be_span object_rows = be_get_object_rows(eval_set, image);
        if (!prepare_objects(&context, worker, object_rows))
            return false;
        const be_span all_rows = be_get_prediction_rows(eval_set, image);
        const be_span rows = be_get_prediction_rows_above(eval_set, image, context.params.min_score);
        if (!BE_CALL_WITH_PAIR_SOURCE(eval_set, classify_predictions, &context, worker, object_rows, rows))
            return false;
        const size_t first_excluded = (size_t)rows.first + rows.count,
                     excluded_count = all_rows.count - rows.count;
        if (!excluded_count) /* always 0 when every threshold is classified */
            continue;
        memset(context.output.labels.predictions.type + first_excluded, BE_LABEL_EXCLUDED, excluded_count);
        memset(context.output.labels.predictions.paired_row + first_excluded, UINT8_MAX,
               excluded_count * sizeof(uint32_t));
    }
    return true;
}
