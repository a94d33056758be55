#include "analysis/compare/slice_bootstrap.h"

#include "analysis/sparse_classes.h"
#include "base/error.h"

typedef struct slice_context {
    be_bootstrap *parent;
    const be_evaluation *const *full_evaluations;
    const be_slices *const *slices;
    be_runtime runtime;
    /* Those of the models that have the current slice. */
    size_t model_indices[BE_MAX_MODELS];
    const be_slice *model_slices[BE_MAX_MODELS];
    be_evaluation *evaluations;
    be_estimates *estimates;
    be_sparse_classes *sparse;              /* [model] */
    uint32_t *class_indices[BE_MAX_MODELS]; /* [model]: as in be_estimates, for the classes of the slice */
    uint32_t *view_classes;                 /* by a model's class: the index in its view */
    uint32_t *slice_images[BE_MAX_MODELS];  /* [model][image of its eval set]: the index in the slice */
    /* By the parent's image and group: the index in the slice. BE_NONE between slices. */
    uint32_t *image_indices, *group_indices;
    uint32_t *image_groups; /* by the slice's image */
} slice_context;

/* Numbers the images and groups in order of first appearance, as a run on only those images does. */
static void number_images(be_bootstrap *bootstrap, const slice_context *context, size_t index) {
    const size_t model = context->model_indices[index];
    const be_slice *slice = context->model_slices[index];
    const be_bootstrap *parent = context->parent;
    for (const uint32_t *image = slice->images; image < slice->images + slice->image_count; image++) {
        const uint32_t common_image = parent->models[model].common_image[*image];
        uint32_t *image_index = &context->image_indices[common_image];
        if (*image_index == BE_NONE)
            *image_index = (uint32_t)bootstrap->image_count++;
        context->slice_images[model][*image] = *image_index;
        if (!be_is_grouped(parent))
            continue;
        uint32_t *group_index = &context->group_indices[parent->groups.group_indices[common_image]];
        if (*group_index == BE_NONE)
            *group_index = (uint32_t)bootstrap->groups.count++;
        context->image_groups[*image_index] = *group_index;
    }
}

static void clear_numbering(const slice_context *context, size_t index) {
    const be_slice *slice = context->model_slices[index];
    const be_bootstrap *parent = context->parent;
    for (const uint32_t *image = slice->images; image < slice->images + slice->image_count; image++) {
        const uint32_t common_image = parent->models[context->model_indices[index]].common_image[*image];
        context->image_indices[common_image] = BE_NONE;
        if (be_is_grouped(parent))
            context->group_indices[parent->groups.group_indices[common_image]] = BE_NONE;
    }
}

static be_bootstrap prepare_bootstrap(slice_context *context, const be_slice *first) {
    const be_bootstrap *parent = context->parent;
    be_bootstrap bootstrap = {.models = context->estimates,
                              .resample_count = parent->resample_count,
                              .seed = parent->seed,
                              .omits_classes = true};
    for (size_t model = 0; model < parent->model_count; model++) {
        const be_slice *slice = be_find_slice(context->slices[model], first);
        if (!slice || !be_have_same_images(slice, first))
            continue;
        const size_t index = bootstrap.model_count++;
        context->model_indices[index] = model;
        context->model_slices[index] = slice;
        bootstrap.models[index] = (be_estimates){.common_image = context->slice_images[model],
                                                 .class_indices = context->class_indices[model]};
        number_images(&bootstrap, context, index);
    }
    for (size_t index = 0; index < bootstrap.model_count; index++)
        clear_numbering(context, index);
    if (be_is_grouped(parent) && bootstrap.groups.count < bootstrap.image_count)
        bootstrap.groups.group_indices = context->image_groups;
    return bootstrap;
}

/* Evaluates the slice in only its own classes. `views` has the results of be_select_present_classes. */
static bool evaluate_model(slice_context *context, size_t index, const be_evaluation **views,
                           boxeval_error *error) {
    const size_t model = context->model_indices[index];
    const be_slice *slice = context->model_slices[index];
    be_sparse_classes *sparse = &context->sparse[model];
    context->evaluations[index] = (be_evaluation){};
    const be_evaluation *view = views[index] = be_select_present_classes(
        sparse, context->full_evaluations[model], slice->images, slice->image_count);
    if (!view)
        return be_fail_memory(error);
    if (!be_evaluate_slice(&context->evaluations[index], slice, view, error))
        return false;
    for (uint32_t c = 0; c < view->eval_set->class_count; c++)
        context->view_classes[be_get_full_class(sparse, view, c)] = c;
    const uint32_t *full_indices = context->parent->models[model].class_indices;
    for (uint32_t c = 0; c < views[0]->eval_set->class_count; c++)
        context->class_indices[model][c] =
            be_get_object_count(context->evaluations, c)
                ? context->view_classes[full_indices[be_get_full_class(context->sparse, views[0], c)]]
                : BE_NONE;
    return true;
}

static bool resample_slice(slice_context *context, size_t slice_index, boxeval_error *error) {
    be_bootstrap bootstrap = prepare_bootstrap(context, &context->slices[0]->items[slice_index]);
    const be_evaluation *evaluations[BE_MAX_MODELS], *views[BE_MAX_MODELS];
    size_t evaluated_count = 0;
    bool ok = true;
    while (ok && evaluated_count < bootstrap.model_count) {
        const size_t index = evaluated_count++;
        evaluations[index] = &context->evaluations[index];
        ok = evaluate_model(context, index, views, error);
    }
    ok = ok && be_resample_models(&bootstrap, evaluations, &context->runtime, error);
    for (size_t index = 0; index < evaluated_count; index++) {
        be_evaluation *evaluation = &context->evaluations[index];
        be_estimate *estimates = context->parent->models[context->model_indices[index]].slices[slice_index];
        for (size_t i = 0; ok && i < BE_CLASS_METRIC_COUNT; i++)
            estimates[i] =
                bootstrap.models[index]
                    .metrics[be_find_metric(evaluation, be_get_class_metric_name(i)) - evaluation->metrics];
        /* As for a class, an interval has no status that could report too few images. */
        if (ok && !be_has_min_image_count(evaluation,
                                          be_find_metric(evaluation, be_get_class_metric_name(BE_CLASS_MAP))))
            for (size_t i = 0; i < BE_CLASS_METRIC_COUNT; i++)
                estimates[i].low = estimates[i].high = NAN;
        be_evaluation_free(evaluation);
    }
    be_bootstrap_free(&bootstrap);
    return ok;
}

static bool allocate_context(slice_context *context, be_arena *scratch) {
    be_bootstrap *parent = context->parent;
    context->evaluations = be_arena_alloc(scratch, parent->model_count, sizeof *context->evaluations);
    context->estimates = be_arena_alloc(scratch, parent->model_count, sizeof *context->estimates);
    context->image_indices = be_arena_alloc(scratch, parent->image_count, sizeof(uint32_t));
    context->group_indices = be_arena_alloc(scratch, parent->image_count, sizeof(uint32_t));
    context->image_groups = be_arena_alloc(scratch, parent->image_count, sizeof(uint32_t));
    context->sparse = be_arena_alloc_zero(scratch, parent->model_count, sizeof *context->sparse);
    size_t max_class_count = 0;
    for (size_t model = 0; model < parent->model_count; model++) {
        max_class_count = BE_MAX(max_class_count, context->full_evaluations[model]->eval_set->class_count);
        context->class_indices[model] =
            be_arena_alloc(scratch, context->full_evaluations[0]->eval_set->class_count, sizeof(uint32_t));
        context->slice_images[model] = be_arena_alloc(scratch, parent->image_count, sizeof(uint32_t));
        parent->models[model].slices = be_allocate_estimates(context->slices[0]->count, &parent->arena);
    }
    context->view_classes = be_arena_alloc(scratch, max_class_count, sizeof(uint32_t));
    if (scratch->failed || parent->arena.failed)
        return false;
    memset(context->image_indices, UINT8_MAX, parent->image_count * sizeof(uint32_t));
    memset(context->group_indices, UINT8_MAX, parent->image_count * sizeof(uint32_t));
    return true;
}

bool be_resample_slices(be_bootstrap *bootstrap, const be_evaluation *const *evaluations,
                        const be_slices *const *slices, const be_runtime *runtime, boxeval_error *error) {
    if (!slices[0])
        return true;
    slice_context context = {
        .parent = bootstrap, .full_evaluations = evaluations, .slices = slices, .runtime = *runtime};
    context.runtime.progress = NULL;
    be_arena scratch = {};
    bool ok = allocate_context(&context, &scratch) || be_fail_memory(error);
    for (size_t i = 0; ok && i < slices[0]->count; i++) {
        be_report_progress(runtime, "Resampling slices", i, slices[0]->count);
        ok = be_check_not_canceled(runtime, error) &&
             (!slices[0]->items[i].object_count || resample_slice(&context, i, error));
    }
    for (size_t model = 0; context.sparse && model < bootstrap->model_count; model++)
        be_arena_free(&context.sparse[model].arena);
    be_arena_free(&scratch);
    return ok;
}
