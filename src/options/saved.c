#include "options/saved.h"

#include <inttypes.h>

#include "join/fingerprint.h"
#include "metrics/type_lists.h"

static const char *format_hash(uint64_t hash, be_arena *arena) {
    char digits[17];
    return be_arena_copy_string(arena, digits, be_format(digits, sizeof digits, "%016" PRIx64, hash));
}

/* Normalized objects get their areas from sizes that the ground truth's fingerprint excludes. */
static const char *compute_size_fingerprint(const be_eval_set *eval_set, be_arena *arena) {
    if (!eval_set->sizes_known || !be_layouts[eval_set->gt_layout].is_normalized)
        return NULL;
    uint64_t sum = 0;
    for (size_t i = 0; i < eval_set->image_count; i++) {
        const double sides[] = {eval_set->images[i].width, eval_set->images[i].height};
        sum += be_get_object_rows(eval_set, i).count * be_hash(sides, sizeof sides);
    }
    return format_hash(sum, arena);
}

static const char *compute_shape_fingerprint(const be_evaluation *evaluation, be_arena *arena) {
    if (!evaluation->view && !evaluation->further_type_count)
        return NULL;
    const be_iou_types types = be_list_iou_types(evaluation);
    uint64_t hash;
    if (be_compute_shape_fingerprint(evaluation->eval_set, &types, &evaluation->runtime, &hash))
        return format_hash(hash, arena);
    arena->failed = true;
    return NULL;
}

bool be_save_options(be_saved_options *saved, const be_evaluation *evaluation, const be_options *options,
                     be_arena *arena) {
    const be_eval_set *eval_set = evaluation->eval_set;
    *saved = (be_saved_options){.rule_set = evaluation->params.rule_set,
                                .image_count = (double)eval_set->image_count,
                                .object_count = (double)be_count_distinct_objects(&eval_set->objects),
                                .prediction_count = (double)eval_set->predictions.count,
                                .sizes_known = eval_set->sizes_known,
                                .fingerprint = format_hash(eval_set->fingerprint, arena),
                                .size_fingerprint = compute_size_fingerprint(eval_set, arena),
                                .shape_fingerprint = compute_shape_fingerprint(evaluation, arena),
                                .gt_format = eval_set->gt_format,
                                .prediction_format = eval_set->prediction_format};
    const be_option_source source = {options, evaluation, &evaluation->params, eval_set, arena};
    for (size_t i = 0; i < be_option_count; i++) {
        const be_option *option = &be_option_table[i];
        if (!option->key)
            continue;
        saved->values[i] = option->get(&source, (const char *)options + option->field);
        saved->values[i].text = be_format_option_value(option->type, &saved->values[i], arena);
    }
    return !arena->failed;
}
