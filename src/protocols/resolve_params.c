#include "protocols/resolve_params.h"

#include "base/error.h"
#include "geometry/iou_view.h"
#include "geometry/mask/view.h"
#include "geometry/nms.h"
#include "model/disposal.h"
#include "protocols/preprocess.h"
#include "protocols/protocols.h"

/* How the object counts compare with max_dets, per class and image, or with limits_per_image per image. */
typedef struct density_statistics {
    size_t max_object_count; /* of one class in one image, if above max_dets */
    size_t overflow_count;   /* (image, class) pairs with more objects than max_dets */
    size_t excess_object_count;
} density_statistics;

/* The row after those of the class at `first`. An image's objects are sorted by class. */
static size_t find_class_end(const be_instances *objects, size_t first, size_t image_end) {
    size_t end = objects->class_index[image_end - 1] == objects->class_index[first] ? image_end : first;
    while (end < image_end && objects->class_index[end] == objects->class_index[first])
        end++;
    return end;
}

static density_statistics measure_density(const be_eval_set *eval_set, const be_match_params *params,
                                          uint32_t max_dets) {
    density_statistics density = {};
    const be_instances *objects = &eval_set->objects;
    const uint8_t excluded_flags = params->crowd_flags | params->ignore_flags | params->drop_flags;
    for (size_t image = 0; image < eval_set->image_count; image++) {
        const be_span rows = be_get_object_rows(eval_set, image);
        const size_t image_end = (size_t)rows.first + rows.count;
        for (size_t first = rows.first, end; image_end - first > max_dets; first = end) {
            end = params->limits_per_image ? image_end : find_class_end(objects, first, image_end);
            const size_t count =
                end - first - be_count_flagged_rows(objects, first, end - first, excluded_flags);
            density.max_object_count = BE_MAX(density.max_object_count, count);
            density.overflow_count += count > max_dets;
            density.excess_object_count += count - BE_MIN(count, max_dets);
        }
    }
    return density;
}

static void add_extra_max_dets(be_eval_params *params, uint32_t max_dets) {
    size_t index = 0;
    while (index < params->extra_max_dets_count && params->extra_max_dets[index] < max_dets)
        index++;
    if (index < params->extra_max_dets_count && params->extra_max_dets[index] == max_dets)
        return;
    memmove(&params->extra_max_dets[index + 1], &params->extra_max_dets[index],
            (params->extra_max_dets_count++ - index) * sizeof max_dets);
    params->extra_max_dets[index] = max_dets;
}

static bool resolve_max_dets(be_eval_params *params, const be_options *options, const be_eval_set *eval_set,
                             boxeval_error *error) {
    be_match_params *match = &params->match;
    const size_t own_limit_count = params->extra_max_dets_count;
    for (size_t i = 0; i + 1 < options->max_dets_count; i++)
        add_extra_max_dets(params, options->max_dets[i]);
    /* A saved report repeats the protocol's own lower limits. */
    if (match->limits_per_image && params->extra_max_dets_count > own_limit_count)
        return be_fail_usage(error, "--max-dets takes one number under the %s protocol", params->name);
    if (options->max_dets_count)
        match->max_dets = options->max_dets[options->max_dets_count - 1];
    else if (match->max_dets != BE_UNLIMITED_DETS && !match->limits_per_image &&
             measure_density(eval_set, match, match->max_dets).overflow_count)
        match->max_dets = BE_UNLIMITED_DETS; /* otherwise a perfect detector could not score 1 */
    while (params->extra_max_dets_count &&
           params->extra_max_dets[params->extra_max_dets_count - 1] >= match->max_dets)
        params->extra_max_dets_count--;
    return true;
}

static bool check_confidence(double confidence, const be_instances *predictions, boxeval_error *error) {
    if (!(confidence > 1) || !predictions->count)
        return true;
    for (size_t row = 0; row < predictions->count; row++)
        if (predictions->score[row] > 1)
            return true;
    return be_fail_usage(error, "--conf is %s, but no score is above 1; write 25%% as 0.25",
                         be_format_double(confidence).text);
}

#define IMAGE_SIZE_ADVICE "put the images beside their labels, or pass --image-size WxH or --image-sizes CSV"

/* A run with a saved baseline follows the baseline's rules: the gate rejects it unless both lack the sizes.
 */
static bool has_saved_baseline(const be_options *options) {
    return options->baseline_defaults.format;
}

/* Repeating the protocol's own ranges, as COCOeval does, is the same as omitting the option. */
static bool has_custom_area_ranges(const be_options *options, const be_match_params *defaults) {
    for (size_t i = 0; i < options->area_range_count; i++)
        if (options->area_range_count != defaults->area_range_count ||
            options->area_ranges[i].low != defaults->area_ranges[i].low ||
            options->area_ranges[i].high != defaults->area_ranges[i].high)
            return true;
    return false;
}

const be_image *be_find_image_needing_size(const be_eval_set *eval_set, const be_eval_params *params) {
    const bool needs_pixels =
        (params->geometry.use_rectangles ||
         (params->iou_type == &be_bbox_iou_type && params->match.overlap_rule == BE_OVERLAP_INCLUSIVE)) &&
        !eval_set->sizes_known && be_layouts[eval_set->gt_layout].is_normalized;
    for (size_t i = 0; (needs_pixels || params->preprocess.clips_boxes) && i < eval_set->image_count; i++)
        if (!be_has_image_size(&eval_set->images[i]) && be_get_object_rows(eval_set, i).count &&
            (needs_pixels || be_get_prediction_rows(eval_set, i).count))
            return &eval_set->images[i];
    return NULL;
}

static bool check_image_sizes(const be_eval_set *eval_set, const be_eval_params *params,
                              const be_options *options, boxeval_error *error) {
    const be_image *image = be_find_image_needing_size(eval_set, params);
    if (!image || (has_saved_baseline(options) && !params->geometry.use_rectangles))
        return true;
    return be_fail(error,
                   "the %s protocol %s, but %sthe size of image \"%.200s\" is unknown; " IMAGE_SIZE_ADVICE,
                   params->name,
                   params->preprocess.clips_boxes    ? "clips boxes to their image"
                   : params->geometry.use_rectangles ? "compares minimum-area rectangles in pixels"
                                                     : "adds one pixel to each width and height",
                   params->preprocess.clips_boxes ? "" : "the coordinates are normalized and ",
                   be_get_image_label(image));
}

bool be_resolve_params(be_eval_params *params, const char *protocol, const be_iou_type *iou_type,
                       const be_options *options, const be_eval_set *eval_set, boxeval_error *error) {
    if (!protocol && be_is_federated(eval_set))
        protocol = be_has_image_labels(eval_set) ? be_open_images.name : be_lvis.name;
    if (!be_get_protocol_params(params, protocol, iou_type, error) ||
        !check_confidence(options->confidence, &eval_set->predictions, error))
        return false;
    if (params->preprocess.max_class_dets && options->class_agnostic)
        return be_fail_usage(error,
                             "the %s protocol limits the predictions of each class, and --class-agnostic "
                             "leaves only one; remove it, or use --protocol lvis --max-dets none",
                             params->name);
    be_refine_rule_set(params, &eval_set->iou_types);
    be_match_params *match = &params->match;
    if (options->threshold_count) {
        memcpy(match->thresholds, options->thresholds, sizeof match->thresholds);
        match->threshold_count = options->threshold_count;
    }
    if (!eval_set->sizes_known && has_custom_area_ranges(options, match) && !has_saved_baseline(options))
        return be_fail(error,
                       "--area-ranges is in pixels, but the coordinates are normalized and the size of "
                       "an image is unknown; " IMAGE_SIZE_ADVICE);
    if (options->area_range_count) {
        memcpy(match->area_ranges, options->area_ranges, sizeof match->area_ranges);
        match->area_range_count = options->area_range_count;
        params->range_names = options->range_names + 1;
        for (size_t i = 1; i < options->area_range_count && *options->range_names[i]; i++)
            match->area_ranges[i].name = params->range_names[params->range_name_count++];
    }
    if (!eval_set->sizes_known) {
        match->area_ranges[BE_AREA_ALL] = BE_ALL_AREAS;
        match->area_range_count = 1;
    }
    const size_t iou50_index = be_find_threshold(match, 0.5);
    params->operating_threshold = iou50_index < match->threshold_count ? iou50_index : 0;
    params->confidence = options->confidence;
    params->recalls = options->recalls;
    params->recall_count = options->recall_count;
    params->geometry.is_same_class_only = options->skips_error_analysis;
    params->geometry.min_overlap =
        options->skips_error_analysis ? match->thresholds[0] : fmin(match->thresholds[0], BE_BACKGROUND_IOU);
    return true;
}

bool be_evaluate_params(be_evaluation *evaluation, const be_eval_set *eval_set, be_eval_params params,
                        const be_options *options, boxeval_error *error) {
    *evaluation = (be_evaluation){};
    if (options->nms_count > 1)
        return be_fail_usage(error, "--nms takes one IoU here; `boxeval thresholds` chooses among several");
    if (!check_image_sizes(eval_set, &params, options, error))
        return false;
    const bool applies_nms = options->nms_count && !eval_set->nms_iou;
    const bool edits_rows = applies_nms || be_needs_preprocessing(&params.preprocess);
    be_eval_set *disposable = eval_set->disposable;
    if (disposable && edits_rows && !be_unpack_eval_set(disposable, error))
        return false;
    const bool uses_mask_areas = params.iou_type == &be_bbox_iou_type && !eval_set->prediction_areas &&
                                 be_do_boxes_use_mask_areas(&eval_set->predictions, options);
    be_iou_view *view = NULL;
    be_eval_set *boxes = NULL, *copy = NULL;
    /* The overlaps of boxes are computed inline. */
    if (params.iou_type != &be_bbox_iou_type && !eval_set->overlaps) {
        be_options view_options = *options;
        view_options.pred_area = options->pred_area ? options->pred_area : params.pred_area;
        view = be_iou_view_new(eval_set, params.iou_type, &params.geometry, &view_options, error);
        if (!view)
            return false;
        eval_set = copy = &view->eval_set;
    } else if (applies_nms || uses_mask_areas) {
        boxes = malloc(sizeof *boxes);
        if (!boxes)
            return be_fail_memory(error);
        *boxes = be_borrow_eval_set(eval_set);
        eval_set = copy = boxes;
    }
    bool ok = resolve_max_dets(&params, options, eval_set, error) &&
              (!uses_mask_areas || be_set_rle_areas(copy, error)) &&
              (!applies_nms || be_apply_nms(copy, *options->nms_ious, &options->runtime, error)) &&
              (!view || be_compute_overlaps(view, error));
    if (view && disposable && !edits_rows)
        be_dispose_of_shapes(disposable, &view->eval_set);
    ok = ok && be_evaluate_preprocessed(evaluation, eval_set, &params, &options->runtime, error);
    evaluation->view = view;
    evaluation->edited_boxes = boxes;
    return ok;
}

bool be_evaluate_protocol(be_evaluation *evaluation, const be_eval_set *eval_set, const be_iou_type *iou_type,
                          const char *protocol, const be_options *options, boxeval_error *error) {
    *evaluation = (be_evaluation){};
    be_eval_params params;
    return be_resolve_params(&params, protocol, iou_type, options, eval_set, error) &&
           be_evaluate_params(evaluation, eval_set, params, options, error);
}

bool be_is_federated(const be_eval_set *eval_set) {
    if (be_has_image_labels(eval_set))
        return true;
    bool has_class_lists = false;
    for (const be_image *image = eval_set->images; image < eval_set->images + eval_set->image_count;
         image++) {
        if (image->negative_classes.count || image->not_exhaustive_classes.count)
            return true;
        has_class_lists |= image->has_class_lists;
    }
    /* Converters add empty lists, or frequencies, to fully annotated data; neither counts alone. */
    for (size_t c = 0; has_class_lists && c < eval_set->class_count; c++)
        if (eval_set->classes[c].frequency)
            return true;
    return false;
}

static void add_max_dets_notes(be_notes *notes, const be_evaluation *evaluation, const be_options *options) {
    const be_match_params *match = &evaluation->params.match;
    const size_t truncated_count = evaluation->passes[0].matches.truncated_count;
    be_eval_params defaults;
    boxeval_error unused;
    if (!options->max_dets_count &&
        be_get_protocol_params(&defaults, evaluation->params.name, evaluation->params.iou_type, &unused) &&
        defaults.match.max_dets != match->max_dets) {
        const density_statistics density =
            measure_density(evaluation->eval_set, match, defaults.match.max_dets);
        be_add_note(
            notes, BE_CODE_CAP_LIFTED, density.overflow_count,
            "an image has %zu objects of one class, so the limit of %u detections is disabled for the whole "
            "run; "
            "--max-dets %u restores it, as in pycocotools",
            density.max_object_count, defaults.match.max_dets, defaults.match.max_dets);
    }
    if (!truncated_count)
        return;
    size_t object_count = 0;
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++)
        object_count += be_get_object_count(evaluation, c);
    char recall_limit_text[128] = "";
    const density_statistics density = measure_density(evaluation->eval_set, match, match->max_dets);
    if (density.excess_object_count)
        be_format(recall_limit_text, sizeof recall_limit_text,
                  ", and even a perfect detector would reach a recall of only %.3f",
                  1 - (double)density.excess_object_count / (double)object_count);
    /* Disabling the protocol's limit would change the metric, so the note does not suggest it. */
    be_add_note(notes, BE_CODE_CAP_REACHED, truncated_count,
                "the limit of %u detections per image%s (%s) excluded %zu prediction%s%s", match->max_dets,
                match->limits_per_image ? "" : " and class",
                options->max_dets_count ? "--max-dets" : "part of the protocol", truncated_count,
                be_pluralize(truncated_count), recall_limit_text);
}

static void add_object_notes(be_notes *notes, const be_evaluation *evaluation) {
    const be_eval_params *params = &evaluation->params;
    const be_instances *objects = &evaluation->eval_set->objects;
    size_t dropped_count = 0, difficult_count = 0, missed_crowd_count = 0;
    if (!be_count_flagged_rows(objects, 0, objects->count,
                               params->match.drop_flags | params->match.counted_flags | BE_DIFFICULT))
        return;
    for (size_t row = 0; row < objects->count; row++) {
        dropped_count += (objects->flags[row] & params->match.drop_flags & ~BE_IGNORE_REGION) != 0;
        missed_crowd_count += !params->match.matches_crowds &&
                              (objects->flags[row] & params->match.counted_flags) &&
                              !be_is_object_dropped(&params->match, objects, row);
        difficult_count +=
            (objects->flags[row] & ~(params->match.ignore_flags | BE_COMPUTED_AREA)) == BE_DIFFICULT;
    }
    be_add_note(notes, BE_CODE_OBJECTS_OUTSIDE_PROTOCOL, dropped_count,
                "the %s protocol excludes %zu object%s %s", params->name, dropped_count,
                be_pluralize(dropped_count),
                params->match.drop_flags & BE_CROWD ? "marked as a crowd or as ignored" : "without area");
    be_add_note(notes, BE_CODE_CROWDS_COUNTED, missed_crowd_count,
                "objects marked as a crowd or with score 0 (%zu) absorb predictions but count as missed, as "
                "the %s protocol specifies, so even a perfect detector scores below 1",
                missed_crowd_count, params->name);
    be_add_note(notes, BE_CODE_DIFFICULT_COUNTED, difficult_count,
                "objects marked difficult (%zu) count like any other, as the %s protocol specifies; only "
                "voc, voc07 and dota@1.0 ignore them, whose mAP is another metric (IoU 0.5 alone)",
                difficult_count, params->name);
}

static void add_zero_ap_note(be_notes *notes, const be_evaluation *evaluation) {
    be_examples names = {};
    be_average mean = {};
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        const be_class *category = &evaluation->eval_set->classes[c];
        be_average_add(&mean, evaluation->classes[c].ap);
        if (be_is_scored_empty_class(&evaluation->params, category, be_get_class_counts(evaluation, c)))
            be_examples_add(&names, be_get_class_label(category));
    }
    be_add_note(notes, BE_CODE_EMPTY_CLASSES_SCORED, mean.count ? names.count : 0,
                "classes without counted objects add an AP of 0 to mAP, as the %s protocol specifies: %s; "
                "the mean of "
                "the other classes, which --classes can select, is %.4f",
                evaluation->params.name, names.text, be_get_average(mean));
}

/* Whether each class has a prediction that is not excluded. The caller frees the result; NULL on failure. */
static bool *mark_predicted_classes(const be_match_store *store) {
    bool *is_predicted = be_alloc_zero(store->class_count, sizeof *is_predicted);
    for (size_t image = 0; is_predicted && image < store->image_count; image++) {
        const be_span rows = store->prediction_rows[image];
        for (size_t row = rows.first; row < rows.first + rows.count; row++)
            if (store->result_index[row] != BE_NO_RESULT)
                is_predicted[store->class_index[row]] = true;
    }
    return is_predicted;
}

static void add_empty_class_note(be_notes *notes, const be_evaluation *evaluation) {
    be_examples names = {};
    bool *is_predicted = NULL;
    for (size_t c = 0; c < evaluation->eval_set->class_count && !notes->arena.failed; c++) {
        const be_class *category = &evaluation->eval_set->classes[c];
        if (be_get_object_count(evaluation, c) || !be_get_class_counts(evaluation, c)->prediction_count ||
            !category->is_declared)
            continue;
        is_predicted = is_predicted ? is_predicted : mark_predicted_classes(&evaluation->passes[0].matches);
        notes->arena.failed |= !is_predicted;
        if (is_predicted && is_predicted[c])
            be_examples_add(&names, be_get_class_label(category));
    }
    free(is_predicted);
    be_add_note(notes, BE_CODE_CLASSES_WITHOUT_OBJECTS, names.count,
                "classes with predictions but no objects are excluded from the means: %s", names.text);
}

static void add_federated_notes(be_notes *notes, const be_evaluation *evaluation, const be_options *options) {
    const bool is_federated = be_is_federated(evaluation->eval_set),
               is_lvis = evaluation->params.match.federated,
               has_labels = be_has_image_labels(evaluation->eval_set);
    be_add_note(
        notes, BE_CODE_LVIS_PROTOCOL, is_lvis && !options->protocol && !has_labels,
        "the ground truth has LVIS' per-image class lists (neg_category_ids), so the lvis protocol applies");
    be_add_note(
        notes, BE_CODE_FEDERATED_DATA, is_federated && !is_lvis,
        "the ground truth annotates only some classes in each image, as LVIS does, and the %s protocol "
        "counts predictions of the other classes as false positives; the %s protocol ignores them",
        evaluation->params.name, has_labels ? be_open_images.name : be_lvis.name);
    be_add_note(notes, BE_CODE_NOT_FEDERATED, !is_federated && is_lvis,
                "no image lists absent classes (%s), so the %s protocol ignores every prediction "
                "of a class that its image lacks; the coco protocol counts them",
                evaluation->params.match.matches_crowds ? "--image-labels" : "neg_category_ids",
                evaluation->params.name);
}

static void add_benchmark_note(be_notes *notes, const be_eval_set *eval_set) {
    const be_protocol *benchmark = be_find_benchmark(eval_set);
    if (benchmark == &be_dota)
        be_add_note(
            notes, BE_CODE_DOTA_PROTOCOL, 1,
            "DOTA labels are scored by the coco protocol, the default; for the mAP of the DOTA devkit, "
            "pass --protocol dota");
    else if (be_has_image_labels(eval_set))
        be_add_note(notes, BE_CODE_BENCHMARK_PROTOCOL, 1,
                    "the ground truth has image-level labels, so the open-images protocol applies");
    else if (benchmark)
        be_add_note(notes, BE_CODE_BENCHMARK_PROTOCOL, 1,
                    "these labels are scored by the coco protocol, the default; for their benchmark's "
                    "metrics, pass --protocol %s%s",
                    benchmark->name,
                    benchmark == &be_open_images ? " with --image-labels and --hierarchy" : "");
}

void be_add_protocol_notes(be_notes *notes, const be_evaluation *evaluation, const be_options *options) {
    if (evaluation->view)
        be_notes_append(notes, &evaluation->view->eval_set.notes);
    if (evaluation->preprocessed)
        be_notes_append(notes, &evaluation->preprocessed->notes);
    add_max_dets_notes(notes, evaluation, options);
    add_object_notes(notes, evaluation);
    if (evaluation->params.scores_empty_classes)
        add_zero_ap_note(notes, evaluation);
    else
        add_empty_class_note(notes, evaluation);
    if (!options->protocol)
        add_benchmark_note(notes, evaluation->eval_set);
    be_add_note(notes, BE_CODE_OWN_RECALL_POINTS, evaluation->params.recall_count,
                "AP is a mean over the caller's recall points, not over the protocol's");
    add_federated_notes(notes, evaluation, options);
    const be_release_range range = evaluation->params.unverified_range;
    if (range.before)
        be_add_note(notes, BE_CODE_UNVERIFIED_RELEASE, 1,
                    "%s is scored as %s; Ultralytics changed its metrics at an unknown release between that "
                    "and %s, and --protocol all shows the AP of both",
                    evaluation->params.name, range.before, range.after);
}
