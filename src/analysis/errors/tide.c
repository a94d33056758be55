/* Fixing an error type deletes the errors of that type, except that the highest-scoring classification or
 * localization error on each unmatched object becomes a true positive of that object's class: a fixed error.
 * Missed objects are removed from the object count. One matching serves every IoU threshold, and
 * the ranking is the evaluation's, with tidecv's order of ties.
 */
#include "analysis/errors/tide.h"

#include "analysis/errors/tide_curves.h"
#include "base/error.h"
#include "base/parallel.h"
#include "match/match.h"

typedef struct tide_state {
    const be_eval_set *eval_set;
    const be_runtime *runtime;
    be_sort_item *image_order; /* the file's; `index` is an image's first row, and `payload` its row count */
    uint32_t *tie_order;       /* of each prediction: by `image_order`, then by row, as in tidecv */
    be_match_params params;
    const be_sort_item *items; /* of the evaluation's ranking, which has the same predictions */
    be_tide_ranking ranking;
    be_match_store matches;
    size_t operating_index; /* among the thresholds */
    be_tide_aps *aps;       /* [threshold * class_count + class] */
    be_error_delta_ap *classes;
    be_arena arena;
} tide_state;

/* The protocol selects the objects and predictions; the other parameters follow tidecv. */
static be_match_params make_tide_params(const be_evaluation *evaluation) {
    const be_match_params *protocol_params = &evaluation->params.match;
    be_match_params params = {.ties_to_earlier = true,
                              .crowd_flags = protocol_params->crowd_flags | protocol_params->ignore_flags,
                              .drop_flags = protocol_params->drop_flags,
                              .federated = protocol_params->federated,
                              .max_dets = protocol_params->max_dets,
                              .limits_per_image = protocol_params->limits_per_image,
                              .area_ranges = {BE_ALL_AREAS},
                              .threshold_count = protocol_params->threshold_count,
                              .area_range_count = 1};
    memcpy(params.thresholds, protocol_params->thresholds, sizeof params.thresholds);
    return params;
}

static bool compute_tie_order(tide_state *state) {
    const be_eval_set *eval_set = state->eval_set;
    const size_t count = eval_set->image_count;
    be_sort_item *order = state->image_order = be_arena_alloc(&state->arena, 2 * count, sizeof *order);
    state->tie_order = be_arena_alloc(&state->arena, eval_set->predictions.count, sizeof(uint32_t));
    if (state->arena.failed)
        return false;
    for (uint32_t image = 0; image < count; image++) {
        const be_span rows = eval_set->prediction_rows[image];
        order[image] = (be_sort_item){eval_set->images[image].position, rows.first, rows.count};
    }
    be_sort(order, order + count, count);
    for (uint32_t index = 0, position = 0; index < count; index++)
        for (uint32_t i = 0; i < order[index].payload; i++)
            state->tie_order[order[index].index + i] = position++;
    return true;
}

/* Fills one class of `ranking`. */
static bool order_ties(void *context, size_t class_index, unsigned) {
    const tide_state *state = context;
    const uint32_t start = state->ranking.class_start[class_index],
                   count = state->ranking.class_start[class_index + 1] - start;
    const be_sort_item *items = state->items + start;
    uint32_t *rows = state->ranking.rows + start, *tie_ends = state->ranking.tie_ends + start;
    uint32_t *tie_order = tie_ends; /* until the ties are sorted */
    for (size_t rank = 0; rank < count; rank++) {
        rows[rank] = items[rank].index;
        tie_order[rank] = state->tie_order[items[rank].index];
    }
    be_sort_item *ties = NULL;
    size_t capacity = 0;
    bool ok = true;
    for (size_t rank = 1; ok && rank < count; rank++) {
        if (!((items[rank].key == items[rank - 1].key) & (tie_order[rank] < tie_order[rank - 1])))
            continue;
        size_t first = rank;
        while (first && items[first - 1].key == items[rank].key)
            first--;
        while (rank + 1 < count && items[rank + 1].key == items[rank].key)
            rank++;
        const size_t tie_count = rank + 1 - first;
        if (!(ok = BE_RESERVE(ties, capacity, 2 * tie_count)))
            break;
        for (size_t i = 0; i < tie_count; i++)
            ties[i] = (be_sort_item){.key = tie_order[first + i], .index = rows[first + i]};
        be_sort(ties, ties + tie_count, tie_count);
        for (size_t i = 0; i < tie_count; i++) {
            tie_order[first + i] = (uint32_t)ties[i].key;
            rows[first + i] = ties[i].index;
        }
    }
    free(ties);
    for (uint32_t rank = count, end = count; rank--;) {
        tie_ends[rank] = start + end;
        end = rank && items[rank - 1].key != items[rank].key ? rank : end;
    }
    return ok;
}

static bool rank_predictions(tide_state *state) {
    const size_t count = state->ranking.class_start[state->eval_set->class_count];
    state->ranking.rows = be_arena_alloc(&state->arena, count + BE_WORD_BITS, sizeof(uint32_t));
    state->ranking.tie_ends = be_arena_alloc(&state->arena, count, sizeof(uint32_t));
    if (!compute_tie_order(state))
        return false;
    memset(state->ranking.rows + count, 0, BE_WORD_BITS * sizeof(uint32_t));
    return be_parallel_for(state->runtime->threads, state->eval_set->class_count, order_ties, state);
}

/* Counts the errors at bit `bit` of the masks. */
static void count_errors(const tide_state *state, const be_threshold_errors *errors, size_t bit) {
    const be_instances *predictions = &state->eval_set->predictions, *objects = &state->eval_set->objects;
    for (size_t row = 0; row < predictions->count; row++) {
        size_t *counts = state->classes[predictions->class_index[row]].count;
        for (size_t type = 0; type < BE_LABEL_MISSED; type++)
            counts[type] += errors->masks[row].errors[type] >> bit & 1;
    }
    for (size_t row = 0; row < objects->count; row++)
        state->classes[objects->class_index[row]].count[BE_LABEL_MISSED] +=
            errors->missed_masks[row] >> bit & 1;
}

static uint16_t get_reclassified_mask(const be_error_masks *masks) {
    return masks->fixed & masks->errors[BE_LABEL_CLASSIFICATION];
}

/* Lists the fixed classification errors by the class of their object, then by score and tie order. `key` is
 * that class, and `index` is the prediction's row. NULL if allocation fails. */
static be_sort_item *list_reclassified(const tide_state *state, const be_threshold_errors *errors,
                                       size_t *item_count) {
    const be_eval_set *eval_set = state->eval_set;
    be_sort_item *items = NULL;
    size_t count = 0, capacity = 0;
    bool ok = true;
    for (const be_sort_item *image = state->image_order;
         image < state->image_order + eval_set->image_count &&
         (ok = BE_RESERVE(items, capacity, count + image->payload));
         image++)
        for (uint32_t row = image->index; row < image->index + image->payload; row++) {
            items[count] =
                (be_sort_item){.index = row, .payload = get_reclassified_mask(&errors->masks[row])};
            count += items[count].payload != 0;
        }
    if (!ok || !BE_RESERVE(items, capacity, 2 * count + 1)) {
        free(items);
        return NULL;
    }
    for (be_sort_item *item = items; item < items + count; item++)
        item->key = be_make_descending_key(eval_set->predictions.score[item->index]);
    be_sort(items, items + count, count);
    for (be_sort_item *item = items; item < items + count; item++)
        item->key = eval_set->objects.class_index[errors->labels.predictions.paired_row[item->index]];
    be_sort(items, items + count, count);
    *item_count = count;
    return items;
}

/* Replaces each `index` of list_reclassified with the rank in its new class, and fills `class_start`. */
static void rank_reclassified(const tide_state *state, be_sort_item *items, size_t count,
                              uint32_t *class_start) {
    uint32_t index = class_start[0] = 0;
    for (size_t c = 0; c < state->eval_set->class_count; class_start[++c] = index)
        for (uint32_t rank = state->ranking.class_start[c]; index < count && items[index].key == c; index++) {
            const uint32_t row = items[index].index, end = state->ranking.class_start[c + 1];
            const uint64_t key = be_make_descending_key(state->eval_set->predictions.score[row]);
            while (rank < end && state->items[rank].key < key)
                rank++;
            while (rank < end && state->items[rank].key == key &&
                   state->tie_order[state->ranking.rows[rank]] < state->tie_order[row])
                rank++;
            items[index].index = rank;
        }
}

static bool compute_class_aps(const tide_state *state, const be_threshold_errors *errors,
                              be_span thresholds) {
    const size_t class_count = state->eval_set->class_count;
    size_t count = 0;
    be_sort_item *reclassified = list_reclassified(state, errors, &count);
    uint32_t *class_start = be_alloc(class_count + 1, sizeof *class_start);
    bool ok = reclassified && class_start;
    if (ok) {
        rank_reclassified(state, reclassified, count, class_start);
        const be_tide_curve_params params = {.ranking = &state->ranking,
                                             .matches = &state->matches,
                                             .masks = errors->masks,
                                             .missed_masks = errors->missed_masks,
                                             .threshold_count = thresholds.count,
                                             .reclassified = reclassified,
                                             .reclassified_start = class_start,
                                             .aps = state->aps + thresholds.first * class_count};
        ok = BE_CHOOSE_KERNEL(be_compute_tide_aps, state->runtime->isa)(&params, state->runtime->threads);
    }
    free(reclassified);
    free(class_start);
    return ok;
}

/* Handles as many thresholds from `first` as a mask has bits. */
static bool analyze_thresholds(const tide_state *state, uint32_t first, boxeval_error *error) {
    const be_span thresholds = {first,
                                (uint32_t)BE_MIN(state->params.threshold_count - first, BE_ERROR_MASK_BITS)};
    be_threshold_errors errors;
    const bool ok = be_classify_errors_at_thresholds(&errors, state->eval_set, &state->params, thresholds,
                                                     &state->matches, state->runtime, error) &&
                    (compute_class_aps(state, &errors, thresholds) || be_fail_memory(error));
    if (ok && state->operating_index - first < thresholds.count)
        count_errors(state, &errors, state->operating_index - first);
    be_threshold_errors_free(&errors);
    return ok;
}

/* For the mean over the classes from `first_class` up to `end_class`. If a fix leaves no class with a defined
 * AP, the fixed AP is 1. */
static be_delta_ap compute_delta_ap(const tide_state *state, size_t first_class, size_t end_class,
                                    size_t threshold) {
    be_average means[BE_TIDE_CURVE_COUNT] = {};
    for (size_t c = first_class; c < end_class; c++)
        for (size_t curve = 0; curve < BE_TIDE_CURVE_COUNT; curve++)
            be_average_add(&means[curve], state->aps[threshold * state->eval_set->class_count + c][curve]);
    be_delta_ap delta = {.ap = be_get_average(means[BE_UNFIXED_CURVE])};
    for (size_t type = 0; type < BE_ERROR_TYPE_COUNT; type++) {
        const double fixed_ap = means[type].count ? be_get_average(means[type]) : 1;
        delta.delta_ap[type] = isnan(delta.ap) ? NAN : BE_MAX(fixed_ap - delta.ap, 0);
    }
    return delta;
}

static void set_delta_aps(be_error_delta_ap *result, const tide_state *state, size_t first_class,
                          size_t end_class) {
    const size_t threshold_count = state->params.threshold_count;
    for (size_t t = 0; t < threshold_count; t++) {
        const be_delta_ap delta = compute_delta_ap(state, first_class, end_class, t);
        if (t == state->operating_index)
            result->operating = delta;
        result->mean.ap += delta.ap;
        for (size_t type = 0; type < BE_ERROR_TYPE_COUNT; type++)
            result->mean.delta_ap[type] += delta.delta_ap[type];
    }
    result->mean.ap /= (double)threshold_count;
    for (size_t type = 0; type < BE_ERROR_TYPE_COUNT; type++)
        result->mean.delta_ap[type] /= (double)threshold_count;
}

static void summarize_errors(be_tide *tide, const tide_state *state) {
    for (size_t c = 0; c < state->eval_set->class_count; c++) {
        for (size_t type = 0; type < BE_ERROR_TYPE_COUNT; type++)
            tide->overall.count[type] += tide->classes[c].count[type];
        set_delta_aps(&tide->classes[c], state, c, c + 1);
    }
    set_delta_aps(&tide->overall, state, 0, state->eval_set->class_count);

    be_sort_item order[2 * BE_ERROR_TYPE_COUNT];
    for (uint32_t type = 0; type < BE_ERROR_TYPE_COUNT; type++)
        order[type] =
            (be_sort_item){.key = be_make_descending_key(tide->overall.mean.delta_ap[type]), .index = type};
    be_sort(order, order + BE_ERROR_TYPE_COUNT, BE_ERROR_TYPE_COUNT);
    for (size_t i = 0; i < BE_ERROR_TYPE_COUNT; i++)
        tide->ranked[i] = (be_error_type)order[i].index;
}

bool be_compute_tide(be_tide *tide, const be_evaluation *evaluation, be_arena *arena, boxeval_error *error) {
    const be_runtime *runtime = &evaluation->runtime;
    tide_state state = {
        .eval_set = evaluation->eval_set,
        .params = make_tide_params(evaluation),
        .runtime = runtime,
        .items = evaluation->passes[0].items,
        .ranking.class_start = evaluation->passes[0].class_start,
        .operating_index = evaluation->params.operating_threshold,
        .classes = be_arena_alloc_zero(arena, evaluation->eval_set->class_count, sizeof *state.classes)};
    state.params.matched_lanes =
        be_arena_alloc(&state.arena, evaluation->eval_set->objects.count, sizeof(uint64_t));
    state.aps = be_arena_alloc(&state.arena, state.eval_set->class_count * state.params.threshold_count,
                               sizeof *state.aps);
    bool ok = ((state.classes && rank_predictions(&state)) || be_fail_memory(error)) &&
              be_match_instances(&state.matches, state.eval_set, &state.params, runtime, error);
    for (uint32_t first = 0; ok && first < state.params.threshold_count; first += BE_ERROR_MASK_BITS)
        ok = analyze_thresholds(&state, first, error);
    if (ok) {
        const double iou = be_get_operating_iou(&evaluation->params);
        *tide = (be_tide){.match_params = &evaluation->params.match,
                          .iou = iou,
                          .background_iou = be_get_background_iou(iou),
                          .truncated_count = state.matches.truncated_count,
                          .classes = state.classes};
        summarize_errors(tide, &state);
    }
    be_match_store_free(&state.matches);
    be_arena_free(&state.arena);
    return ok;
}
