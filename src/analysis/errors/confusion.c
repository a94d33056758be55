/* The evaluation's true positives form the diagonal. The remaining instances are matched again,
 * class-agnostically. */
#include "analysis/errors/confusion.h"

#include "analysis/errors/error_types.h"
#include "base/error.h"
#include "match/match.h"

typedef struct confusion_counts {
    size_t tp, fn, fp; /* the diagonal, and the background's row and column */
} confusion_counts;

typedef struct confusion_context {
    const be_evaluation *evaluation;
    be_eval_set eval_set;       /* restricted to the predictions above the confidence */
    be_confusion_params params; /* all zero to reuse the evaluation's matches */
    be_match_params match_params;
    be_match_store matches;
    bool *skip_objects, *skip_predictions;
    uint32_t *matched_prediction; /* of each object: the prediction paired with it, or BE_NONE */
    confusion_counts *counts;
    be_sort_item *pairs; /* the key contains the true and the predicted class */
    size_t pair_count;
    be_confusion *result;
    be_arena arena;
} confusion_context;

static void add_entry(const confusion_context *context, uint32_t object, uint32_t prediction) {
    context->result->entries[context->result->entry_count++] = (be_confusion_entry){object, prediction};
}

/* Returns whether the evaluation's matches exclude `row` from the second matching. A true positive is
 * counted, and its object is excluded too. */
static bool resolve_from_matches(const confusion_context *context, uint32_t row) {
    const be_match_store *matches = &context->evaluation->passes[0].matches;
    if (matches->result_index[row] == BE_NO_RESULT)
        return true;
    if (context->params.iou)
        return false;
    const unsigned lane = (unsigned)context->evaluation->params.operating_threshold;
    const be_match_result *result = &matches->results[matches->result_index[row]];
    if (be_is_true_positive(result, lane)) {
        context->skip_objects[result->matched_object] = true;
        context->counts[context->eval_set.predictions.class_index[row]].tp++;
        add_entry(context, result->matched_object, row);
    }
    return !be_is_false_positive(result, lane);
}

static be_span get_confident_rows(const confusion_context *context, size_t image, double confidence) {
    const be_eval_set *eval_set = context->evaluation->eval_set;
    if (!context->params.iou)
        return be_get_prediction_rows_above(eval_set, image,
                                            be_get_operating_confidence(context->evaluation));
    be_span rows = be_get_prediction_rows_above(eval_set, image, confidence);
    while (rows.count && (float)eval_set->predictions.score[rows.first + rows.count - 1] <= (float)confidence)
        rows.count--;
    return rows;
}

static be_match_params make_class_agnostic_params(const confusion_context *context, double iou) {
    const bool is_exclusive = context->params.iou && !context->params.iou_inclusive;
    return (be_match_params){.overlap_rule = context->evaluation->params.match.overlap_rule,
                             .best_only = context->params.by_overlap,
                             .ties_to_earlier = !context->params.by_overlap,
                             .any_class = true,
                             .max_dets = BE_UNLIMITED_DETS,
                             .skip_objects = context->skip_objects,
                             .skip_predictions = context->skip_predictions,
                             .thresholds = {is_exclusive ? nextafterf((float)iou, 1) : iou},
                             .area_ranges = {BE_ALL_AREAS},
                             .threshold_count = 1,
                             .area_range_count = 1};
}

/* Only with by_overlap can several predictions select one object. The last one wins a tie. */
static void assign_prediction(const confusion_context *context, uint32_t row) {
    const uint32_t object = context->matches.results[context->matches.result_index[row]].matched_object;
    if (object == BE_NONE)
        return;
    /* If the protocol does not let a prediction match its second-best object, the pair is not a true positive
     * here either. */
    if (!context->params.iou &&
        context->eval_set.objects.class_index[object] == context->eval_set.predictions.class_index[row])
        return;
    const uint32_t previous_match = context->matched_prediction[object];
    if (previous_match == BE_NONE || be_get_matched_overlap(context->evaluation, row, object) >=
                                         be_get_matched_overlap(context->evaluation, previous_match, object))
        context->matched_prediction[object] = row;
}

static void count_object(confusion_context *context, uint32_t row) {
    const uint32_t true_class = context->eval_set.objects.class_index[row],
                   prediction = context->matched_prediction[row];
    add_entry(context, row, prediction);
    if (prediction == BE_NONE) {
        context->counts[true_class].fn++;
        return;
    }
    const uint32_t predicted_class = context->eval_set.predictions.class_index[prediction];
    context->skip_predictions[prediction] = true;
    if (predicted_class == true_class)
        context->counts[true_class].tp++;
    else
        context->pairs[context->pair_count++] =
            (be_sort_item){.key = (uint64_t)true_class << 32 | predicted_class};
}

static void count_image(confusion_context *context, be_span objects, be_span predictions) {
    const uint32_t end = predictions.first + predictions.count;
    for (uint32_t row = predictions.first; row < end; row++)
        if (!context->skip_predictions[row])
            assign_prediction(context, row);
    bool has_object = false, has_pair = false;
    for (uint32_t row = objects.first; row < objects.first + objects.count; row++)
        if (!context->skip_objects[row]) {
            has_object = true;
            has_pair |= context->matched_prediction[row] != BE_NONE;
            count_object(context, row);
        }
    if (has_object ? !has_pair && context->params.skips_unpaired_images : context->params.skips_empty_images)
        return;
    for (uint32_t row = predictions.first; row < end; row++)
        if (!context->skip_predictions[row]) {
            context->counts[context->eval_set.predictions.class_index[row]].fp++;
            add_entry(context, BE_NONE, row);
        }
}

static void add_cell(be_confusion *confusion, uint32_t true_class, uint32_t predicted_class, size_t count) {
    if (count)
        confusion->cells[confusion->cell_count++] = (be_confusion_cell){true_class, predicted_class, count};
}

/* Merges equal pairs into one item each, most frequent first. Returns the item count. */
static size_t rank_pairs(be_sort_item *pairs, size_t count) {
    be_sort(pairs, pairs + count, count);
    size_t distinct_count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const uint64_t pair_key = pairs[first].key;
        while (end < count && pairs[end].key == pair_key)
            end++;
        pairs[distinct_count++] =
            (be_sort_item){count - (end - first), (uint32_t)(pair_key >> 32), (uint32_t)pair_key};
    }
    be_sort(pairs, pairs + count, distinct_count);
    return distinct_count;
}

static bool list_cells(be_confusion *confusion, const confusion_context *context, be_arena *arena) {
    const uint32_t background = (uint32_t)context->eval_set.class_count;
    confusion->pair_count = rank_pairs(context->pairs, context->pair_count);
    confusion->cells =
        be_arena_alloc(arena, confusion->pair_count + 3 * (size_t)background, sizeof *confusion->cells);
    confusion->object_counts = be_arena_alloc(arena, background, sizeof *confusion->object_counts);
    if (arena->failed)
        return false;
    for (const be_sort_item *pair = context->pairs; pair < context->pairs + confusion->pair_count; pair++)
        add_cell(confusion, pair->index, pair->payload, context->pair_count - pair->key);
    for (uint32_t c = 0; c < background; c++) {
        add_cell(confusion, c, c, context->counts[c].tp);
        add_cell(confusion, c, background, context->counts[c].fn);
        add_cell(confusion, background, c, context->counts[c].fp);
        confusion->object_counts[c] = be_get_object_count(context->evaluation, c);
    }
    return true;
}

static bool init_context(confusion_context *context, double confidence, be_arena *result_arena) {
    const be_instances *objects = &context->eval_set.objects;
    context->skip_objects = be_arena_alloc(&context->arena, objects->count, sizeof(bool));
    context->skip_predictions =
        be_arena_alloc(&context->arena, context->eval_set.predictions.count, sizeof(bool));
    context->eval_set.prediction_rows =
        be_arena_alloc(&context->arena, context->eval_set.image_count, sizeof(be_span));
    context->matched_prediction = be_arena_alloc(&context->arena, objects->count, sizeof(uint32_t));
    context->counts =
        be_arena_alloc_zero(&context->arena, context->eval_set.class_count, sizeof(confusion_counts));
    context->pairs = be_arena_alloc(&context->arena, 2 * objects->count, sizeof(be_sort_item));
    if (context->arena.failed)
        return false;
    for (size_t row = 0; row < objects->count; row++) {
        context->skip_objects[row] =
            be_mask_ignored_ranges(&context->evaluation->params.match, objects, row) & 1;
        context->matched_prediction[row] = BE_NONE;
    }
    size_t max_entry_count = objects->count;
    for (size_t image = 0; image < context->eval_set.image_count; image++) {
        context->eval_set.prediction_rows[image] = get_confident_rows(context, image, confidence);
        max_entry_count += context->eval_set.prediction_rows[image].count;
    }
    context->result->entries = be_arena_alloc(result_arena, max_entry_count, sizeof(be_confusion_entry));
    if (!context->result->entries)
        return false;
    for (size_t image = 0; image < context->eval_set.image_count; image++) {
        const be_span rows = context->eval_set.prediction_rows[image];
        for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
            context->skip_predictions[row] = resolve_from_matches(context, row);
    }
    return true;
}

bool be_count_confusion(be_confusion *confusion, const be_evaluation *evaluation, be_arena *arena,
                        boxeval_error *error) {
    const be_eval_params *params = &evaluation->params;
    confusion_context context = {.evaluation = evaluation,
                                 .eval_set = *evaluation->eval_set,
                                 .params = params->confusion,
                                 .result = confusion};
    const be_eval_set *eval_set = &context.eval_set;
    *confusion = (be_confusion){
        .confidence = context.params.iou && isnan(params->confidence) ? context.params.confidence
                                                                      : evaluation->confidence,
        .iou = context.params.iou ? context.params.iou : be_get_operating_iou(params)};
    bool ok = be_check_all_overlaps(eval_set, error) &&
              (init_context(&context, confusion->confidence, arena) || be_fail_memory(error));
    context.match_params = make_class_agnostic_params(&context, confusion->iou);
    ok = ok &&
         be_match_instances(&context.matches, eval_set, &context.match_params, &evaluation->runtime, error);
    for (size_t image = 0; ok && image < eval_set->image_count; image++)
        count_image(&context, be_get_object_rows(eval_set, image), be_get_prediction_rows(eval_set, image));
    ok = ok && (list_cells(confusion, &context, arena) || be_fail_memory(error));
    be_match_store_free(&context.matches);
    be_arena_free(&context.arena);
    return ok;
}
