#include "analysis/slices.h"

#include <inttypes.h>

#include "analysis/sparse_classes.h"
#include "analysis/subsets.h"
#include "base/error.h"
#include "base/text.h"
#include "join/fingerprint.h"

bool be_evaluate_slice(be_evaluation *evaluation, const be_slice *slice, const be_evaluation *full_evaluation,
                       boxeval_error *error) {
    be_eval_params params = full_evaluation->params;
    params.match.area_range_count = 1;
    params.extra_max_dets_count = 0;
    params.confidence = full_evaluation->confidence;
    const be_match_filter filter = {slice->images, slice->image_count, params.match.max_dets};
    return be_evaluate_filtered(evaluation, full_evaluation, &params, &filter, error);
}

static bool compute_metrics(be_slice *slice, const be_evaluation *full_evaluation, be_sparse_classes *sparse,
                            boxeval_error *error) {
    const be_evaluation *source =
        be_select_present_classes(sparse, full_evaluation, slice->images, slice->image_count);
    if (!source)
        return be_fail_memory(error);
    be_evaluation evaluation;
    const bool ok = be_evaluate_slice(&evaluation, slice, source, error);
    if (ok) {
        const be_class_metrics overall = be_get_overall_metrics(&evaluation);
        slice->prediction_count = evaluation.passes[0].matches.prediction_count;
        slice->object_count = (size_t)overall.tp + overall.fn;
        slice->counts = (be_counts){overall.tp, overall.fp, overall.fn, NAN};
        slice->miss_rate =
            evaluation.params.has_miss_rate ? be_get_metric_value(&evaluation, be_get_miss_rate_name()) : NAN;
        for (size_t i = 0; i < BE_CLASS_METRIC_COUNT; i++)
            slice->metrics[i] = be_get_metric_value(&evaluation, be_get_class_metric_name(i));
    }
    be_evaluation_free(&evaluation);
    return ok;
}

/* Saved baselines contain it, so it must never change. It omits the background images that only predictions
 * name, which differ between models. NULL if memory runs out. */
static const char *compute_fingerprint(const be_slice *slice, const be_image *images, be_arena *arena) {
    uint64_t sum = 0, key;
    for (size_t i = 0; i < slice->image_count; i++) {
        const be_image *image = &images[slice->images[i]];
        if (!be_hash_image(image, &key))
            return NULL;
        sum += image->is_declared ? be_mix_bits(key) : 0;
    }
    char digits[17];
    return be_arena_copy_string(arena, digits, be_format(digits, sizeof digits, "%016" PRIx64, sum));
}

static bool evaluate_subsets(be_slices *slices, const be_subsets *subsets,
                             const be_evaluation *full_evaluation, be_arena *arena, boxeval_error *error) {
    const be_sort_item *members = subsets->members;
    uint32_t *images = be_arena_alloc(arena, subsets->member_count, sizeof *images);
    slices->items = be_arena_alloc_zero(arena, subsets->names.count + 1, sizeof(be_slice));
    be_sparse_classes sparse = {};
    bool ok = (images && slices->items) || be_fail_memory(error);
    for (size_t first = 0, end = 0; ok && first < subsets->member_count; first = end) {
        const uint32_t subset = members[first].payload;
        for (; end < subsets->member_count && members[end].payload == subset; end++)
            images[end] = members[end].index;
        be_report_progress(&full_evaluation->runtime, "Scoring slices", first, subsets->member_count);
        be_slice *slice = &slices->items[slices->count++];
        *slice = (be_slice){.images = images + first, .image_count = end - first};
        if (subset != BE_NONE)
            slice->name = be_arena_copy_string(arena, subsets->names.items[subset].bytes,
                                               subsets->names.items[subset].length);
        slice->fingerprint = compute_fingerprint(slice, full_evaluation->eval_set->images, arena);
        ok = (slice->fingerprint || be_fail_memory(error)) &&
             be_check_not_canceled(&full_evaluation->runtime, error) &&
             compute_metrics(slice, full_evaluation, &sparse, error);
    }
    be_arena_free(&sparse.arena);
    return ok && (!arena->failed || be_fail_memory(error));
}

bool be_evaluate_slices(be_slices *slices, const be_evaluation *full_evaluation, const be_options *options,
                        be_notes *notes, be_arena *arena, boxeval_error *error) {
    *slices =
        (be_slices){.source = be_get_slice_kind(options->slice) == BE_SLICE_TABLE ? NULL : options->slice,
                    .has_miss_rate = full_evaluation->params.has_miss_rate};
    be_subsets subsets;
    const bool ok = be_find_subsets(&subsets, full_evaluation->eval_set, options, notes, error) &&
                    evaluate_subsets(slices, &subsets, full_evaluation, arena, error);
    be_subsets_free(&subsets);
    return ok;
}

int be_compare_slices(const void *first, const void *second) {
    const char *a = ((const be_slice *)first)->name, *b = ((const be_slice *)second)->name;
    return a && b ? be_compare_versions(a, b) : !a - !b;
}

const be_slice *be_find_slice(const be_slices *slices, const be_slice *slice) {
    return slices && slices->count
               ? bsearch(slice, slices->items, slices->count, sizeof *slice, be_compare_slices)
               : NULL;
}

bool be_have_same_images(const be_slice *a, const be_slice *b) {
    return a->object_count == b->object_count &&
           (a->fingerprint && b->fingerprint ? strcmp(a->fingerprint, b->fingerprint) == 0
                                             : a->image_count == b->image_count);
}

static double get_summary_term(const be_slice *slice, const be_slices *baseline, size_t class_metric) {
    const be_slice *saved = be_find_slice(baseline, slice);
    if (!slice->name || (baseline && !(saved && be_have_same_images(slice, saved))))
        return NAN;
    return slice->metrics[class_metric] - (saved ? saved->metrics[class_metric] : 0);
}

be_slice_summary be_summarize_slices(const be_slices *slices, const be_slices *baseline,
                                     size_t class_metric) {
    be_average mean = {}, squares = {};
    for (size_t i = 0; i < slices->count; i++)
        be_average_add(&mean, get_summary_term(&slices->items[i], baseline, class_metric));
    for (size_t i = 0; i < slices->count; i++) {
        const double deviation =
            get_summary_term(&slices->items[i], baseline, class_metric) - be_get_average(mean);
        be_average_add(&squares, deviation * deviation);
    }
    return (be_slice_summary){be_get_average(mean),
                              mean.count > 1 ? sqrt(squares.sum / (mean.count - 1)) : NAN,
                              (size_t)mean.count};
}
