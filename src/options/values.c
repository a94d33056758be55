#include "options/values.h"

#include <math.h>
#include <string.h>

#include "base/unicode.h"
#include "geometry/mask/view.h"
#include "geometry/oks.h"

const be_value_format be_value_formats[BE_VALUE_TYPE_COUNT] = {
    [BE_VALUE_FLAG] = {.item_type = BE_ITEM_BOOL},
    [BE_VALUE_FILE] = {.item_type = BE_ITEM_BOOL},
    [BE_VALUE_NUMBER] = {.item_type = BE_ITEM_NUMBER},
    [BE_VALUE_STRING] = {.item_type = BE_ITEM_STRING},
    [BE_VALUE_PROTOCOL] = {.item_type = BE_ITEM_STRING},
    [BE_VALUE_NUMBERS] = {.item_type = BE_ITEM_NUMBER, .separator = ","},
    [BE_VALUE_MAX_DETS] = {.item_type = BE_ITEM_NUMBER, .separator = ",", .infinity_text = "none"},
    [BE_VALUE_RANGES] = {.item_type = BE_ITEM_NUMBER,
                         .separator = ",",
                         .infinity_text = "inf",
                         .has_pairs = true},
    [BE_VALUE_SIZE] = {.item_type = BE_ITEM_NUMBER, .separator = "x"},
    [BE_VALUE_STRINGS] = {.item_type = BE_ITEM_STRING, .separator = "\n"},
    [BE_VALUE_NAMES] = {.item_type = BE_ITEM_STRING, .separator = ","},
};

/* Replaces invalid UTF-8 as the JSON writer does, so that a value equals its saved form. */
static void append_string(be_string_buffer *text, const char *string) {
    const size_t start = text->length;
    be_string_append(text, string);
    if (text->failed || be_is_utf8(string, strlen(string)))
        return;
    be_make_printable(text->bytes + start);
    text->length = strlen(text->bytes);
}

const char *be_format_option_value(be_value_type type, const be_option_value *value, be_arena *arena) {
    const be_value_format *format = &be_value_formats[type];
    if (!value->count)
        return NULL;
    if (format->item_type == BE_ITEM_BOOL)
        return "true";
    be_string_buffer text = {};
    for (size_t i = 0; i < value->count; i++) {
        if (i)
            be_string_append(&text, format->has_pairs && i % 2 ? ":" : format->separator);
        if (format->has_pairs && format->item_type != BE_ITEM_STRING && value->strings && i % 2 == 0)
            be_string_appendf(&text, "%s=", value->strings[i / 2]);
        if (format->item_type == BE_ITEM_STRING)
            append_string(&text, value->strings[i]);
        else if (format->infinity_text && isinf(value->numbers[i]))
            be_string_append(&text, format->infinity_text);
        else
            be_string_append(&text, be_format_double(value->numbers[i]).text);
    }
    /* --classes and --images read a value with a newline as one entry a line. */
    if (type == BE_VALUE_STRINGS)
        be_string_append(&text, format->separator);
    const char *copy = be_arena_copy_string(arena, be_string_get(&text), text.length);
    arena->failed |= text.failed;
    be_string_free(&text);
    return arena->failed ? NULL : copy;
}

static be_option_value make_numbers(const be_option_source *source, const double *numbers, size_t count,
                                    bool is_explicit) {
    double *copy = be_arena_alloc(source->arena, count, sizeof *copy);
    if (!copy)
        return (be_option_value){};
    return (be_option_value){
        .count = count, .numbers = memcpy(copy, numbers, count * sizeof *copy), .is_explicit = is_explicit};
}

/* `string` may be NULL. */
static be_option_value make_string(const be_option_source *source, const char *string, bool is_explicit) {
    const char **strings = string ? be_arena_alloc(source->arena, 1, sizeof *strings) : NULL;
    if (!strings)
        return (be_option_value){};
    *strings = string;
    return (be_option_value){.count = 1, .strings = strings, .is_explicit = is_explicit};
}

static be_option_value make_flag(bool is_set) {
    return (be_option_value){.count = is_set, .is_explicit = is_set};
}

be_option_value be_get_flag_value(const be_option_source *, const void *field) {
    return make_flag(*(const bool *)field);
}

be_option_value be_get_file_value(const be_option_source *, const void *field) {
    return make_flag(*(const char *const *)field);
}

be_option_value be_get_number_value(const be_option_source *source, const void *field) {
    return isnan(*(const double *)field) ? (be_option_value){} : make_numbers(source, field, 1, true);
}

be_option_value be_get_frame_offset_value(const be_option_source *source, const void *) {
    const double offset = source->options->frame_offset;
    return source->options->has_frame_offset ? make_numbers(source, &offset, 1, true) : (be_option_value){};
}

be_option_value be_get_string_value(const be_option_source *source, const void *field) {
    return make_string(source, *(const char *const *)field, true);
}

be_option_value be_get_protocol_value(const be_option_source *source, const void *) {
    return make_string(source, source->params->name, true);
}

be_option_value be_get_iou_types_value(const be_option_source *source, const void *) {
    const size_t count = source->evaluation->further_type_count + 1;
    const char **names = be_arena_alloc(source->arena, count, sizeof *names);
    if (!names)
        return (be_option_value){};
    for (size_t i = 0; i < count; i++)
        names[i] = be_get_type_evaluation(source->evaluation, i)->params.iou_type->name;
    return (be_option_value){
        .count = count, .strings = names, .is_explicit = source->options->iou_types.count};
}

be_option_value be_get_iou_value(const be_option_source *source, const void *) {
    const be_match_params *match = &source->params->match;
    return make_numbers(source, match->thresholds, match->threshold_count, source->options->threshold_count);
}

be_option_value be_get_max_dets_value(const be_option_source *source, const void *) {
    const be_eval_params *params = source->params;
    double limits[BE_COUNT(params->extra_max_dets) + 1];
    size_t count = 0;
    for (; count < params->extra_max_dets_count; count++)
        limits[count] = params->extra_max_dets[count];
    limits[count++] = params->match.max_dets == BE_UNLIMITED_DETS ? INFINITY : (double)params->match.max_dets;
    return make_numbers(source, limits, count, source->options->max_dets_count);
}

be_option_value be_get_area_ranges_value(const be_option_source *source, const void *) {
    const be_match_params *match = &source->params->match;
    double bounds[2 * BE_COUNT(match->area_ranges)];
    const char **names = source->params->range_name_count
                             ? be_arena_alloc(source->arena, match->area_range_count, sizeof *names)
                             : NULL;
    for (size_t i = 0; i < match->area_range_count; i++) {
        bounds[2 * i] = match->area_ranges[i].low;
        bounds[2 * i + 1] = match->area_ranges[i].high;
        if (names)
            names[i] = match->area_ranges[i].name;
    }
    be_option_value value =
        make_numbers(source, bounds, 2 * match->area_range_count, source->options->area_range_count);
    value.strings = value.count ? names : NULL;
    return value;
}

be_option_value be_get_pred_area_value(const be_option_source *source, const void *) {
    const be_evaluation *evaluation;
    for (size_t i = 0; (evaluation = be_get_type_evaluation(source->evaluation, i)); i++)
        if (evaluation->params.iou_type->shape_kind == BE_SHAPE_MASK)
            return make_string(
                source, be_get_pred_area_name(be_get_mask_state(evaluation->eval_set)->prediction_area),
                source->options->pred_area);
    return (be_option_value){};
}

be_option_value be_get_sigmas_value(const be_option_source *source, const void *) {
    const be_evaluation *evaluation;
    for (size_t i = 0; (evaluation = be_get_type_evaluation(source->evaluation, i)); i++)
        if (evaluation->params.iou_type == &be_keypoints_iou_type) {
            const be_skeleton *skeleton = &be_get_pose_state(evaluation->eval_set)->skeleton;
            return make_numbers(source, skeleton->sigmas, skeleton->keypoint_count, source->options->sigmas);
        }
    return (be_option_value){};
}

be_option_value be_get_nms_value(const be_option_source *source, const void *) {
    return source->eval_set->nms_iou ? make_numbers(source, &source->eval_set->nms_iou, 1, true)
                                     : (be_option_value){};
}

be_option_value be_get_merge_value(const be_option_source *source, const void *) {
    const be_eval_set *eval_set = source->eval_set;
    return (be_option_value){
        .count = eval_set->merge_count, .strings = eval_set->merges, .is_explicit = eval_set->merge_count};
}

/* A filter is saved as what it selected, since the option may name a file. */
be_option_value be_get_classes_value(const be_option_source *source, const void *) {
    if (!source->options->classes)
        return (be_option_value){};
    return (be_option_value){.count = source->eval_set->selected_class_count,
                             .strings = source->eval_set->selected_classes,
                             .is_explicit = true};
}

be_option_value be_get_images_value(const be_option_source *source, const void *) {
    const be_eval_set *eval_set = source->eval_set;
    const char **names =
        source->options->images ? be_arena_alloc(source->arena, eval_set->image_count, sizeof *names) : NULL;
    if (!names)
        return (be_option_value){};
    for (size_t i = 0; i < eval_set->image_count; i++)
        names[i] = eval_set->images[i].id ? eval_set->images[i].id : be_get_image_label(&eval_set->images[i]);
    return (be_option_value){.count = eval_set->image_count, .strings = names, .is_explicit = true};
}

be_option_value be_get_image_size_value(const be_option_source *source, const void *) {
    const double sides[] = {source->options->image_width, source->options->image_height};
    return sides[0] ? make_numbers(source, sides, BE_COUNT(sides), true) : (be_option_value){};
}

be_option_value be_get_class_map_value(const be_option_source *source, const void *) {
    return make_string(source, source->eval_set->class_map, source->options->class_map);
}

be_option_value be_get_gt_layout_value(const be_option_source *source, const void *) {
    return make_string(source, be_layouts[source->eval_set->gt_layout].name,
                       source->options->gt_layout != BE_LAYOUT_AUTO);
}

be_option_value be_get_pred_layout_value(const be_option_source *source, const void *) {
    return make_string(source, be_layouts[source->eval_set->pred_layout].name,
                       source->options->pred_layout != BE_LAYOUT_AUTO);
}

be_option_value be_get_score_column_value(const be_option_source *source, const void *) {
    static const char *const names[] = {[BE_SCORE_FIRST] = "first", [BE_SCORE_LAST] = "last"};
    return make_string(source, names[source->options->score_column], true);
}
