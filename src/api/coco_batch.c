/* Builds an evaluation set directly from rows, for the library's matcher and accumulator. */
#include <boxeval/coco_batch.h>

#include "api/coco_arrays.h"
#include "api/options.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/thread_pool.h"
#include "match/match.h"

/* Every array is in the arena of `eval_set`. */
typedef struct batch_state {
    be_eval_set eval_set;
    be_overlaps overlaps;
    be_evaluation evaluation; /* only what be_make_coco_arrays reads */
    be_match_store stores[BE_MAX_AREA_RANGES];
} batch_state;

static void free_state(batch_state *state) {
    for (size_t pass = 0; pass < BE_MAX_AREA_RANGES; pass++)
        be_match_store_free(&state->stores[pass]);
    be_arena_free(&state->eval_set.arena);
}

static bool is_ascending(const double *values, size_t count) {
    bool ok = count > 0;
    for (size_t i = 0; ok && i < count; i++)
        ok = values[i] >= (i ? values[i - 1] : 0) && values[i] <= 1;
    return ok;
}

static bool convert_params(be_eval_params *out, const boxeval_coco_params *params, boxeval_error *error) {
    if (params->threshold_count > BE_MAX_THRESHOLDS ||
        !is_ascending(params->thresholds, params->threshold_count) || params->thresholds[0] == 0)
        return be_fail_usage(error, "`thresholds` must have 1 to %d values, ascending from above 0 to 1",
                             BE_MAX_THRESHOLDS);
    if (!params->range_count || params->range_count > BE_MAX_AREA_RANGES || !params->max_dets_count)
        return be_fail_usage(error, "`ranges` must have 1 to %d pairs, and `max_dets` at least 1 value",
                             BE_MAX_AREA_RANGES);
    if (params->recall_count > BE_MAX_RECALL_POINTS || !is_ascending(params->recalls, params->recall_count))
        return be_fail_usage(error, "`recalls` must have 1 to %d recall points, ascending from 0 to 1",
                             BE_MAX_RECALL_POINTS);
    *out = (be_eval_params){.iou_type = &be_bbox_iou_type,
                            .match = {.crowd_flags = BE_CROWD,
                                      .ignore_flags = BE_IGNORE,
                                      .max_dets = params->max_dets[params->max_dets_count - 1],
                                      .threshold_count = params->threshold_count,
                                      .area_range_count = params->range_count},
                            .ap_method = BE_AP_COCO,
                            .recalls = params->recalls,
                            .recall_count = params->recall_count};
    memcpy(out->match.thresholds, params->thresholds, params->threshold_count * sizeof(double));
    for (size_t i = 0; params->ranges && i < params->range_count; i++)
        out->match.area_ranges[i] = (be_area_range){params->ranges[2 * i], params->ranges[2 * i + 1], NULL};
    return true;
}

static bool check_rows(const boxeval_coco_batch *batch, const boxeval_coco_rows *rows, boxeval_error *error) {
    bool ok = rows->count <= INT32_MAX && batch->image_count <= INT32_MAX && batch->class_count <= INT32_MAX;
    for (size_t row = 0; ok && row < rows->count; row++)
        ok = rows->images[row] < (int64_t)batch->image_count &&
             rows->classes[row] < (int64_t)batch->class_count;
    return ok || be_fail_usage(error, "a count, or an index in `images` or `classes`, is out of range");
}

static bool is_included(const boxeval_coco_rows *rows, size_t row) {
    return rows->images[row] >= 0 && rows->classes[row] >= 0;
}

static double get_score(const boxeval_coco_rows *rows, size_t row) {
    return isnan(rows->scores[row]) ? -INFINITY : rows->scores[row];
}

static be_box get_box(const boxeval_coco_rows *rows, size_t row) {
    const double *box = rows->boxes + 4 * row;
    const bool is_valid = isfinite(box[0] + box[1] + box[2] + box[3]) && box[2] >= 0 && box[3] >= 0;
    return is_valid ? (be_box){box[0], box[1], box[2], box[3]} : (be_box){};
}

/* Sets the count and `source_index` of `instances`, ordered by image. Returns each image's rows. */
static be_span *group_rows(be_instances *instances, const boxeval_coco_rows *rows, size_t image_count,
                           be_arena *arena) {
    be_span *spans = be_arena_alloc_zero(arena, image_count, sizeof *spans);
    uint32_t *order = instances->source_index = be_arena_alloc(arena, rows->count, sizeof *order);
    if (arena->failed)
        return NULL;
    for (size_t row = 0; row < rows->count; row++)
        if (is_included(rows, row))
            spans[rows->images[row]].count++;
    for (be_span *span = spans; span < spans + image_count; span++) {
        span->first = (uint32_t)instances->count;
        instances->count += span->count;
        span->count = 0;
    }
    for (uint32_t row = 0; row < rows->count; row++)
        if (is_included(rows, row)) {
            be_span *span = &spans[rows->images[row]];
            order[span->first + span->count++] = row;
        }
    return spans;
}

typedef struct copy_job {
    const boxeval_coco_rows *rows;
    be_instances *instances;
    double *areas;
    be_span *spans; /* of each image */
    size_t image_count, task_count;
} copy_job;

/* Orders one image as in be_eval_set. `items` has twice its count. */
static void sort_image_rows(const copy_job *job, be_span span, be_sort_item *items) {
    uint32_t *order = job->instances->source_index + span.first;
    for (size_t i = 0; i < span.count; i++)
        items[i] = (be_sort_item){.key = job->instances->is_ground_truth
                                             ? (uint64_t)job->rows->classes[order[i]]
                                             : be_make_descending_key(get_score(job->rows, order[i])),
                                  .index = order[i]};
    be_sort(items, items + span.count, span.count);
    for (size_t i = 0; i < span.count; i++)
        order[i] = items[i].index;
}

static void copy_image_rows(const copy_job *job, be_span span) {
    const boxeval_coco_rows *rows = job->rows;
    const be_instances *instances = job->instances;
    for (size_t i = span.first; i < span.first + span.count; i++) {
        const size_t row = instances->source_index[i];
        job->areas[i] = rows->areas ? rows->areas[row] : 0;
        instances->image[i] = (uint32_t)rows->images[row];
        instances->class_index[i] = (uint32_t)rows->classes[row];
        if (rows->boxes)
            instances->box[i] = get_box(rows, row);
        if (instances->is_ground_truth)
            instances->flags[i] = (rows->crowd && rows->crowd[row] ? BE_CROWD : 0) |
                                  (rows->ignore && rows->ignore[row] ? BE_IGNORE : 0);
        else
            instances->score[i] = get_score(rows, row);
    }
}

static bool copy_images_task(void *context, size_t task, unsigned) {
    const copy_job *job = context;
    be_sort_item *items = NULL;
    size_t capacity = 0, image = be_get_chunk_start(job->image_count, job->task_count, task);
    const size_t end = be_get_chunk_start(job->image_count, job->task_count, task + 1);
    for (; image < end && BE_RESERVE(items, capacity, 2 * (size_t)job->spans[image].count + 1) && items;
         image++) {
        sort_image_rows(job, job->spans[image], items);
        copy_image_rows(job, job->spans[image]);
    }
    free(items);
    return image == end;
}

/* Fills `instances`, which are the objects or the predictions of `state`. False if memory runs out. */
static bool copy_rows(batch_state *state, be_instances *instances, const boxeval_coco_rows *rows) {
    be_eval_set *eval_set = &state->eval_set;
    be_arena *arena = &eval_set->arena;
    be_span *spans = group_rows(instances, rows, eval_set->image_count, arena);
    const size_t count = instances->count;
    double *areas = be_arena_alloc(arena, count, sizeof *areas);
    instances->box = rows->boxes ? be_arena_alloc(arena, count, sizeof(be_box)) : NULL;
    instances->image = be_arena_alloc(arena, count, sizeof(uint32_t));
    instances->class_index = be_arena_alloc(arena, count, sizeof(uint32_t));
    if (instances->is_ground_truth) {
        eval_set->object_rows = spans;
        instances->area = areas;
        instances->flags = be_arena_alloc(arena, count, sizeof(uint8_t));
    } else {
        eval_set->prediction_rows = spans;
        eval_set->prediction_areas = areas;
        instances->score = be_arena_alloc(arena, count, sizeof(double));
    }
    /* One task for each thread, so that threads seldom fault on the same huge page. */
    const unsigned threads = be_choose_thread_count(&state->evaluation.runtime, count);
    copy_job job = {rows, instances, areas, spans, eval_set->image_count, threads};
    return !arena->failed && be_parallel_for(threads, job.task_count, copy_images_task, &job);
}

/* Maps each of `source_count` rows to its row in `instances`, or to BE_NONE. */
static uint32_t *invert_order(const be_instances *instances, size_t source_count, be_arena *arena) {
    uint32_t *rows = be_arena_alloc(arena, source_count, sizeof *rows);
    if (rows)
        memset(rows, 0xFF, source_count * sizeof *rows);
    for (uint32_t row = 0; rows && row < instances->count; row++)
        rows[instances->source_index[row]] = row;
    return rows;
}

static bool fill_overlap_table(batch_state *state, const boxeval_coco_batch *batch, boxeval_error *error) {
    be_eval_set *eval_set = &state->eval_set;
    be_arena *arena = &eval_set->arena;
    be_overlap_table *table = &state->overlaps.tables[BE_OVERLAP_PLAIN];
    const uint32_t *predictions = invert_order(&eval_set->predictions, batch->predictions.count, arena);
    const uint32_t *objects = invert_order(&eval_set->objects, batch->objects.count, arena);
    table->rows = be_arena_alloc_zero(arena, eval_set->predictions.count, sizeof *table->rows);
    table->entries = be_arena_alloc(arena, batch->pair_count, sizeof *table->entries);
    if (arena->failed)
        return be_fail_memory(error);
    for (size_t i = 0; i < batch->pair_count; i++) {
        if ((size_t)batch->pair_predictions[i] >= batch->predictions.count ||
            (size_t)batch->pair_objects[i] >= batch->objects.count || i >= BE_MAX_OVERLAP_ENTRIES)
            return be_fail_usage(error, "pair %zu is out of range", i);
        const uint32_t prediction = predictions[batch->pair_predictions[i]],
                       object = objects[batch->pair_objects[i]];
        if (prediction == BE_NONE || object == BE_NONE ||
            eval_set->predictions.image[prediction] != eval_set->objects.image[object])
            continue;
        be_span *span = &table->rows[prediction];
        if (span->count && span->first + span->count != table->entry_count)
            return be_fail_usage(error, "pair %zu is not grouped with the others of its prediction", i);
        if (span->count == eval_set->object_rows[eval_set->objects.image[object]].count)
            return be_fail_usage(error, "pair %zu exceeds the number of objects in its image", i);
        span->first = span->count++ ? span->first : (uint32_t)table->entry_count;
        table->entries[table->entry_count++] =
            (be_overlap_entry){batch->overlaps[i], batch->overlaps[i], object};
    }
    state->overlaps.iou_type = &be_bbox_iou_type;
    eval_set->overlaps = &state->overlaps;
    return true;
}

static bool init_state(batch_state *state, const boxeval_coco_batch *batch, const boxeval_coco_params *params,
                       const boxeval_options *options, boxeval_error *error) {
    be_eval_set *eval_set = &state->eval_set;
    be_arena *arena = &eval_set->arena;
    state->evaluation = (be_evaluation){
        .eval_set = eval_set, .runtime = options ? options->core.runtime : be_get_default_runtime()};
    if (!convert_params(&state->evaluation.params, params, error) ||
        !check_rows(batch, &batch->objects, error) || !check_rows(batch, &batch->predictions, error))
        return false;
    eval_set->image_count = batch->image_count;
    eval_set->class_count = batch->class_count;
    eval_set->classes = be_arena_alloc_zero(arena, batch->class_count, sizeof *eval_set->classes);
    eval_set->objects.is_ground_truth = true;
    return (copy_rows(state, &eval_set->objects, &batch->objects) &&
            copy_rows(state, &eval_set->predictions, &batch->predictions)) ||
           be_fail_memory(error);
}

static bool match_rows(batch_state *state, const boxeval_coco_batch *batch, boxeval_error *error) {
    const be_eval_set *eval_set = &state->eval_set;
    const be_evaluation *evaluation = &state->evaluation;
    if (!batch->overlaps && !(batch->objects.boxes && batch->predictions.boxes))
        return be_fail_usage(error, "the batch has neither `boxes` nor `overlaps`");
    if ((batch->overlaps && !fill_overlap_table(state, batch, error)) ||
        !be_match_passes(state->stores, eval_set, &evaluation->params, &evaluation->runtime, error))
        return false;
    /* A NaN area is outside no range, so an unmatched prediction with one is a false positive in all. */
    for (size_t pass = 0; pass < be_get_pass_count(&evaluation->params); pass++)
        for (size_t row = 0; row < eval_set->predictions.count; row++)
            if (isnan(eval_set->prediction_areas[row]) &&
                state->stores[pass].result_index[row] < BE_UNMATCHED_RESULT_COUNT)
                state->stores[pass].result_index[row] = 0;
    return true;
}

static boxeval_coco_arrays *accumulate_stores(batch_state *state, const boxeval_coco_params *params,
                                              boxeval_error *error) {
    for (size_t pass = 0; pass < BE_MAX_AREA_RANGES; pass++)
        state->evaluation.passes[pass].matches = state->stores[pass];
    return be_make_coco_arrays(&state->evaluation, params->max_dets, params->max_dets_count, error);
}

/* Accumulation can then reuse their pages, which costs less than new ones. */
static void free_matched_columns(be_eval_set *eval_set) {
    be_instances *predictions = &eval_set->predictions;
    const void *blocks[] = {predictions->box, predictions->source_index, eval_set->prediction_areas};
    for (size_t i = 0; i < BE_COUNT(blocks); i++)
        be_arena_free_block(&eval_set->arena, blocks[i]);
    predictions->box = NULL;
    predictions->source_index = NULL;
    eval_set->prediction_areas = NULL;
}

boxeval_coco_arrays *boxeval_evaluate_coco_batch(const boxeval_coco_batch *batch,
                                                 const boxeval_coco_params *params,
                                                 const boxeval_options *options, boxeval_error *error) {
    BE_REUSE_THREADS();
    batch_state state = {};
    const bool ok = init_state(&state, batch, params, options, error);
    boxeval_coco_arrays *arrays = NULL;
    if (ok && match_rows(&state, batch, error)) {
        free_matched_columns(&state.eval_set);
        arrays = accumulate_stores(&state, params, error);
    }
    free_state(&state);
    return arrays;
}

/* `lane_offset` is the number of lanes in the passes before that of `store`. */
static void export_store(const boxeval_coco_matches *matches, const boxeval_coco_batch *batch,
                         const be_eval_set *eval_set, const be_match_store *store, size_t lane_offset) {
    const uint32_t *predictions = eval_set->predictions.source_index,
                   *objects = eval_set->objects.source_index;
    const size_t threshold_count = store->params.threshold_count,
                 range_count = store->params.area_range_count;
    const size_t prediction_count = batch->predictions.count, object_count = batch->objects.count;
    for (const be_matched_pair *pair = store->log; pair < store->log + store->log_count; pair++)
        BE_FOR_EACH_BIT (lane, pair->lanes) {
            const uint32_t prediction = predictions[pair->prediction], object = objects[pair->object];
            matches->matched_objects[(lane_offset + lane) * prediction_count + prediction] = object;
            matches->matched_predictions[(lane_offset + lane) * object_count + object] = prediction;
        }
    for (size_t lane = 0; lane < threshold_count * range_count; lane++)
        for (size_t row = 0; row < eval_set->predictions.count; row++)
            matches->ignored_predictions[(lane_offset + lane) * prediction_count + predictions[row]] =
                store->result_index[row] == BE_NO_RESULT ||
                (store->results[store->result_index[row]].ignored >> lane & 1);
    for (size_t range = 0; range < range_count; range++)
        for (size_t row = 0; row < eval_set->objects.count; row++)
            matches->ignored_objects[(lane_offset / threshold_count + range) * object_count + objects[row]] =
                be_mask_ignored_ranges(&store->params, &eval_set->objects, row) >> range & 1;
}

static bool export_ranks(int64_t *ranks, batch_state *state, boxeval_error *error) {
    const be_instances *predictions = &state->eval_set.predictions;
    uint32_t *next_ranks =
        be_arena_alloc(&state->eval_set.arena, state->eval_set.class_count, sizeof(uint32_t));
    for (size_t image = 0; next_ranks && image < state->eval_set.image_count; image++) {
        const be_span rows = state->eval_set.prediction_rows[image];
        for (size_t row = rows.first; row < rows.first + rows.count; row++)
            next_ranks[predictions->class_index[row]] = 0;
        for (size_t row = rows.first; row < rows.first + rows.count; row++)
            if (state->stores[0].result_index[row] != BE_NO_RESULT)
                ranks[predictions->source_index[row]] = next_ranks[predictions->class_index[row]]++;
    }
    return next_ranks || be_fail_memory(error);
}

bool boxeval_match_coco_batch(const boxeval_coco_batch *batch, const boxeval_coco_params *params,
                              const boxeval_coco_matches *matches, boxeval_error *error) {
    batch_state state = {};
    bool ok = init_state(&state, batch, params, NULL, error);
    state.evaluation.params.match.log_pairs = true;
    ok = ok && match_rows(&state, batch, error);
    if (ok) {
        const size_t lane_count = params->threshold_count * params->range_count;
        memset(matches->ranks, 0xFF, batch->predictions.count * sizeof(int64_t));
        memset(matches->matched_objects, 0xFF, lane_count * batch->predictions.count * sizeof(int64_t));
        memset(matches->matched_predictions, 0xFF, lane_count * batch->objects.count * sizeof(int64_t));
        memset(matches->ignored_predictions, 1, lane_count * batch->predictions.count);
        memset(matches->ignored_objects, 1, params->range_count * batch->objects.count);
        for (size_t pass = 0, lane_offset = 0; lane_offset < lane_count; pass++) {
            export_store(matches, batch, &state.eval_set, &state.stores[pass], lane_offset);
            lane_offset += params->threshold_count * state.stores[pass].params.area_range_count;
        }
    }
    ok = ok && export_ranks(matches->ranks, &state, error);
    free_state(&state);
    return ok;
}

/* Creates the store that the matcher would have. Its class counts are left to be_filter_matches. */
static bool import_matches(batch_state *state, const boxeval_coco_batch *batch, const uint8_t *is_matched,
                           const uint8_t *is_ignored, boxeval_error *error) {
    const be_eval_set *eval_set = &state->eval_set;
    const be_instances *predictions = &eval_set->predictions;
    be_match_store *store = &state->stores[0];
    if (!be_init_match_store(store, eval_set, &state->evaluation.params.match, 0))
        return be_fail_memory(error);
    for (uint32_t row = 0; row < predictions->count; row++) {
        store->result_index[row] = BE_UNMATCHED_RESULT_COUNT + row;
        be_match_result *result = &store->results[BE_UNMATCHED_RESULT_COUNT + row];
        *result = (be_match_result){.matched_object = BE_NONE};
        for (size_t t = 0; t < store->params.threshold_count; t++) {
            const size_t index = t * batch->predictions.count + predictions->source_index[row];
            result->tp |= (uint64_t)(is_matched[index] && !is_ignored[index]) << t;
            result->ignored |= (uint64_t)(is_ignored[index] != 0) << t;
        }
    }
    return true;
}

/* A class may have at most as many true positives as counted objects:
 * the accumulator sizes its buffers by that. */
static bool check_true_positives(batch_state *state, boxeval_error *error) {
    const be_match_store *store = &state->stores[0];
    int64_t *balances = be_arena_alloc(&state->eval_set.arena, store->class_count, sizeof *balances);
    if (!balances)
        return be_fail_memory(error);
    for (size_t t = 0; t < store->params.threshold_count; t++) {
        memset(balances, 0, store->class_count * sizeof *balances);
        for (size_t row = 0; row < store->objects.count; row++)
            balances[store->objects.class_index[row]] += !store->objects.flags[row];
        for (size_t row = 0; row < store->prediction_row_count; row++)
            if (be_is_true_positive(&store->results[store->result_index[row]], (unsigned)t) &&
                --balances[store->class_index[row]] < 0)
                return be_fail(error, "a class has more true positives than objects that are not ignored");
    }
    return true;
}

boxeval_coco_arrays *boxeval_accumulate_coco_matches(const boxeval_coco_batch *batch,
                                                     const boxeval_coco_params *params,
                                                     const uint8_t *is_matched, const uint8_t *is_ignored,
                                                     boxeval_error *error) {
    BE_REUSE_THREADS();
    boxeval_coco_params one_range = *params;
    one_range.range_count = 1;
    one_range.ranges = (const double[]){-INFINITY, INFINITY};
    batch_state state = {};
    const bool ok = init_state(&state, batch, &one_range, NULL, error) &&
                    import_matches(&state, batch, is_matched, is_ignored, error) &&
                    check_true_positives(&state, error);
    boxeval_coco_arrays *arrays = ok ? accumulate_stores(&state, params, error) : NULL;
    free_state(&state);
    return arrays;
}
