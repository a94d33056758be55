#include "protocols/preprocess.h"

#include "base/error.h"
#include "protocols/region_filter.h"

static be_box clip_box(be_box box, const be_image *image) {
    const double left = BE_MIN(BE_MAX(box.x, 0), image->width - 1),
                 top = BE_MIN(BE_MAX(box.y, 0), image->height - 1),
                 right = BE_MAX(BE_MIN(box.x + box.w, image->width), 0),
                 bottom = BE_MAX(BE_MIN(box.y + box.h, image->height), 0);
    return (be_box){left, top, right - left, bottom - top};
}

static bool clip_instances(be_eval_set *eval_set, be_instances *instances) {
    be_box *boxes = be_arena_alloc(&eval_set->arena, instances->count, sizeof *boxes);
    for (size_t row = 0; boxes && row < instances->count; row++) {
        const be_image *image = &eval_set->images[instances->image[row]];
        boxes[row] = be_has_image_size(image) ? clip_box(instances->box[row], image) : instances->box[row];
    }
    instances->box = boxes;
    return boxes;
}

static bool clip_boxes(be_eval_set *eval_set, const char *protocol) {
    be_examples unsized = {};
    for (size_t i = 0; i < eval_set->image_count; i++)
        if (!be_has_image_size(&eval_set->images[i]) && eval_set->object_rows[i].count &&
            eval_set->prediction_rows[i].count)
            be_examples_add(&unsized, be_get_image_label(&eval_set->images[i]));
    be_add_note(&eval_set->notes, BE_CODE_UNCLIPPED_BOXES, unsized.count,
                "the %s protocol clips boxes to their image, but the size of %zu image%s is unknown (%s); "
                "--image-sizes or --image-size gives it",
                protocol, unsized.count, be_pluralize(unsized.count), unsized.text);
    return clip_instances(eval_set, &eval_set->objects) && clip_instances(eval_set, &eval_set->predictions);
}

static bool order_images_by_position(be_eval_set *eval_set, be_match_params *params) {
    const size_t count = eval_set->image_count;
    be_sort_item *items = be_alloc(2 * count, sizeof *items);
    uint32_t *order = items ? be_arena_alloc(&eval_set->arena, count, sizeof *order) : NULL;
    if (order) {
        for (uint32_t i = 0; i < count; i++)
            items[i] = (be_sort_item){.key = eval_set->images[i].position, .index = i};
        be_sort(items, items + count, count);
        for (size_t i = 0; i < count; i++)
            order[i] = items[i].index;
    }
    free(items);
    params->image_order = order;
    return order;
}

/* Sets the rank of all but the first `limit` of one class's `items`, by score and file order, to BE_NONE. */
static void exclude_lowest_scores(uint32_t *ranks, const be_instances *predictions, be_sort_item *items,
                                  be_sort_item *scratch, size_t count, size_t limit) {
    for (size_t i = 0; i < count; i++)
        items[i].key = be_get_source_index(predictions, items[i].index);
    be_sort(items, scratch, count);
    for (size_t i = 0; i < count; i++)
        items[i].key = be_make_descending_key(predictions->score[items[i].index]);
    be_sort(items, scratch, count);
    for (size_t i = limit; i < count; i++)
        ranks[items[i].index] = BE_NONE;
}

static bool limit_classes(be_eval_set *eval_set, uint32_t *ranks, const be_eval_params *params,
                          be_arena *scratch) {
    const be_instances *predictions = &eval_set->predictions;
    const uint32_t limit = params->preprocess.max_class_dets;
    uint32_t *counts = be_arena_alloc_zero(scratch, eval_set->class_count, sizeof *counts),
             *ends = be_arena_alloc(scratch, eval_set->class_count, sizeof *ends);
    if (scratch->failed)
        return false;
    for (size_t row = 0; row < predictions->count; row++)
        counts[predictions->class_index[row]]++;
    uint32_t total = 0, max_count = 0, excluded_count = 0;
    for (size_t c = 0; c < eval_set->class_count; c++) {
        counts[c] = counts[c] > limit ? counts[c] : 0;
        ends[c] = total;
        total += counts[c];
        max_count = BE_MAX(max_count, counts[c]);
    }
    be_sort_item *items = be_arena_alloc(scratch, (size_t)total + max_count, sizeof *items);
    if (!items)
        return false;
    for (uint32_t row = 0; total && row < predictions->count; row++)
        if (counts[predictions->class_index[row]])
            items[ends[predictions->class_index[row]]++].index = row;
    for (size_t c = 0; c < eval_set->class_count; c++)
        if (counts[c]) {
            exclude_lowest_scores(ranks, predictions, items + ends[c] - counts[c], items + total, counts[c],
                                  limit);
            excluded_count += counts[c] - limit;
        }
    be_add_note(&eval_set->notes, BE_CODE_EXCLUDED_BY_PROTOCOL, excluded_count,
                "the %s protocol keeps the %u highest scores of each class, which excludes %u prediction%s",
                params->name, limit, excluded_count, be_pluralize(excluded_count));
    return true;
}

/* Numbers each image's predictions whose rank is not BE_NONE. File order includes the unscored ones, whose
 * ranks follow the others in `ranks`. */
static bool assign_ranks(const be_eval_set *eval_set, uint32_t *ranks, bool in_file_order) {
    be_sort_item *items = NULL;
    size_t capacity = 0;
    be_span unscored = {};
    bool ok = true;
    for (size_t image = 0; ok && image < eval_set->image_count; image++) {
        const be_span rows = be_get_prediction_rows(eval_set, image);
        if (in_file_order)
            be_advance_unscored_rows(eval_set, image, &unscored);
        ok = BE_RESERVE(items, capacity, 2 * ((size_t)rows.count + unscored.count) + 1) && items;
        uint32_t count = 0;
        for (uint32_t row = unscored.first; ok && row < unscored.first + unscored.count; row++)
            if (ranks[eval_set->predictions.count + row] != BE_NONE)
                items[count++] = (be_sort_item){.key = eval_set->unscored.source_index[row],
                                                .index = (uint32_t)eval_set->predictions.count + row};
        for (uint32_t row = rows.first; ok && row < rows.first + rows.count; row++)
            if (ranks[row] != BE_NONE)
                items[count++] =
                    (be_sort_item){.key = be_get_source_index(&eval_set->predictions, row), .index = row};
        if (ok && in_file_order)
            be_sort(items, items + count, count);
        for (uint32_t i = 0; i < count; i++)
            ranks[items[i].index] = i;
    }
    free(items);
    return ok;
}

/* Whether each class's predictions in each image have ascending ranks. `next_ranks` has a 0 for each class.
 */
static bool are_ranks_ascending(const be_eval_set *eval_set, uint32_t *next_ranks) {
    const uint32_t *ranks = eval_set->prediction_ranks, *classes = eval_set->predictions.class_index;
    for (size_t image = 0; image < eval_set->image_count; image++) {
        const be_span rows = be_get_prediction_rows(eval_set, image);
        for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
            if (ranks[row] < next_ranks[classes[row]])
                return false;
            next_ranks[classes[row]] = ranks[row] == BE_NONE ? next_ranks[classes[row]] : ranks[row] + 1;
        }
        for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
            next_ranks[classes[row]] = 0;
    }
    return true;
}

static bool rank_predictions(be_eval_set *eval_set, be_eval_params *params, boxeval_error *error) {
    const be_preprocess_params *rules = &params->preprocess;
    uint32_t *ranks = be_arena_alloc_zero(
        &eval_set->arena, eval_set->predictions.count + eval_set->unscored.count, sizeof *ranks);
    if (!ranks)
        return be_fail_memory(error);
    eval_set->prediction_ranks = ranks;
    if (rules->excludes_in_regions && !be_exclude_in_regions(eval_set, ranks, params->name, error))
        return false;
    be_arena scratch = {};
    uint32_t *next_ranks = be_arena_alloc_zero(&scratch, eval_set->class_count, sizeof *next_ranks);
    const bool ok = next_ranks &&
                    (!rules->max_class_dets || limit_classes(eval_set, ranks, params, &scratch)) &&
                    assign_ranks(eval_set, ranks, rules->ranks_in_file_order);
    params->rematches_limits = ok && rules->ranks_in_file_order && !are_ranks_ascending(eval_set, next_ranks);
    be_arena_free(&scratch);
    return ok || be_fail_memory(error);
}

/* Replaces the recalls at extra_max_dets[limit] with those of a separate matching. */
static bool rematch_limit(be_evaluation *evaluation, be_eval_params params, size_t limit,
                          boxeval_error *error) {
    params.match.max_dets = params.extra_max_dets[limit];
    params.extra_max_dets_count = 0;
    be_evaluation limited;
    bool ok = be_evaluate(&limited, evaluation->eval_set, &params, &evaluation->runtime, error);
    for (size_t i = 0; ok && i < evaluation->eval_set->class_count * params.match.area_range_count; i++)
        if (limited.pr_arrays[i].recall && evaluation->pr_arrays[i].recall)
            ok = be_replace_recalls(&evaluation->pr_arrays[i], &limited.pr_arrays[i], &evaluation->params,
                                    limit, &evaluation->arena) ||
                 be_fail_memory(error);
    for (size_t m = 0; ok && m < evaluation->metric_count; m++)
        if (evaluation->metrics[m].spec.max_dets == params.match.max_dets)
            evaluation->metrics[m].value = be_get_metric_value(&limited, be_metric_infos[BE_METRIC_AR].name);
    be_evaluation_free(&limited);
    return ok;
}

static bool needs_ranks(const be_preprocess_params *rules) {
    return rules->max_class_dets || rules->excludes_in_regions || rules->ranks_in_file_order;
}

bool be_needs_preprocessing(const be_preprocess_params *rules) {
    return needs_ranks(rules) || rules->clips_boxes || rules->orders_images_by_position;
}

bool be_evaluate_preprocessed(be_evaluation *evaluation, const be_eval_set *eval_set,
                              const be_eval_params *params, const be_runtime *runtime, boxeval_error *error) {
    const be_preprocess_params *rules = &params->preprocess;
    if (!be_needs_preprocessing(rules))
        return be_evaluate(evaluation, eval_set, params, runtime, error);
    *evaluation = (be_evaluation){};
    be_eval_set *copy = malloc(sizeof *copy);
    if (!copy)
        return be_fail_memory(error);
    *copy = be_borrow_eval_set(eval_set);
    be_eval_params resolved = *params;
    bool ok = (!needs_ranks(rules) || rank_predictions(copy, &resolved, error)) &&
              (((!rules->clips_boxes || clip_boxes(copy, params->name)) &&
                (!rules->orders_images_by_position || order_images_by_position(copy, &resolved.match)) &&
                !copy->notes.arena.failed) ||
               be_fail_memory(error)) &&
              be_evaluate(evaluation, copy, &resolved, runtime, error);
    evaluation->preprocessed = copy;
    for (size_t limit = 0;
         ok && resolved.rematches_limits && !resolved.skips_metrics && limit < resolved.extra_max_dets_count;
         limit++)
        ok = rematch_limit(evaluation, resolved, limit, error);
    return ok;
}
