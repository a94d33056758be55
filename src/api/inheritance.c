#include "api/inheritance.h"

#include "base/error.h"
#include "protocols/protocols.h"
#include "protocols/saved.h"

static bool fail_unusable(const be_baseline *baseline, boxeval_error *error) {
    return be_fail_at(error, "%s: this release cannot use a setting of the baseline", baseline->name);
}

static bool set_if_missing(boxeval_options *options, const char *name, const char *value,
                           be_string_buffer *inherited, boxeval_error *error) {
    if (boxeval_options_get(options, name))
        return true;
    const bool shows_value = !strchr(value, '\n') && strcmp(value, "true") != 0;
    be_string_appendf(inherited, " --%s%s%s", name, shows_value ? " " : "", shows_value ? value : "");
    return boxeval_options_set(options, name, value, error);
}

/* Also overrides a --protocol that repeats the baseline's, if that name now selects another rule set. */
static bool inherit_protocol(boxeval_options *options, const char *saved_protocol,
                             const be_baseline *baseline, be_string_buffer *inherited, boxeval_error *error) {
    const char *requested = options->core.protocol;
    const char *protocol =
        be_choose_saved_protocol(requested, saved_protocol, baseline->options.rule_set, &baseline->types);
    if (protocol == requested)
        return true;
    if (strcmp(protocol, be_coco.name) != 0)
        be_string_appendf(inherited, " --protocol %s", protocol);
    return boxeval_options_set(options, "protocol", protocol, error);
}

/* A report also lists the protocol's own lower limits, 1 and 10, which may exceed the option's capacity. */
static const char *trim_max_dets(const be_option_value *value, char *buffer, size_t size) {
    if (value->count <= BE_MAX_DETS_VALUES)
        return value->text;
    be_format(buffer, size, "%s", value->text);
    char *ten = strstr(buffer, ",10,");
    if (ten)
        memmove(ten, ten + 3, strlen(ten + 3) + 1);
    return strchr(buffer, ',') + 1;
}

static bool inherit_option(boxeval_options *options, const be_baseline *baseline, size_t index,
                           be_string_buffer *inherited, boxeval_error *error) {
    const be_option *option = &be_option_table[index];
    const be_option_value *value = &baseline->options.values[index];
    if (option->type == BE_VALUE_PROTOCOL)
        return inherit_protocol(options, value->text, baseline, inherited, error);
    char buffer[256];
    const char *text =
        option->type == BE_VALUE_MAX_DETS ? trim_max_dets(value, buffer, sizeof buffer) : value->text;
    return set_if_missing(options, option->info.name, text, inherited, error);
}

/* `explicit_values` has the baseline's explicit options with BE_INHERIT_SAME_FORMAT. */
static be_baseline_defaults make_baseline_defaults(const be_options *explicit_values,
                                                   const be_saved_options *saved) {
    /* An inferred class map is also inherited, unless it was inferred from no predictions. */
    const bool has_class_map = explicit_values->class_map || saved->prediction_count;
    return (be_baseline_defaults){.format = saved->prediction_format,
                                  .class_map =
                                      has_class_map ? be_get_saved_option(saved, "class-map")->text : NULL,
                                  .is_class_map_explicit = explicit_values->class_map != NULL,
                                  .layout = explicit_values->pred_layout,
                                  .score_column = explicit_values->score_column};
}

bool be_inherit_options(boxeval_options *options, const be_baseline *baseline, bool is_loaded,
                        be_string_buffer *inherited, boxeval_error *error) {
    const be_saved_options *saved = &baseline->options;
    be_options format_options = {};
    for (size_t i = 0; i < be_option_count; i++) {
        const be_option *option = &be_option_table[i];
        if (option->inheritance == BE_INHERIT_NEVER || !saved->values[i].is_explicit ||
            (option->needs_sizes && !saved->sizes_known) ||
            (is_loaded && option->info.stage == BOXEVAL_OPTION_LOADING))
            continue;
        if (!(option->inheritance == BE_INHERIT_SAME_FORMAT
                  ? be_parse_option(&format_options, option, saved->values[i].text, error)
                  : inherit_option(options, baseline, i, inherited, error)))
            return fail_unusable(baseline, error);
    }
    options->core.baseline_defaults = make_baseline_defaults(&format_options, saved);
    return true;
}

bool be_inherit_iou_types(boxeval_options *options, const be_baseline *baseline,
                          const be_iou_types *rule_types, be_string_buffer *inherited, boxeval_error *error) {
    if (options->core.iou_types.count)
        return true;
    be_iou_types types = baseline->types;
    if (types.count > 1 || types.items[0] != &be_bbox_iou_type)
        be_string_appendf(inherited, " --iou-type %s", be_format_iou_types(&types).text);
    for (size_t i = 0; i < rule_types->count; i++)
        be_add_iou_type(&types, rule_types->items[i]);
    return boxeval_options_set(options, "iou-type", be_format_iou_types(&types).text, error);
}

bool be_inherit_slice(boxeval_options *options, const be_baseline *baseline, be_string_buffer *inherited,
                      boxeval_error *error) {
    return !baseline->slices.source ||
           set_if_missing(options, "slice", baseline->slices.source, inherited, error) ||
           fail_unusable(baseline, error);
}

bool be_inherit_confidence(boxeval_options *options, const be_baseline *baseline, be_string_buffer *inherited,
                           boxeval_error *error) {
    return isnan(baseline->confidence) ||
           set_if_missing(options, "conf", be_format_double(baseline->confidence).text, inherited, error) ||
           fail_unusable(baseline, error);
}
