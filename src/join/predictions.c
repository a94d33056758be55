/* The evaluation set's predictions: the reader's own columns, changed in place. */
#include <math.h>

#include "base/parallel.h"
#include "base/sort.h"
#include "detect/export_errors.h"
#include "detect/field_order.h"
#include "join/context.h"

constexpr size_t ROWS_PER_TASK = 16384;

static void move_scores_last(be_instances *rows) {
    for (size_t row = 0; row < rows->count; row++) {
        const double score = be_get_row_score(rows, row, true);
        rows->box[row] = be_get_row_values(rows, row, true);
        rows->score[row] = score;
    }
}

static bool has_excluded_rows(const be_join_context *join) {
    bool is_excluded = !isnan(join->options->min_score);
    for (size_t i = 0; i < join->predictions->image_count; i++)
        is_excluded |= join->image_map[i] == BE_NONE && join->groups.spans[i].count;
    for (size_t i = 0; i < join->predictions->class_count; i++)
        is_excluded |= join->class_map[i] == BE_NONE && join->is_class_used[i];
    return is_excluded;
}

static bool is_unscored(const be_join_context *join, uint32_t class_index) {
    return join->predictions->classes[class_index].is_unscored && join->class_map[class_index] == BE_NONE;
}

/* Fills eval_set->unscored. */
static bool keep_unscored_rows(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    const be_instances *rows = &eval_set->predictions;
    size_t count = 0;
    for (size_t row = 0; row < rows->count; row++)
        count += is_unscored(join, rows->class_index[row]);
    if (!count)
        return true;
    be_add_note(&eval_set->notes, BE_CODE_UNSCORED_ROWS, count,
                "dropped %zu prediction%s of VisDrone's unscored classes 0 (ignored region) and 11 (others)",
                count, be_pluralize(count));
    be_instances *unscored = &eval_set->unscored;
    be_sort_item *items = be_arena_alloc(&join->scratch, 2 * count, sizeof *items);
    unscored->box = be_arena_alloc(&eval_set->arena, count, sizeof *unscored->box);
    unscored->image = be_arena_alloc(&eval_set->arena, count, sizeof *unscored->image);
    unscored->source_index = be_arena_alloc(&eval_set->arena, count, sizeof *unscored->source_index);
    if (!items || eval_set->arena.failed)
        return false;
    for (uint32_t row = 0; row < rows->count; row++)
        if (is_unscored(join, rows->class_index[row]) && !(rows->score[row] < join->options->min_score) &&
            join->image_map[rows->image[row]] != BE_NONE)
            items[unscored->count++] = (be_sort_item){.key = join->image_map[rows->image[row]], .index = row};
    be_sort(items, items + count, unscored->count);
    for (size_t i = 0; i < unscored->count; i++) {
        unscored->image[i] = (uint32_t)items[i].key;
        unscored->source_index[i] = items[i].index;
        unscored->box[i] = be_convert_to_pixels(be_get_box(rows, items[i].index), eval_set->pred_layout,
                                                &eval_set->images[unscored->image[i]]);
    }
    return true;
}

static bool drop_rows(const be_join_context *join, be_instances *rows) {
    rows->source_index = be_alloc(rows->count, sizeof *rows->source_index);
    if (!rows->source_index)
        return false;
    size_t count = 0;
    for (size_t row = 0; row < rows->count; row++) {
        if (rows->score[row] < join->options->min_score || join->image_map[rows->image[row]] == BE_NONE ||
            join->class_map[rows->class_index[row]] == BE_NONE)
            continue;
        be_move_box(rows, count, row);
        rows->score[count] = rows->score[row];
        rows->image[count] = rows->image[row];
        rows->class_index[count] = rows->class_index[row];
        rows->source_index[count++] = (uint32_t)row;
    }
    rows->count = count;
    return true;
}

typedef struct row_statistics {
    size_t zero_size_count, negative_count;
} row_statistics;

typedef struct converter {
    const be_join_context *join;
    row_statistics *statistics; /* by task */
} converter;

static void convert_boxes(const be_eval_set *eval_set, size_t first, size_t end) {
    const be_instances rows = eval_set->predictions;
    for (size_t row = first; row < end; row++)
        if (!(rows.shapes && be_get_boxless_mask_bounds(&eval_set->predictions, row, &rows.box[row])))
            rows.box[row] = be_convert_to_pixels(rows.box[row], eval_set->pred_layout,
                                                 &eval_set->images[rows.image[row]]);
}

/* Maps, converts and counts in one pass over memory. */
static bool convert_rows_task(void *context, size_t task, unsigned) {
    const converter *convert = context;
    const be_eval_set *eval_set = convert->join->eval_set;
    const be_instances rows = eval_set->predictions;
    const uint32_t *image_map = convert->join->image_map, *class_map = convert->join->class_map;
    const size_t first = task * ROWS_PER_TASK, end = BE_MIN(first + ROWS_PER_TASK, rows.count);
    for (size_t row = first; row < end; row++) {
        rows.image[row] = image_map[rows.image[row]];
        rows.class_index[row] = class_map[rows.class_index[row]];
    }
    row_statistics statistics = {};
    if (eval_set->pred_layout != BE_LAYOUT_XYWH)
        convert_boxes(eval_set, first, end);
    for (size_t row = first; (!rows.packing || rows.has_empty_packed_box) && row < end; row++)
        if (BE_UNLIKELY(!be_has_positive_size(&rows, row))) {
            const be_box box = be_get_box(&rows, row);
            ++*(box.w < 0 || box.h < 0 ? &statistics.negative_count : &statistics.zero_size_count);
        }
    convert->statistics[task] = statistics;
    return true;
}

static bool convert_rows(be_join_context *join, row_statistics *total) {
    const size_t task_count = (join->eval_set->predictions.count + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    converter convert = {join, be_arena_alloc(&join->scratch, task_count, sizeof *convert.statistics)};
    if (!convert.statistics ||
        !be_parallel_for(join->options->runtime.threads, task_count, convert_rows_task, &convert))
        return false;
    *total = (row_statistics){};
    for (const row_statistics *statistics = convert.statistics; statistics < convert.statistics + task_count;
         statistics++) {
        total->zero_size_count += statistics->zero_size_count;
        total->negative_count += statistics->negative_count;
    }
    return true;
}

/* Maps the groups to the evaluation set's images. False if two predicted images map to one. */
static bool map_groups(const be_join_context *join) {
    be_span *spans = join->eval_set->prediction_rows;
    for (size_t i = 0; i < join->predictions->image_count; i++) {
        if (!join->groups.spans[i].count)
            continue;
        if (spans[join->image_map[i]].count)
            return false;
        spans[join->image_map[i]] = join->groups.spans[i];
    }
    return true;
}

static bool find_groups(be_join_context *join, bool drops_rows) {
    be_eval_set *eval_set = join->eval_set;
    be_groups *groups = &join->groups;
    eval_set->prediction_rows =
        be_arena_alloc_zero(&eval_set->arena, eval_set->image_count, sizeof *eval_set->prediction_rows);
    if (!eval_set->prediction_rows)
        return false;
    if (!drops_rows && !join->predictions->has_removed_records && !join->formats[BE_INPUT_PRED].score_first &&
        map_groups(join))
        return true;
    be_row_blocks_free(&join->blocks);
    if (!be_group_rows(groups, &eval_set->predictions, &join->blocks, eval_set->image_count))
        return false;
    memcpy(eval_set->prediction_rows, groups->spans, eval_set->image_count * sizeof *groups->spans);
    return true;
}

static bool is_sorted(const be_join_context *join) {
    return !join->groups.order && !join->blocks.has_score_increase && !join->options->class_agnostic;
}

static void add_score_notes(const be_join_context *join, double min_score) {
    const be_instances *rows = &join->eval_set->predictions;
    const be_score_findings scores = be_detect_score_errors(rows, min_score, join->options->min_score);
    if (scores.has_ties)
        be_add_note(
            &join->eval_set->notes, BE_CODE_TIED_SCORES, rows->count,
            "many scores are equal (%zu distinct value%s among %zu checked), so the metrics depend on the "
            "order of images and records; export scores with more digits",
            scores.distinct_count, be_pluralize(scores.distinct_count), scores.sample_count);
    if (scores.is_truncated)
        be_add_note(
            &join->eval_set->notes, BE_CODE_SCORE_FLOOR, rows->count,
            "no score is below %.2f, so the predictions seem filtered by a confidence threshold; mAP is "
            "comparable only when low scores are kept (conf=0.001)",
            floor(min_score * 100 + 1e-9) / 100);
}

static void add_coverage_notes(const be_join_context *join, bool has_input_rows) {
    be_eval_set *eval_set = join->eval_set;
    size_t labeled_count = 0, predicted_count = 0;
    for (size_t i = 0; i < eval_set->image_count; i++) {
        labeled_count += eval_set->object_rows[i].count != 0;
        predicted_count += eval_set->object_rows[i].count && eval_set->prediction_rows[i].count;
    }
    if (!eval_set->prediction_format) /* ground truth alone */
        return;
    if (!eval_set->predictions.count)
        be_add_note(&eval_set->notes, BE_CODE_NO_PREDICTIONS, 1, "%s, so every object is missed",
                    has_input_rows ? "the options leave no prediction" : "there are no predictions");
    else if (be_has_low_coverage(predicted_count, labeled_count) && !(join->options->min_score > 0) &&
             !join->options->classes)
        be_add_note(
            &eval_set->notes, BE_CODE_FEW_IMAGES_PREDICTED, labeled_count - predicted_count,
            "only %zu of the %zu images with objects have predictions, and the other images' objects count "
            "as missed; if the model ran on a subset, name it with --images",
            predicted_count, labeled_count);
}

/* Five numbers without a class column may be a class and a box. */
static bool check_for_scores(be_join_context *join) {
    const be_dataset *dataset = join->predictions;
    return !dataset->score_may_be_first || !dataset->has_implicit_class || join->options->score_column ||
           !be_are_scores_class_numbers(&join->eval_set->predictions) ||
           be_reject_input(
               join, BE_CODE_BAD_SCORE,
               "%s: every score is 0 or 1, so each box seems to have a class number and no score; add "
               "the scores, or pass --score-column %s if these are scores",
               dataset->path, join->formats[BE_INPUT_PRED].score_first ? "first" : "last");
}

bool be_build_predictions(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    if (join->formats[BE_INPUT_PRED].score_first)
        move_scores_last(&eval_set->predictions);
    if (!check_for_scores(join) ||
        (eval_set->pred_layout != BE_LAYOUT_XYWH && !be_ensure_unpacked(&eval_set->predictions, join->error)))
        return false;
    const bool drops_rows = has_excluded_rows(join), has_input_rows = eval_set->predictions.count != 0;
    row_statistics statistics;
    if ((drops_rows && !(keep_unscored_rows(join) && drop_rows(join, &eval_set->predictions))) ||
        !convert_rows(join, &statistics) || !find_groups(join, drops_rows) ||
        (!is_sorted(join) && !be_sort_predictions(join)))
        return be_fail_memory(join->error);
    add_coverage_notes(join, has_input_rows);
    add_score_notes(join, join->blocks.min_score);
    be_add_note(&eval_set->notes, BE_CODE_ZERO_SIZE_PREDICTIONS,
                be_has_keypoint_boxes(&eval_set->predictions) ? 0 : statistics.zero_size_count,
                "%zu prediction%s zero width or height and can match nothing", statistics.zero_size_count,
                statistics.zero_size_count == 1 ? " has" : "s have");
    be_add_note(&eval_set->notes, BE_CODE_NEGATIVE_SIZE_PREDICTIONS, statistics.negative_count,
                "%zu prediction%s a negative width or height; such boxes count as false positives",
                statistics.negative_count, statistics.negative_count == 1 ? " has" : "s have");
    return true;
}
