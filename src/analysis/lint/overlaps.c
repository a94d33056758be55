/* Instances that coincide, by the overlaps of one IoU type. */
#include "analysis/lint/lint.h"
#include "match/match.h"
#include "match/pairs.h"
#include "model/ignore_regions.h"

constexpr double NEAR_DUPLICATE_IOU = 0.95;
constexpr double COPY_IOU = 0.999;
constexpr size_t MIN_COPY_COUNT = 5;

typedef struct lint_buffers {
    const be_eval_set *eval_set;
    be_sort_item *keys;
    bool *is_reported;
    be_pair_id *pairs;
    size_t key_capacity, reported_capacity, pair_capacity;
    be_pair_finder finder;
} lint_buffers;

/* Reports and marks the rows with the same class and shape as an earlier row. Sorting by hash avoids
 * quadratic time when many boxes coincide. */
static bool check_duplicates(be_lint *lint, lint_buffers *buffers, be_check_id check,
                             const be_instances *instances, be_span rows) {
    if (!BE_RESERVE(buffers->keys, buffers->key_capacity, 2 * (size_t)rows.count + 1) ||
        !BE_RESERVE(buffers->is_reported, buffers->reported_capacity, (size_t)rows.count + 1))
        return false;
    const be_iou_type *iou_type = be_get_iou_type(buffers->eval_set);
    be_sort_item *keys = buffers->keys;
    for (uint32_t i = 0, row = rows.first; i < rows.count; i++, row++)
        keys[i] = (be_sort_item){
            be_mix_bits(be_hash_shape(iou_type, instances, row) + instances->class_index[row]), i, 0};
    be_sort(keys, keys + rows.count, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        buffers->is_reported[keys[i].index] = i && keys[i].key == keys[i - 1].key;
    for (size_t i = 0; i < rows.count; i++)
        if (buffers->is_reported[i])
            be_add_box_finding(lint, check, instances, rows.first + i);
    return true;
}

static bool check_duplicate_objects(be_lint *lint, lint_buffers *buffers, be_span rows) {
    const be_instances *objects = &buffers->eval_set->objects;
    const be_pair_source source = be_get_pair_source(buffers->eval_set);
    if (!check_duplicates(lint, buffers, BE_CHECK_DUPLICATE_OBJECTS, objects, rows) ||
        !BE_RESERVE(buffers->pairs, buffers->pair_capacity, (size_t)rows.count + 1) ||
        !be_select_image(&buffers->finder, rows, source))
        return false;
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
        if (buffers->is_reported[row - rows.first] || objects->flags[row] & BE_CROWD)
            continue;
        const size_t pair_count =
            be_find_pairs(&buffers->finder, row, BE_ANY_CLASS, NEAR_DUPLICATE_IOU, buffers->pairs, source);
        for (size_t i = 0; i < pair_count; i++) {
            const uint32_t other = be_get_pair_object(&buffers->finder, buffers->pairs[i], source);
            if (other <= row || buffers->is_reported[other - rows.first] ||
                objects->flags[other] & BE_CROWD ||
                be_get_pair_overlap(&buffers->finder, row, buffers->pairs[i], false, source) <
                    NEAR_DUPLICATE_IOU)
                continue;
            buffers->is_reported[other - rows.first] = true;
            const bool is_same_class = objects->class_index[row] == objects->class_index[other];
            be_add_box_finding(lint,
                               is_same_class ? BE_CHECK_NEAR_DUPLICATE_OBJECTS : BE_CHECK_CONFLICTING_OBJECTS,
                               objects, other);
        }
    }
    return true;
}

/* Predictions are sorted by score, so duplicates occur only within a run of equal scores. */
static bool check_duplicate_predictions(be_lint *lint, lint_buffers *buffers, be_span rows) {
    const be_instances *predictions = &buffers->eval_set->predictions;
    const uint32_t end = rows.first + rows.count;
    for (be_span run = {rows.first, 0}; (run.first += run.count) < end;) {
        for (run.count = 1; run.first + run.count < end &&
                            predictions->score[run.first + run.count] == predictions->score[run.first];)
            run.count++;
        if (run.count > 1 &&
            !check_duplicates(lint, buffers, BE_CHECK_DUPLICATE_PREDICTIONS, predictions, run))
            return false;
    }
    return true;
}

bool be_lint_copies(be_lint *lint, const be_eval_set *eval_set, const be_runtime *runtime) {
    const be_match_params params = {.drop_flags = BE_IGNORE_REGION,
                                    .max_dets = BE_UNLIMITED_DETS,
                                    .thresholds = {COPY_IOU},
                                    .area_ranges = {BE_ALL_AREAS},
                                    .threshold_count = 1,
                                    .area_range_count = 1};
    be_match_store matches;
    boxeval_error unused;
    const bool ok = be_match_instances(&matches, eval_set, &params, runtime, &unused);
    size_t copy_count = 0;
    for (size_t row = 0; ok && row < eval_set->predictions.count; row++)
        copy_count += matches.results[matches.result_index[row]].tp;
    /* Small boxes with integer coordinates sometimes coincide by chance, but not in half of the cases. */
    const size_t object_count = be_count_plain_objects(&eval_set->objects,
                                                       (be_span){0, (uint32_t)eval_set->objects.count}),
                 max_copy_count = BE_MIN(object_count, eval_set->predictions.count);
    const bool is_copied =
        copy_count == object_count || (copy_count >= MIN_COPY_COUNT && 2 * copy_count >= max_copy_count);
    for (size_t row = 0; ok && is_copied && row < eval_set->predictions.count; row++)
        if (matches.results[matches.result_index[row]].tp)
            be_add_box_finding(lint, BE_CHECK_COPIED_LABELS, &eval_set->predictions, row);
    be_match_store_free(&matches);
    return ok;
}

bool be_lint_duplicates(be_lint *lint, const be_eval_set *eval_set) {
    lint_buffers buffers = {.eval_set = eval_set};
    boxeval_error unused;
    bool ok = be_pair_finder_init_for_objects(&buffers.finder, eval_set, &unused);
    for (size_t image = 0; ok && image < eval_set->image_count; image++)
        ok = check_duplicate_objects(lint, &buffers, be_get_object_rows(eval_set, image)) &&
             check_duplicate_predictions(lint, &buffers, be_get_prediction_rows(eval_set, image));
    free(buffers.keys);
    free(buffers.is_reported);
    free(buffers.pairs);
    be_pair_finder_free(&buffers.finder);
    return ok;
}
