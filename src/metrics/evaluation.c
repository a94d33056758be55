#include "metrics/evaluation.h"

#include "base/error.h"
#include "base/parallel.h"
#include "geometry/iou_view.h"
#include "match/match.h"
#include "metrics/operating_point.h"
#include "metrics/summary.h"
#include "model/disposal.h"

static size_t get_ranges_per_pass(const be_eval_params *params) {
    return BE_MAX_LANES / params->match.threshold_count;
}

size_t be_get_pass_count(const be_eval_params *params) {
    const size_t per_pass = get_ranges_per_pass(params);
    return (params->match.area_range_count + per_pass - 1) / per_pass;
}

bool be_match_passes(be_match_store *stores, const be_eval_set *eval_set, const be_eval_params *params,
                     const be_runtime *runtime, boxeval_error *error) {
    const be_match_params *match_params = &params->match;
    const size_t per_pass = get_ranges_per_pass(params);
    be_report_progress(runtime, "Matching", 0, 2);
    for (size_t first = 0; first < match_params->area_range_count; first += per_pass) {
        be_match_params pass = *match_params;
        pass.area_range_count = BE_MIN(per_pass, match_params->area_range_count - first);
        memcpy(pass.area_ranges, match_params->area_ranges + first,
               pass.area_range_count * sizeof *pass.area_ranges);
        pass.operating_lane = (unsigned)params->operating_threshold;
        if (!be_check_not_canceled(runtime, error) ||
            !be_match_instances(&stores[first / per_pass], eval_set, &pass, runtime, error))
            return false;
    }
    return true;
}

typedef struct accumulation_context {
    const be_evaluation *evaluation;
    be_accumulator *accumulators; /* of each thread */
} accumulation_context;

/* Whether the class alone would leave other threads idle. Such classes take turns, so there must be few. */
static bool is_large_class(const be_evaluation *evaluation, size_t class_index) {
    const be_match_store *matches = &evaluation->passes->matches;
    return (size_t)matches->classes[class_index].prediction_count * BE_MIN(evaluation->runtime.threads, 4) >
           matches->prediction_count;
}

static bool accumulate_class(const be_evaluation *evaluation, size_t class_index,
                             be_accumulator *accumulators, unsigned thread_count) {
    const size_t range_count = evaluation->params.match.area_range_count,
                 per_pass = evaluation->ranges_per_pass;
    for (size_t first = 0; first < range_count; first += per_pass)
        if (!be_accumulate(accumulators, thread_count, &evaluation->passes[first / per_pass],
                           &evaluation->params, class_index, BE_MIN(per_pass, range_count - first),
                           &evaluation->pr_arrays[class_index * range_count + first]))
            return false;
    return true;
}

static bool accumulate_task(void *argument, size_t class_index, unsigned worker) {
    const accumulation_context *context = argument;
    return is_large_class(context->evaluation, class_index) ||
           accumulate_class(context->evaluation, class_index, &context->accumulators[worker], 1);
}

static bool accumulate_pr_arrays(be_evaluation *evaluation) {
    const unsigned thread_count = evaluation->runtime.threads;
    const size_t class_count = evaluation->eval_set->class_count;
    evaluation->pr_arrays = be_arena_alloc_zero(
        &evaluation->arena, class_count * evaluation->params.match.area_range_count, sizeof(be_pr_arrays));
    accumulation_context context = {evaluation, be_alloc_zero(thread_count, sizeof(be_accumulator))};
    for (unsigned i = 0; context.accumulators && i < thread_count; i++)
        context.accumulators[i].isa = evaluation->runtime.isa;
    be_ranking *first_pass = evaluation->passes;
    first_pass->operating_bitmaps =
        be_alloc(be_get_bitmap_offset(first_pass, class_count), sizeof(be_match_bits));
    bool ok = !evaluation->arena.failed && context.accumulators && first_pass->operating_bitmaps;
    for (size_t c = 0; ok && c < class_count; c++)
        ok = !is_large_class(evaluation, c) ||
             accumulate_class(evaluation, c, context.accumulators, thread_count);
    ok = ok && be_parallel_for(thread_count, class_count, accumulate_task, &context);
    for (unsigned i = 0; context.accumulators && i < thread_count; i++) {
        ok = ok && be_arena_take_blocks(&evaluation->arena, &context.accumulators[i].arena);
        be_accumulator_free(&context.accumulators[i]);
    }
    free(context.accumulators);
    return ok;
}

static size_t count_instances(const be_match_store *store) {
    size_t count = store->prediction_count;
    for (size_t c = 0; c < store->class_count; c++)
        count += store->classes[c].object_counts[0];
    return count;
}

/* Moves `stores` into `evaluation`, and reads only the classes of `eval_set`. */
static bool evaluate_matches(be_evaluation *evaluation, const be_eval_set *eval_set,
                             const be_eval_params *params, be_match_store *stores, const be_runtime *runtime,
                             boxeval_error *error) {
    *evaluation = (be_evaluation){.eval_set = eval_set,
                                  .params = *params,
                                  .runtime = *runtime,
                                  .ranges_per_pass = get_ranges_per_pass(params)};
    evaluation->runtime.threads = be_choose_thread_count(runtime, count_instances(&stores[0]));
    const size_t pass_count = be_get_pass_count(params);
    for (size_t pass = 0; pass < pass_count; pass++) {
        evaluation->passes[pass].matches = stores[pass];
        stores[pass] = (be_match_store){};
    }
    evaluation->passes[0].items = be_dispose_of_boxes(eval_set->disposable);
    if (params->skips_metrics)
        return true;
    for (size_t pass = 0; pass < pass_count; pass++)
        if (!be_rank_matches(&evaluation->passes[pass], &evaluation->runtime, error))
            return false;
    be_report_progress(runtime, "Scoring", 1, 2);
    evaluation->classes =
        be_arena_alloc_zero(&evaluation->arena, eval_set->class_count, sizeof(be_class_metrics));
    return (accumulate_pr_arrays(evaluation) && be_set_operating_point(evaluation) &&
            be_compute_metrics(evaluation)) ||
           be_fail_memory(error);
}

static void free_stores(be_match_store stores[BE_MAX_AREA_RANGES]) {
    for (size_t pass = 0; pass < BE_MAX_AREA_RANGES; pass++)
        be_match_store_free(&stores[pass]);
}

bool be_evaluate(be_evaluation *evaluation, const be_eval_set *eval_set, const be_eval_params *params,
                 const be_runtime *runtime, boxeval_error *error) {
    *evaluation = (be_evaluation){};
    be_match_store stores[BE_MAX_AREA_RANGES] = {};
    bool ok = be_match_passes(stores, eval_set, params, runtime, error);
    be_eval_params resolved = *params;
    resolved.empty_class_count = 0;
    for (size_t c = 0; ok && stores[0].classes && c < eval_set->class_count; c++)
        resolved.empty_class_count +=
            be_is_scored_empty_class(params, &eval_set->classes[c], &stores[0].classes[c]);
    ok = ok && evaluate_matches(evaluation, eval_set, &resolved, stores, runtime, error);
    free_stores(stores);
    return ok;
}

bool be_evaluate_filtered(be_evaluation *evaluation, const be_evaluation *original,
                          const be_eval_params *params, const be_match_filter *filter, boxeval_error *error) {
    *evaluation = (be_evaluation){};
    be_match_store stores[BE_MAX_AREA_RANGES] = {};
    be_runtime runtime = original->runtime;
    runtime.progress = NULL;
    bool ok = true;
    for (size_t pass = 0; ok && pass < be_get_pass_count(params); pass++)
        ok = be_filter_matches(&stores[pass], &original->passes[pass].matches, filter, error);
    ok = ok && evaluate_matches(evaluation, original->eval_set, params, stores, &runtime, error);
    free_stores(stores);
    return ok;
}

void be_evaluation_free(be_evaluation *evaluation) {
    for (size_t pass = 0; pass < BE_COUNT(evaluation->passes); pass++)
        be_ranking_free(&evaluation->passes[pass]);
    be_arena_free(&evaluation->arena);
    be_iou_view_free(evaluation->view);
    evaluation->view = NULL;
    if (evaluation->preprocessed) {
        be_notes_free(&evaluation->preprocessed->notes);
        be_arena_free(&evaluation->preprocessed->arena);
    }
    free(evaluation->preprocessed);
    evaluation->preprocessed = NULL;
    if (evaluation->edited_boxes)
        be_arena_free(&evaluation->edited_boxes->arena);
    free(evaluation->edited_boxes);
    evaluation->edited_boxes = NULL;
}

const be_evaluation *be_split_metric_name(const be_evaluation *evaluation, const char **name) {
    const be_evaluation *candidate;
    for (size_t i = 0; (candidate = be_get_type_evaluation(evaluation, i)); i++) {
        const size_t length = strlen(candidate->params.iou_type->name);
        if (strncmp(*name, candidate->params.iou_type->name, length) == 0 && (*name)[length] == '.') {
            *name += length + 1;
            return candidate;
        }
    }
    return evaluation;
}
