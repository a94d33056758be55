/* Classes are processed in chunks, to bound the memory for resampled values. Threads divide a chunk by
 * batches of resamples, and each resample sums its classes in order, so no sum depends on the thread count.
 */
#include "analysis/compare/bootstrap.h"

#include "analysis/compare/alignment.h"
#include "base/error.h"
#include "base/parallel.h"

#define MAX_CHUNK_VALUE_COUNT (1U << 20)
#define MAX_PREFETCH_COUNT 16
#define MAX_UNCACHED_CHUNK_COUNT 4
#define MAX_CACHED_WEIGHT_BYTES ((size_t)256 << 20)

/* An entry is one class of the chunk in one model: class * model_count + model. */
typedef struct bootstrap_context {
    be_bootstrap *result;
    const be_evaluation *const *evaluations;
    const be_runtime *runtime;
    unsigned thread_count;
    size_t batch_count, stride; /* `stride` is the resample count, rounded up to whole batches */
    size_t metric_count, metric_indices[BE_CLASS_METRIC_COUNT];
    be_resampler *resamplers;

    uint32_t *classes; /* of the first model, that have objects */
    size_t class_count, chunk_start, chunk_size;
    be_class_matches *class_matches; /* [entry] */
    double *class_values;  /* [(entry * BE_CLASS_METRIC_COUNT + class_metric) * stride + resample] */
    be_batch_means *means; /* [(batch * model_count + model) * metric_count + metric] */

    /* [batch * image_count + image]. Sampling again for each chunk would take time in classes * images. */
    be_sample_weights *cached_weights;
    size_t cached_batch_count;
    be_sample_weights *weights[BE_MAX_THREADS]; /* for the other batches */
    be_sort_item *scratch[BE_MAX_THREADS];
    uint32_t *group_object_counts; /* scratch for be_group_sizes; all 0 between uses */
    be_class_term *terms[2];       /* scratch for the first model, and for any other */
    be_arena arena;
} bootstrap_context;

static double *get_class_values(const bootstrap_context *context, size_t entry, size_t class_metric) {
    return context->class_values + (entry * BE_CLASS_METRIC_COUNT + class_metric) * context->stride;
}

static be_batch_means *get_means(const bootstrap_context *context, size_t batch, size_t model) {
    return context->means + (batch * context->result->model_count + model) * context->metric_count;
}

static bool build_entry(void *argument, size_t entry, unsigned) {
    const bootstrap_context *context = argument;
    const size_t model_count = context->result->model_count, model = entry % model_count;
    const uint32_t first_class = context->classes[context->chunk_start + entry / model_count];
    return be_build_class_matches(&context->class_matches[entry], &context->resamplers[model],
                                  context->result->models[model].class_indices[first_class]);
}

static const be_sample_weights *get_batch_weights(const bootstrap_context *context, size_t batch,
                                                  unsigned worker) {
    const be_bootstrap *result = context->result;
    const bool is_cached = batch < context->cached_batch_count;
    be_sample_weights *weights =
        is_cached ? context->cached_weights + batch * result->image_count : context->weights[worker];
    if (is_cached && context->chunk_start)
        return weights;
    if (be_is_grouped(result))
        be_sample_groups(weights, result->groups.group_indices, result->groups.count, result->image_count,
                         result->seed, batch);
    else
        be_sample_images(weights, result->image_count, result->seed, batch);
    return weights;
}

static bool has_enough_class_images(const bootstrap_context *context, size_t entry) {
    const size_t first_class = context->classes[context->chunk_start + entry / context->result->model_count];
    return be_get_class_counts(context->evaluations[0], first_class)->image_count >= BE_MIN_BOOTSTRAP_IMAGES;
}

/* A class in too few images has no interval, so only its change reads its resampled values. */
static bool needs_class_values(const bootstrap_context *context, size_t entry) {
    return !context->result->omits_classes &&
           (context->result->model_count > 1 || has_enough_class_images(context, entry));
}

static void prefetch_image_weights(const be_image_list *list, const be_sample_weights *weights) {
    for (size_t i = 0; i < BE_MIN(list->count, MAX_PREFETCH_COUNT); i++)
        __builtin_prefetch(&weights[list->images[i]]);
}

/* A rare class reads each weight once, so each is a cache miss. */
static void prefetch_class_weights(const be_class_matches *matches, const be_sample_weights *weights) {
    prefetch_image_weights(&matches->area_ranges[BE_AREA_ALL].object_images, weights);
    prefetch_image_weights(&matches->fp_images, weights);
    prefetch_image_weights(&matches->area_ranges[BE_AREA_ALL].fp_images, weights);
}

static bool resample_batch(void *argument, size_t batch, unsigned worker) {
    const bootstrap_context *context = argument;
    const size_t model_count = context->result->model_count, first = batch * BE_RESAMPLE_BATCH_SIZE;
    if (be_is_canceled(context->runtime))
        return false;
    if (!worker)
        be_report_progress(context->runtime, "Resampling",
                           context->chunk_start * context->batch_count + batch * context->chunk_size,
                           context->class_count * context->batch_count);
    const be_sample_weights *weights = get_batch_weights(context, batch, worker);
    alignas(BE_CACHE_LINE) double values[BE_MAX_METRICS][BE_RESAMPLE_BATCH_SIZE];
    for (size_t entry = 0; entry < context->chunk_size * model_count; entry++) {
        if (entry + 1 < context->chunk_size * model_count)
            prefetch_class_weights(&context->class_matches[entry + 1], weights);
        be_resample_class(values, &context->class_matches[entry], weights);
        const size_t stored_count = needs_class_values(context, entry) ? BE_CLASS_METRIC_COUNT : 0;
        for (size_t class_metric = 0; class_metric < stored_count; class_metric++)
            memcpy(get_class_values(context, entry, class_metric) + first,
                   values[context->metric_indices[class_metric]], sizeof *values);
        be_convert_to_macro_terms(values[context->metric_indices[BE_CLASS_PRECISION]],
                                  values[context->metric_indices[BE_CLASS_RECALL]]);
        const size_t model = entry % model_count;
        for (size_t metric = 0; metric < context->metric_count; metric++)
            be_add_class_values(get_means(context, batch, model) + metric, values[metric],
                                &context->evaluations[model]->metrics[metric], &context->class_matches[entry],
                                weights);
    }
    return true;
}

static double get_class_value(const bootstrap_context *context, size_t entry, size_t index) {
    const be_class_matches *matches = &context->class_matches[entry];
    const be_evaluation *evaluation = matches->resampler->evaluation;
    return be_get_class_metric(evaluation, matches->class_index,
                               &evaluation->metrics[context->metric_indices[index]]);
}

static bool estimate_entry(void *argument, size_t entry, unsigned worker) {
    const bootstrap_context *context = argument;
    const size_t model_count = context->result->model_count, model = entry % model_count,
                 first = entry - model;
    const size_t first_class = context->class_matches[first].class_index;
    const bool has_enough_images = has_enough_class_images(context, entry);
    be_group_correction correction = be_compute_group_correction(
        be_is_grouped(context->result) ? context->result->class_group_counts[first_class] : 0, 0);
    correction.object_count = be_get_object_count(context->evaluations[0], first_class);
    for (size_t class_metric = 0; class_metric < BE_CLASS_METRIC_COUNT; class_metric++) {
        const be_metric_samples resampled = {
            get_class_value(context, entry, class_metric),
            get_class_value(context, first, class_metric),
            get_class_values(context, entry, class_metric),
            model ? get_class_values(context, first, class_metric) : NULL,
            context->result->resample_count,
            be_has_envelope_bias(&context->evaluations[0]->params, be_class_metric_specs[class_metric].id),
            !has_enough_images,
            correction,
            .is_lower_better = false};
        be_estimate *estimate = &context->result->models[model].classes[first_class][class_metric];
        /* Unlike a change, a class's interval has no status that could report too few images. */
        *estimate = has_enough_images
                        ? be_compute_estimate(&resampled, context->scratch[worker])
                        : (be_estimate){resampled.value, NAN, NAN,
                                        be_compute_change(&resampled, context->scratch[worker])};
    }
    return true;
}

static bool resample_classes(bootstrap_context *context, size_t max_chunk_size) {
    bool ok = true;
    for (; ok && context->chunk_start < context->class_count; context->chunk_start += context->chunk_size) {
        context->chunk_size = BE_MIN(max_chunk_size, context->class_count - context->chunk_start);
        const size_t entry_count = context->chunk_size * context->result->model_count;
        ok = be_parallel_for(context->thread_count, entry_count, build_entry, context) &&
             be_parallel_for(context->thread_count, context->batch_count, resample_batch, context) &&
             (context->result->omits_classes ||
              be_parallel_for(context->thread_count, entry_count, estimate_entry, context));
        for (size_t entry = 0; entry < entry_count; entry++)
            be_class_matches_free(&context->class_matches[entry]);
    }
    return ok;
}

static be_group_counter make_group_counter(const bootstrap_context *context, size_t model) {
    return (be_group_counter){&context->resamplers[model], context->result->groups.group_indices,
                              context->group_object_counts};
}

static bool count_class_groups(const bootstrap_context *context) {
    be_bootstrap *result = context->result;
    const size_t class_count = context->evaluations[0]->eval_set->class_count;
    const be_summary_metric *map = &context->evaluations[0]->metrics[context->metric_indices[BE_CLASS_MAP]];
    const be_group_counter counter = make_group_counter(context, 0);
    result->class_group_counts = be_arena_alloc(&result->arena, class_count, sizeof(size_t));
    for (size_t c = 0; result->class_group_counts && c < class_count; c++)
        result->class_group_counts[c] = be_count_metric_groups(counter, map, c, c + 1);
    result->effective_group_count = be_count_metric_groups(counter, map, 0, class_count);
    be_add_few_groups_note(&result->notes, result->groups.count, result->effective_group_count);
    return result->class_group_counts != NULL;
}

/* Reuses the `class_values` buffer, which is no longer needed. */
static void estimate_metric(const bootstrap_context *context, size_t metric) {
    double *baseline_values = get_class_values(context, 0, 0);
    be_class_terms terms[] = {{.items = context->terms[0]}, {.items = context->terms[1]}};
    for (size_t model = 0; model < context->result->model_count; model++) {
        const be_evaluation *evaluation = context->evaluations[model];
        double *values = get_class_values(context, 0, model != 0);
        for (size_t batch = 0; batch < context->batch_count; batch++)
            be_finish_means(values + batch * BE_RESAMPLE_BATCH_SIZE,
                            get_means(context, batch, model) + metric, &evaluation->params,
                            &evaluation->metrics[metric]);
        const bool has_enough_images = be_has_min_image_count(evaluation, &evaluation->metrics[metric]);
        const bool is_ap = be_has_envelope_bias(&evaluation->params, evaluation->metrics[metric].spec.id);
        if (!is_ap || context->result->model_count > 1)
            be_list_class_terms(&terms[model != 0], make_group_counter(context, model),
                                &evaluation->metrics[metric], context->result->models[model].class_indices,
                                context->evaluations[0]->eval_set->class_count);
        const be_metric_samples resampled = {
            evaluation->metrics[metric].value,
            context->evaluations[0]->metrics[metric].value,
            values,
            model ? baseline_values : NULL,
            context->result->resample_count,
            is_ap,
            !has_enough_images,
            be_compute_metric_correction(make_group_counter(context, model), &evaluation->metrics[metric]),
            !be_metric_infos[evaluation->metrics[metric].spec.id].higher_is_better,
            terms[model != 0],
            terms[0]};
        context->result->models[model].metrics[metric] = be_compute_estimate(&resampled, context->scratch[0]);
    }
}

be_class_estimates *be_allocate_estimates(size_t count, be_arena *arena) {
    be_class_estimates *rows = be_arena_alloc(arena, count, sizeof *rows);
    for (size_t row = 0; rows && row < count; row++)
        for (size_t class_metric = 0; class_metric < BE_CLASS_METRIC_COUNT; class_metric++)
            rows[row][class_metric] = (be_estimate){NAN, NAN, NAN, BE_UNDEFINED_CHANGE};
    return rows;
}

static bool prepare_model(bootstrap_context *context, size_t model) {
    be_estimates *estimates = &context->result->models[model];
    if (!context->result->omits_classes) {
        estimates->classes =
            be_allocate_estimates(context->evaluations[0]->eval_set->class_count, &context->result->arena);
        if (!estimates->classes)
            return false;
    }
    return be_prepare_resampler(&context->resamplers[model], context->evaluations[model],
                                estimates->common_image, &context->arena);
}

static bool init_context(bootstrap_context *context) {
    const be_evaluation *first = context->evaluations[0];
    const size_t model_count = context->result->model_count;
    for (size_t class_metric = 0; class_metric < BE_CLASS_METRIC_COUNT; class_metric++)
        context->metric_indices[class_metric] =
            (size_t)(be_find_metric(first, be_get_class_metric_name(class_metric)) - first->metrics);
    context->resamplers = be_arena_alloc(&context->arena, model_count, sizeof *context->resamplers);
    context->classes =
        be_arena_alloc(&context->arena, first->eval_set->class_count, sizeof *context->classes);
    /* One extra element, to start at a cache line. */
    char *means =
        be_arena_alloc_zero(&context->arena, model_count * context->metric_count * context->batch_count + 1,
                            sizeof *context->means);
    context->means = means ? (void *)(means + -(uintptr_t)means % BE_CACHE_LINE) : NULL;
    for (unsigned i = 0; i < context->thread_count; i++) {
        context->weights[i] =
            be_arena_alloc(&context->arena, context->result->image_count, sizeof(be_sample_weights));
        context->scratch[i] = be_arena_alloc(&context->arena, 2 * context->stride, sizeof(be_sort_item));
    }
    for (size_t i = 0; i < BE_COUNT(context->terms); i++)
        context->terms[i] =
            be_arena_alloc(&context->arena, first->eval_set->class_count, sizeof(be_class_term));
    context->group_object_counts =
        be_arena_alloc_zero(&context->arena, context->result->groups.count, sizeof(uint32_t));
    bool ok = !context->arena.failed;
    for (uint32_t c = 0; ok && c < first->eval_set->class_count; c++)
        if (be_get_object_count(first, c))
            context->classes[context->class_count++] = c;
    for (size_t model = 0; ok && model < model_count; model++)
        ok = prepare_model(context, model);
    return ok && (!be_is_grouped(context->result) || count_class_groups(context));
}

static bool resample_metrics(bootstrap_context *context) {
    const size_t model_count = context->result->model_count,
                 values_per_class = model_count * BE_CLASS_METRIC_COUNT * context->stride;
    const size_t chunk_size =
        BE_MAX(1, BE_MIN(context->class_count, MAX_CHUNK_VALUE_COUNT / values_per_class));
    context->class_matches =
        be_arena_alloc_zero(&context->arena, chunk_size * model_count, sizeof *context->class_matches);
    context->class_values =
        be_arena_alloc(&context->arena, chunk_size * values_per_class, sizeof *context->class_values);
    if (context->class_count > MAX_UNCACHED_CHUNK_COUNT * chunk_size) {
        const size_t batch_size = context->result->image_count * sizeof(be_sample_weights);
        context->cached_batch_count = BE_MIN(context->batch_count, MAX_CACHED_WEIGHT_BYTES / batch_size);
        context->cached_weights = be_arena_alloc(&context->arena, context->cached_batch_count, batch_size);
    }
    if (context->arena.failed || !resample_classes(context, chunk_size))
        return false;
    for (size_t metric = 0; metric < context->metric_count; metric++)
        estimate_metric(context, metric);
    return true;
}

static bool group_common_images(be_bootstrap *bootstrap, const be_evaluation *const *evaluations,
                                const be_options *options, boxeval_error *error) {
    be_image *images = be_alloc(bootstrap->image_count, sizeof *images);
    if (!images)
        return be_fail_memory(error);
    for (size_t model = bootstrap->model_count; model--;) {
        const be_eval_set *eval_set = evaluations[model]->eval_set;
        for (size_t i = 0; i < eval_set->image_count; i++)
            images[bootstrap->models[model].common_image[i]] = eval_set->images[i];
    }
    const bool ok = be_group_images(&bootstrap->groups, images, bootstrap->image_count, options,
                                    &bootstrap->notes, &bootstrap->arena, error);
    free(images);
    return ok;
}

bool be_run_bootstrap(be_bootstrap *bootstrap, const be_evaluation *const *evaluations, size_t count,
                      const be_options *options, boxeval_error *error) {
    *bootstrap =
        (be_bootstrap){.model_count = count, .resample_count = options->resamples, .seed = options->seed};
    if (!count || count > BE_MAX_MODELS)
        return be_fail_usage(error, "up to %d models can be compared at once, not %zu", BE_MAX_MODELS, count);
    if (!options->resamples)
        return be_fail_usage(error, "--resamples is 0, which only `rank` accepts; intervals need %d to %d",
                             BE_MIN_RESAMPLES, BE_MAX_RESAMPLES);
    bootstrap->models = be_arena_alloc_zero(&bootstrap->arena, count, sizeof *bootstrap->models);
    if (!bootstrap->models)
        return be_fail_memory(error);
    return be_align_models(bootstrap, evaluations, error) &&
           group_common_images(bootstrap, evaluations, options, error) &&
           be_resample_models(bootstrap, evaluations, &options->runtime, error);
}

bool be_resample_models(be_bootstrap *bootstrap, const be_evaluation *const *evaluations,
                        const be_runtime *runtime, boxeval_error *error) {
    const size_t batch_count =
        (bootstrap->resample_count + BE_RESAMPLE_BATCH_SIZE - 1) / BE_RESAMPLE_BATCH_SIZE;
    bootstrap_context context = {.result = bootstrap,
                                 .evaluations = evaluations,
                                 .runtime = runtime,
                                 .thread_count = (unsigned)BE_MIN(runtime->threads, batch_count),
                                 .batch_count = batch_count,
                                 .stride = batch_count * BE_RESAMPLE_BATCH_SIZE,
                                 .metric_count = evaluations[0]->metric_count};
    const bool ok = init_context(&context) && resample_metrics(&context) && !bootstrap->notes.arena.failed;
    be_arena_free(&context.arena);
    return ok || (be_check_not_canceled(runtime, error) && be_fail_memory(error));
}

void be_bootstrap_free(be_bootstrap *bootstrap) {
    be_notes_free(&bootstrap->notes);
    be_arena_free(&bootstrap->arena);
    *bootstrap = (be_bootstrap){};
}
