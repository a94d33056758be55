#include "analysis/compare/comparison.h"

#include "base/error.h"

/* One model's results at its operating point, by common image index. Objects have the same rows in every
 * evaluation set. */
typedef struct operating_results {
    double *score;       /* of the prediction that matches each object; NaN if none does */
    uint32_t *fp_counts; /* in each image */
} operating_results;

static void collect_class(operating_results *results, const be_comparison *comparison, size_t model,
                          size_t class_index) {
    const be_evaluation *evaluation = comparison->evaluations[model];
    const uint32_t *common_image = comparison->bootstrap.models[model].common_image;
    be_sweep sweep = be_start_operating_sweep(evaluation, class_index);
    be_sweep_advance_to(&sweep, be_get_operating_confidence(evaluation));
    for (const be_sort_item *item = sweep.first; item < sweep.next; item++) {
        const be_match_result *match = &sweep.results[item->payload];
        if (be_is_true_positive(match, sweep.lane))
            results->score[match->matched_object] = be_get_key_value(item->key);
        else if (be_is_false_positive(match, sweep.lane))
            results->fp_counts[common_image[evaluation->eval_set->predictions.image[item->index]]]++;
    }
}

static bool collect_results(operating_results *results, const be_comparison *comparison, size_t model,
                            be_arena *scratch) {
    const be_eval_set *eval_set = comparison->evaluations[model]->eval_set;
    results->score = be_arena_alloc(scratch, eval_set->objects.count, sizeof *results->score);
    results->fp_counts =
        be_arena_alloc_zero(scratch, comparison->bootstrap.image_count, sizeof *results->fp_counts);
    if (scratch->failed)
        return false;
    for (size_t row = 0; row < eval_set->objects.count; row++)
        results->score[row] = NAN;
    for (size_t c = 0; c < eval_set->class_count; c++)
        collect_class(results, comparison, model, c);
    return true;
}

static bool is_changed(const operating_results *matching, const operating_results *missing, size_t row) {
    return !isnan(matching->score[row]) && isnan(missing->score[row]);
}

static bool list_changed_objects(be_changed_objects *changes, be_comparison *comparison,
                                 const operating_results *matching, const operating_results *missing,
                                 be_arena *scratch) {
    const be_eval_set *eval_set = comparison->evaluations[0]->eval_set;
    size_t count = 0;
    for (size_t row = 0; row < eval_set->objects.count; row++)
        count += is_changed(matching, missing, row);
    be_sort_item *sorted = be_arena_alloc(scratch, 2 * count, sizeof *sorted);
    changes->items = be_arena_alloc(&comparison->arena, count, sizeof *changes->items);
    changes->class_counts =
        be_arena_alloc_zero(&comparison->arena, eval_set->class_count, sizeof *changes->class_counts);
    if (!sorted || comparison->arena.failed)
        return false;
    for (uint32_t row = 0; row < eval_set->objects.count; row++)
        if (is_changed(matching, missing, row)) {
            sorted[changes->count++] =
                (be_sort_item){.key = be_make_descending_key(matching->score[row]), .index = row};
            changes->class_counts[eval_set->objects.class_index[row]]++;
        }
    be_sort(sorted, sorted + count, count);
    for (size_t i = 0; i < count; i++)
        changes->items[i] = (be_changed_object){sorted[i].index, be_get_key_value(sorted[i].key)};
    return true;
}

/* An image that is in neither evaluation set stays empty. */
static void count_image_errors(be_image_change *images, const be_comparison *comparison, size_t model,
                               const operating_results results[2]) {
    const be_evaluation *first = comparison->evaluations[0];
    const be_eval_set *candidate = comparison->evaluations[model]->eval_set;
    const be_instances *objects = &first->eval_set->objects;
    for (size_t i = 0; i < candidate->image_count; i++)
        images[comparison->bootstrap.models[model].common_image[i]].image = &candidate->images[i];
    for (size_t i = 0; i < first->eval_set->image_count; i++)
        images[comparison->bootstrap.models[0].common_image[i]].image = &first->eval_set->images[i];
    for (size_t i = 0; i < comparison->bootstrap.image_count; i++)
        for (size_t index = 0; index < 2; index++)
            images[i].fp[index] = results[index].fp_counts[i];
    for (size_t row = 0; row < objects->count; row++) {
        if (be_mask_ignored_ranges(&first->params.match, objects, row) >> BE_AREA_ALL & 1)
            continue;
        be_image_change *image = &images[objects->image[row]];
        for (size_t index = 0; index < 2; index++)
            image->fn[index] += isnan(results[index].score[row]) != 0;
        image->lost += is_changed(&results[0], &results[1], row);
        image->gained += is_changed(&results[1], &results[0], row);
    }
}

static bool rank_images(be_comparison *comparison, size_t model, const operating_results results[2],
                        be_arena *scratch) {
    be_differences *differences = &comparison->differences[model];
    const size_t count = comparison->bootstrap.image_count;
    be_image_change *images = be_arena_alloc_zero(scratch, count, sizeof *images);
    be_sort_item *sorted = be_arena_alloc(scratch, 2 * count, sizeof *sorted);
    if (scratch->failed)
        return false;
    count_image_errors(images, comparison, model, results);
    size_t worse_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double error_delta = be_get_error_delta(&images[i]);
        differences->better_image_count += error_delta < 0;
        if (error_delta > 0)
            sorted[worse_count++] = (be_sort_item){.key = be_make_descending_key(error_delta), .index = i};
    }
    be_sort(sorted, sorted + count, worse_count);
    differences->worse_images = be_arena_alloc(&comparison->arena, worse_count, sizeof *images);
    for (size_t i = 0; differences->worse_images && i < worse_count; i++)
        differences->worse_images[differences->worse_image_count++] = images[sorted[i].index];
    return differences->worse_images != NULL;
}

static bool find_differences(be_comparison *comparison) {
    be_arena baseline_arena = {};
    operating_results results[2];
    bool ok = collect_results(&results[0], comparison, 0, &baseline_arena);
    for (size_t model = 1; ok && model < comparison->model_count; model++) {
        be_differences *differences = &comparison->differences[model];
        be_arena scratch = {};
        ok = collect_results(&results[1], comparison, model, &scratch) &&
             list_changed_objects(&differences->lost, comparison, &results[0], &results[1], &scratch) &&
             list_changed_objects(&differences->gained, comparison, &results[1], &results[0], &scratch) &&
             rank_images(comparison, model, results, &scratch);
        be_arena_free(&scratch);
    }
    be_arena_free(&baseline_arena);
    return ok;
}

bool be_compare_models(be_comparison *comparison, const be_evaluation *const *evaluations,
                       const char *const *labels, size_t count, const be_options *options,
                       boxeval_error *error) {
    *comparison = (be_comparison){.model_count = count};
    if (!be_run_bootstrap(&comparison->bootstrap, evaluations, count, options, error))
        return false;
    be_arena *arena = &comparison->arena;
    comparison->labels = be_arena_alloc(arena, count, sizeof(const char *));
    comparison->evaluations = be_arena_alloc(arena, count, sizeof(const be_evaluation *));
    comparison->differences = be_arena_alloc_zero(arena, count, sizeof(be_differences));
    for (size_t model = 0; !arena->failed && model < count; model++) {
        comparison->labels[model] = be_arena_copy_string(arena, labels[model], strlen(labels[model]));
        comparison->evaluations[model] = evaluations[model];
    }
    return (!arena->failed && find_differences(comparison)) || be_fail_memory(error);
}

bool be_compare_model_slices(be_comparison *comparison, const be_slices *const *slices,
                             const be_runtime *runtime, boxeval_error *error) {
    for (size_t model = 0; model < comparison->model_count; model++)
        comparison->slices[model] = slices[model];
    return be_resample_slices(&comparison->bootstrap, comparison->evaluations, slices, runtime, error);
}

void be_comparison_free(be_comparison *comparison) {
    be_bootstrap_free(&comparison->bootstrap);
    be_arena_free(&comparison->arena);
    *comparison = (be_comparison){};
}
