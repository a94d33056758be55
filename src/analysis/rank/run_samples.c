#include "analysis/rank/run_samples.h"

#include "analysis/compare/alignment.h"
#include "base/error.h"
#include "base/parallel.h"

typedef struct sampling_context {
    const be_evaluation *evaluation;
    const be_bootstrap *resampling;
    const be_runtime *runtime;
    const be_metric_spec *spec;
    const be_summary_metric *metric; /* for a micro average, mAP, which counts the same objects */
    be_resampler resampler;
    be_class_matches *class_matches;
    /* A unit is an image or a group. Those with an image of the ground truth come first. */
    const uint32_t *unit_indices; /* of each image */
    size_t unit_count, declared_unit_count;
    uint64_t *background_keys; /* of each further unit */
    be_sample_weights *weights[BE_MAX_THREADS];
    double *values;
    be_arena arena;
} sampling_context;

static bool build_class_task(void *argument, size_t class_index, unsigned) {
    const sampling_context *context = argument;
    /* The false positives of a class without objects count only in a micro average. */
    return (!context->spec->is_micro && !be_get_object_count(context->evaluation, class_index)) ||
           be_build_class_matches(&context->class_matches[class_index], &context->resampler, class_index);
}

static void sample_weights(be_sample_weights *weights, const sampling_context *context, size_t batch) {
    const uint32_t seed = context->resampling->seed;
    be_sample_images(weights, context->declared_unit_count, seed, batch);
    for (size_t unit = context->declared_unit_count; unit < context->unit_count; unit++)
        weights[unit] = be_sample_poisson(context->background_keys[unit], seed, batch);
    for (size_t image = context->evaluation->eval_set->image_count; image--;) /* see be_sample_groups */
        weights[image] = weights[context->unit_indices[image]];
}

static void resample_mean(double *results, const sampling_context *context,
                          const be_sample_weights *weights) {
    const be_evaluation *evaluation = context->evaluation;
    const size_t metric_index = (size_t)(context->metric - evaluation->metrics),
                 recall_index =
                     (size_t)(be_find_metric(evaluation, be_get_class_metric_name(BE_CLASS_RECALL)) -
                              evaluation->metrics);
    be_batch_means means = {};
    double values[BE_MAX_METRICS][BE_RESAMPLE_BATCH_SIZE];
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        if (!context->class_matches[c].resampler)
            continue;
        be_resample_class(values, &context->class_matches[c], weights);
        double *terms = values[metric_index];
        if (context->spec->id == BE_METRIC_PRECISION)
            be_convert_to_macro_terms(terms, values[recall_index]);
        be_add_class_values(&means, terms, context->metric, &context->class_matches[c], weights);
    }
    be_finish_means(results, &means, &evaluation->params, context->metric);
}

static void resample_counts(double *results, const sampling_context *context,
                            const be_sample_weights *weights) {
    const be_eval_set *eval_set = context->evaluation->eval_set;
    be_sum_weights_kernel *sum_weights = BE_CHOOSE_KERNEL(be_sum_weights, context->runtime->isa);
    be_counts totals[BE_RESAMPLE_BATCH_SIZE] = {};
    for (size_t c = 0; c < eval_set->class_count; c++) {
        const be_class_matches *matches = &context->class_matches[c];
        int32_t tp[BE_RESAMPLE_BATCH_SIZE], fp[BE_RESAMPLE_BATCH_SIZE], objects[BE_RESAMPLE_BATCH_SIZE];
        sum_weights(tp, &matches->tp_images, weights);
        sum_weights(fp, &matches->fp_images, weights);
        sum_weights(objects, &matches->area_ranges[BE_AREA_ALL].object_images, weights);
        for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++)
            totals[i] = be_add_counts(totals[i], (be_counts){tp[i], fp[i], objects[i] - tp[i], NAN});
    }
    for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++)
        results[i] = be_compute_from_counts(context->spec, totals[i], eval_set->image_count);
}

static bool resample_batch_task(void *argument, size_t batch, unsigned worker) {
    const sampling_context *context = argument;
    const size_t first = batch * BE_RESAMPLE_BATCH_SIZE;
    if (be_is_canceled(context->runtime))
        return false;
    if (!worker)
        be_report_progress(context->runtime, "Resampling", first, context->resampling->resample_count);
    sample_weights(context->weights[worker], context, batch);
    (context->spec->is_micro ? resample_counts : resample_mean)(context->values + first, context,
                                                                context->weights[worker]);
    return true;
}

static bool list_units(sampling_context *context, be_run_samples *samples) {
    const be_eval_set *eval_set = context->evaluation->eval_set;
    const be_bootstrap *resampling = context->resampling;
    uint32_t *image_indices = be_arena_alloc(&context->arena, eval_set->image_count, sizeof *image_indices);
    context->background_keys = be_arena_alloc(&context->arena, eval_set->image_count, sizeof(uint64_t));
    if (context->arena.failed)
        return false;
    context->unit_indices = be_is_grouped(resampling) ? resampling->groups.group_indices : image_indices;
    size_t declared_count = 0;
    for (uint32_t i = 0; i < eval_set->image_count; i++) {
        image_indices[i] = i;
        const char *label = be_get_image_label(&eval_set->images[i]);
        declared_count += eval_set->images[i].is_declared;
        if (context->unit_indices[i] < context->unit_count)
            continue;
        if (eval_set->images[i].is_declared)
            context->declared_unit_count++;
        else
            context->background_keys[context->unit_count] = be_hash(label, strlen(label));
        context->unit_count++;
    }
    samples->pairing_key = be_hash(context->unit_indices, declared_count * sizeof(uint32_t)) ^
                           be_mix_bits((uint64_t)resampling->seed << 32 | resampling->resample_count);
    return be_prepare_resampler(&context->resampler, context->evaluation, image_indices, &context->arena);
}

static bool measure_sample_size(sampling_context *context, be_run_samples *samples, be_bootstrap *resampling,
                                be_arena *arena) {
    const size_t class_count = context->spec->is_micro ? 0 : context->evaluation->eval_set->class_count;
    const be_group_counter counter = {
        &context->resampler, resampling->groups.group_indices,
        be_arena_alloc_zero(&context->arena, resampling->groups.count, sizeof(uint32_t))};
    samples->terms.items = be_arena_alloc(arena, class_count, sizeof *samples->terms.items);
    if (!counter.object_counts || !samples->terms.items)
        return false;
    be_list_class_terms(&samples->terms, counter, context->metric, NULL, class_count);
    samples->too_few_images = !be_has_min_image_count(context->evaluation, context->metric);
    samples->correction = be_compute_metric_correction(counter, context->metric);
    resampling->effective_group_count = samples->correction.group_count;
    if (be_is_grouped(resampling))
        be_add_few_groups_note(&resampling->notes, resampling->groups.count,
                               resampling->effective_group_count);
    return !resampling->notes.arena.failed;
}

static bool resample_metric(sampling_context *context, be_arena *arena) {
    const be_eval_set *eval_set = context->evaluation->eval_set;
    const size_t batch_count =
        (context->resampling->resample_count + BE_RESAMPLE_BATCH_SIZE - 1) / BE_RESAMPLE_BATCH_SIZE;
    const unsigned thread_count = (unsigned)BE_MIN(context->runtime->threads, batch_count);
    context->resampler.skipped_ranges = ~(UINT64_C(1) << context->metric->area_range);
    context->values = be_arena_alloc(arena, batch_count * BE_RESAMPLE_BATCH_SIZE, sizeof *context->values);
    context->class_matches =
        be_arena_alloc_zero(&context->arena, eval_set->class_count, sizeof *context->class_matches);
    for (unsigned i = 0; i < thread_count; i++)
        context->weights[i] =
            be_arena_alloc(&context->arena, eval_set->image_count, sizeof(be_sample_weights));
    const bool ok = context->values && !context->arena.failed &&
                    be_parallel_for(thread_count, eval_set->class_count, build_class_task, context) &&
                    be_parallel_for(thread_count, batch_count, resample_batch_task, context);
    for (size_t c = 0; context->class_matches && c < eval_set->class_count; c++)
        be_class_matches_free(&context->class_matches[c]);
    return ok;
}

bool be_resample_run(be_run_samples *samples, be_bootstrap *resampling, const be_evaluation *evaluation,
                     const be_metric_spec *spec, const be_options *options, be_arena *arena,
                     boxeval_error *error) {
    const be_eval_set *eval_set = evaluation->eval_set;
    *resampling = (be_bootstrap){.resample_count = options->resamples, .seed = options->seed};
    if (!be_check_resampling_limits(evaluation, error) ||
        !be_group_images(&resampling->groups, eval_set->images, eval_set->image_count, options,
                         &resampling->notes, &resampling->arena, error))
        return false;
    sampling_context context = {
        evaluation, resampling, &options->runtime, spec,
        .metric =
            be_get_summary_metric(evaluation, spec->is_micro ? &be_class_metric_specs[BE_CLASS_MAP] : spec)};
    const bool ok = list_units(&context, samples) &&
                    measure_sample_size(&context, samples, resampling, arena) &&
                    resample_metric(&context, arena);
    samples->values = context.values;
    be_arena_free(&context.arena);
    return ok || (be_check_not_canceled(&options->runtime, error) && be_fail_memory(error));
}
