#include "analysis/gate/comparable.h"

#include "base/error.h"
#include "base/intern.h"
#include "geometry/mask/view.h"
#include "protocols/saved.h"

#define MAX_SHOWN_BYTES 60

typedef struct difference_list {
    const be_saved_options *baseline, *current;
    be_string_buffer text;
} difference_list;

static bool is_same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static const char *get_text(const be_saved_options *saved, const char *name) {
    return be_get_saved_option(saved, name)->text;
}

static bool has_same_value(const difference_list *list, const char *name) {
    return is_same_text(get_text(list->baseline, name), get_text(list->current, name));
}

static bool is_explicit_in_either(const difference_list *list, const char *name) {
    return be_get_saved_option(list->baseline, name)->is_explicit ||
           be_get_saved_option(list->current, name)->is_explicit;
}

static be_string_buffer *start_difference(difference_list *list) {
    be_string_append(&list->text, list->text.length ? "; " : "");
    return &list->text;
}

static void append_value(be_string_buffer *text, const char *value) {
    if (!value) {
        be_string_append(text, "not set");
        return;
    }
    const size_t length = strlen(value);
    size_t line_count = 0;
    for (size_t i = 0; i < length; i++) {
        line_count += value[i] == '\n';
        if (i < MAX_SHOWN_BYTES && !(value[i] == '\n' && i + 1 == length))
            be_string_append_bytes(text, value[i] == '\n' ? "," : &value[i], 1);
    }
    be_string_append(text, length > MAX_SHOWN_BYTES ? "..." : "");
    if (length > MAX_SHOWN_BYTES && line_count)
        be_string_appendf(text, " (%zu in total)", line_count);
}

/* The part of a value that determines the metrics. NULL if the option is not set. */
static const char *get_compared_text(const be_saved_options *saved, size_t index) {
    const char *text = saved->values[index].text;
    const be_value_type type = be_option_table[index].type;
    if (type == BE_VALUE_PROTOCOL)
        return be_get_saved_rule_set(text, saved->rule_set);
    const char *comma = type == BE_VALUE_MAX_DETS ? strrchr(text, ',') : NULL;
    return comma ? comma + 1 : text;
}

/* Returns whether the values are equal. */
static bool compare_option(difference_list *list, size_t index) {
    const char *baseline = get_compared_text(list->baseline, index),
               *current = get_compared_text(list->current, index);
    if (is_same_text(baseline, current))
        return true;
    const be_option *option = &be_option_table[index];
    be_string_buffer *text = start_difference(list);
    if (option->type == BE_VALUE_FILE) {
        be_string_appendf(text, "the baseline was made %s --%s FILE", baseline ? "with" : "without",
                          option->info.name);
        return false;
    }
    be_string_appendf(text, "--%s is ", option->info.name);
    append_value(text, current);
    be_string_append(text, " but was ");
    append_value(text, baseline);
    if (strcmp(option->info.name, "pred-area") == 0)
        be_string_append(text, " (" BE_PRED_AREA_ADVICE ")");
    return false;
}

/* Compares each option whose row has one of `conditions`, which the caller knows to be true. */
static void compare_options(difference_list *list, unsigned conditions) {
    const bool sizes_known = list->baseline->sizes_known && list->current->sizes_known;
    for (size_t i = 0; i < be_option_count; i++) {
        const be_option *option = &be_option_table[i];
        const unsigned met_conditions = option->compare_conditions & conditions;
        if (met_conditions == BE_COMPARE_IF_BOTH_SET &&
            !(list->baseline->values[i].count && list->current->values[i].count))
            continue;
        if (met_conditions && (sizes_known || !option->needs_sizes) &&
            (met_conditions != BE_COMPARE_IF_EXPLICIT || list->baseline->values[i].is_explicit))
            compare_option(list, i);
    }
}

static void compare_scoring(difference_list *list, const be_match_params *params) {
    const be_saved_options *baseline = list->baseline, *current = list->current;
    /* Another protocol explains the differences in its own parameters. */
    if (compare_option(list, be_find_option("protocol")))
        compare_options(list, BE_COMPARE_IF_SAME_RULE_SET);
    compare_options(list, BE_COMPARE_IF_EXPLICIT);
    /* Unknown sizes only leave the metrics by size undefined, unless pixels or a range affect the others. */
    const bool sizes_matter =
        params->overlap_rule == BE_OVERLAP_INCLUSIVE || is_explicit_in_either(list, "area-ranges");
    if (baseline->sizes_known != current->sizes_known && sizes_matter)
        be_string_appendf(start_difference(list), "the image sizes (--image-sizes) are %s but were %s",
                          current->sizes_known ? "known" : "unknown",
                          baseline->sizes_known ? "known" : "not");
}

static void compare_ground_truth(difference_list *list) {
    const be_saved_options *baseline = list->baseline, *current = list->current;
    if (is_same_text(baseline->fingerprint, current->fingerprint)) {
        compare_options(list, BE_COMPARE_IF_SAME_GT);
        if (baseline->size_fingerprint && current->size_fingerprint &&
            !is_same_text(baseline->size_fingerprint, current->size_fingerprint) &&
            has_same_value(list, "images") && has_same_value(list, "classes"))
            be_string_append(start_difference(list), "the image sizes (--image-size, --image-sizes) differ");
        return;
    }
    be_string_buffer *text = start_difference(list);
    be_string_append(text, "the ground truth differs (");
    if (!is_same_text(baseline->gt_format, current->gt_format))
        be_string_appendf(text, "its format is %.40s but was %.40s)", current->gt_format,
                          baseline->gt_format);
    else if (baseline->image_count != current->image_count || baseline->object_count != current->object_count)
        be_string_appendf(text, "it has %.0f images and %.0f objects but had %.0f and %.0f)",
                          current->image_count, current->object_count, baseline->image_count,
                          baseline->object_count);
    else
        be_string_append(text,
                         "the same number of images and objects, but a box, a label or a name has changed)");
    compare_options(list, BE_COMPARE_IF_OTHER_GT);
}

static bool is_joined_by_names(const be_saved_options *saved) {
    return is_same_text(get_text(saved, "class-map"), "names");
}

/* Another format numbers its classes in its own way, and class names in a file need no numbering. Otherwise
 * even an inferred numbering has to match: a second one could turn wrong classes into right ones. */
static void compare_class_maps(difference_list *list) {
    const be_saved_options *baseline = list->baseline, *current = list->current;
    const bool ignores_classes = get_text(current, "class-agnostic") && !get_text(current, "classes");
    if (!is_same_text(baseline->prediction_format, current->prediction_format) ||
        !baseline->prediction_count || !current->prediction_count || ignores_classes ||
        (!is_explicit_in_either(list, "class-map") &&
         (is_joined_by_names(baseline) || is_joined_by_names(current))))
        return;
    if (is_same_text(baseline->fingerprint, current->fingerprint))
        compare_options(list, BE_COMPARE_IF_CLASS_IDS_SAME_GT);
    compare_options(list, BE_COMPARE_IF_CLASS_IDS);
    if (!has_same_value(list, "class-map") && strchr(get_text(baseline, "class-map"), ':'))
        be_string_append(&list->text, " (a file, which has to be passed again)");
}

be_string_buffer be_list_differences(const be_saved_options *baseline, const be_saved_options *current,
                                     const be_match_params *params, bool compares_class_maps) {
    difference_list list = {.baseline = baseline, .current = current};
    compare_ground_truth(&list);
    compare_scoring(&list, params);
    compare_options(&list, BE_COMPARE_ALWAYS | BE_COMPARE_IF_BOTH_SET);
    if (compares_class_maps)
        compare_class_maps(&list);
    /* Any other difference in the objects changes this hash too. */
    if (!list.text.length && !is_same_text(baseline->shape_fingerprint, current->shape_fingerprint))
        be_string_append(&list.text, "the ground truth differs (the same boxes, but a mask, a keypoint "
                                     "or a rotated box has changed)");
    return list.text;
}

bool be_check_comparable(const be_baseline *baseline, const be_evaluation *all_types,
                         const be_options *options, boxeval_error *error) {
    const be_evaluation selection = be_select_iou_types(all_types, &baseline->types),
                        *evaluation = &selection;
    be_arena arena = {};
    be_saved_options current;
    difference_list list = {};
    if (be_save_options(&current, evaluation, options, &arena))
        list.text = be_list_differences(&baseline->options, &current, &evaluation->params.match, true);
    if (baseline->has_note[BE_CODE_OWN_RECALL_POINTS])
        be_string_append(start_difference(&list), "its AP was sampled at custom recall points");
    if (evaluation->params.recall_count)
        be_string_append(start_difference(&list), "this run's AP is sampled at custom recall points");
    const bool ok = arena.failed || list.text.failed
                        ? be_fail_memory(error)
                        : !list.text.length || be_fail(error,
                                                       "%s: the baseline is not comparable with this run: "
                                                       "%.600s. Use the same ground truth and "
                                                       "settings, or " BE_REGENERATE_ADVICE,
                                                       baseline->name, list.text.bytes);
    be_string_free(&list.text);
    be_arena_free(&arena);
    return ok;
}

/* Names need not be unique, so the k-th class with a name maps to the baseline's k-th. */
typedef struct class_name_index {
    be_intern names;
    uint32_t *first, *next; /* by name, the first unmapped class; by class, the next with its name */
} class_name_index;

static bool index_class_names(class_name_index *list, const be_baseline *baseline) {
    list->first = be_alloc(2 * baseline->class_count, sizeof *list->first);
    if (!list->first)
        return false;
    list->next = list->first + baseline->class_count;
    for (size_t c = baseline->class_count; c--;) {
        const char *name = baseline->classes[c].name;
        const size_t previous_count = list->names.count;
        const uint32_t index = be_intern_add(&list->names, name, strlen(name));
        if (index == BE_NONE)
            return false;
        list->next[c] = index < previous_count ? list->first[index] : BE_NONE;
        list->first[index] = (uint32_t)c;
    }
    return true;
}

static uint32_t pop_class_by_name(class_name_index *list, const char *name) {
    const uint32_t index = be_intern_find(&list->names, name, strlen(name));
    const uint32_t class_index = index == BE_NONE ? BE_NONE : list->first[index];
    if (class_index != BE_NONE)
        list->first[index] = list->next[class_index];
    return class_index;
}

bool be_map_baseline_classes(const be_baseline *baseline, const be_evaluation *evaluation,
                             uint32_t *baseline_indices, boxeval_error *error) {
    class_name_index list = {};
    bool ok = index_class_names(&list, baseline) || be_fail_memory(error);
    for (size_t c = 0; ok && c < evaluation->eval_set->class_count; c++) {
        const char *name = be_get_class_label(&evaluation->eval_set->classes[c]);
        const uint32_t objects = be_get_object_count(evaluation, c);
        baseline_indices[c] = pop_class_by_name(&list, name);
        const double baseline_objects =
            baseline_indices[c] == BE_NONE ? 0 : baseline->classes[baseline_indices[c]].object_count;
        ok =
            baseline_objects == objects ||
            be_fail(error,
                    "%s: the class \"%.80s\" has %u objects, but %.0f in the baseline; " BE_REGENERATE_ADVICE,
                    baseline->name, name, objects, baseline_objects);
    }
    be_intern_free(&list.names);
    free(list.first);
    return ok;
}
