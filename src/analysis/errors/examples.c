#include "analysis/errors/examples.h"

#include "base/error.h"
#include "base/intern.h"

static_assert(sizeof(be_example_key) == 16);

/* Until its group is known, a row's element of `object_groups` or `prediction_groups` contains these. */
enum {
    ISSUE_MASK = 3,
    IN_MATRIX = 4,
};

static void mark_rows(be_error_examples *examples) {
    const be_confusion *confusion = &examples->analysis->confusion;
    const be_label_issues *issues = &examples->analysis->label_issues;
    for (size_t i = 0; i < confusion->entry_count; i++) {
        const be_confusion_entry entry = confusion->entries[i];
        if (entry.prediction == BE_NONE) {
            examples->object_groups[entry.object] = IN_MATRIX;
        } else {
            examples->prediction_groups[entry.prediction] = IN_MATRIX;
            examples->cell_objects[entry.prediction] = entry.object;
        }
    }
    for (size_t i = 0; i < issues->wrong_labels.count; i++)
        examples->prediction_groups[issues->wrong_labels.rows[i]] |= BE_ISSUE_WRONG_LABEL;
    for (size_t i = 0; i < issues->missing_labels.count; i++)
        examples->prediction_groups[issues->missing_labels.rows[i]] |= BE_ISSUE_MISSING_LABEL;
}

static bool add_to_group(be_error_examples *examples, be_intern *keys, const be_example_key *key,
                         uint32_t *group) {
    *group = be_intern_add(keys, (const char *)key, sizeof *key);
    if (*group == BE_NONE || !BE_RESERVE(examples->groups, examples->group_capacity, keys->count))
        return false;
    if (*group == examples->group_count)
        examples->groups[examples->group_count++] = (be_example_group){.key = *key};
    examples->groups[*group].count++;
    return true;
}

static bool group_object(be_error_examples *examples, be_intern *keys, uint32_t row) {
    const be_eval_set *eval_set = examples->analysis->evaluation->eval_set;
    uint32_t *group = &examples->object_groups[row];
    const bool is_in_matrix = *group & IN_MATRIX;
    const uint32_t class_index = eval_set->objects.class_index[row];
    const be_example_key key = {.class_index = class_index,
                                .true_class = is_in_matrix ? class_index : BE_NONE,
                                .predicted_class = is_in_matrix ? (uint32_t)eval_set->class_count : BE_NONE,
                                .label = examples->labels.objects.type[row],
                                .is_object = true};
    *group = BE_NONE;
    return !(is_in_matrix || be_is_operating_error(&key)) || add_to_group(examples, keys, &key, group);
}

static bool group_prediction(be_error_examples *examples, be_intern *keys, uint32_t row) {
    const be_evaluation *evaluation = examples->analysis->evaluation;
    const be_eval_set *eval_set = evaluation->eval_set;
    uint32_t *group = &examples->prediction_groups[row];
    const bool is_in_matrix = *group & IN_MATRIX;
    const uint32_t class_index = eval_set->predictions.class_index[row], object = examples->cell_objects[row];
    const be_example_key key = {.class_index = class_index,
                                .true_class = !is_in_matrix       ? BE_NONE
                                              : object == BE_NONE ? (uint32_t)eval_set->class_count
                                                                  : eval_set->objects.class_index[object],
                                .predicted_class = is_in_matrix ? class_index : BE_NONE,
                                .label = examples->labels.predictions.type[row],
                                .is_below_confidence = eval_set->predictions.score[row] <
                                                       be_get_operating_confidence(evaluation),
                                .issue = (be_label_issue)(*group & ISSUE_MASK)};
    *group = BE_NONE;
    return !(is_in_matrix || key.label < BE_LABEL_IGNORED) || add_to_group(examples, keys, &key, group);
}

static bool group_rows(be_error_examples *examples) {
    const be_eval_set *eval_set = examples->analysis->evaluation->eval_set;
    be_intern keys = {};
    bool ok = true;
    for (size_t image = 0; image < eval_set->image_count; image++) {
        const be_span objects = be_get_object_rows(eval_set, image),
                      predictions = be_get_prediction_rows(eval_set, image);
        for (uint32_t row = objects.first; ok && row < objects.first + objects.count; row++)
            ok = group_object(examples, &keys, row);
        for (uint32_t row = predictions.first; ok && row < predictions.first + predictions.count; row++)
            ok = group_prediction(examples, &keys, row);
    }
    be_intern_free(&keys);
    return ok;
}

bool be_find_error_examples(be_error_examples *examples, const be_error_analysis *analysis,
                            boxeval_error *error) {
    const be_eval_set *eval_set = analysis->evaluation->eval_set;
    const size_t prediction_count = eval_set->predictions.count;
    *examples = (be_error_examples){.analysis = analysis};
    examples->object_groups =
        be_arena_alloc_zero(&examples->arena, eval_set->objects.count, sizeof(uint32_t));
    examples->prediction_groups = be_arena_alloc_zero(&examples->arena, prediction_count, sizeof(uint32_t));
    examples->cell_objects = be_arena_alloc(&examples->arena, prediction_count, sizeof(uint32_t));
    if (examples->arena.failed)
        return be_fail_memory(error);
    memset(examples->cell_objects, UINT8_MAX, prediction_count * sizeof(uint32_t));
    mark_rows(examples);
    return be_classify_errors(&examples->labels, analysis->evaluation, -INFINITY, error) &&
           (group_rows(examples) || be_fail_memory(error));
}

void be_error_examples_free(be_error_examples *examples) {
    be_error_labels_free(&examples->labels);
    free(examples->groups);
    be_arena_free(&examples->arena);
}
