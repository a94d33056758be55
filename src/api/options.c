#include "api/options.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/os.h"
#include "base/path.h"

const boxeval_option_info *boxeval_option_at(size_t index) {
    return index < be_option_count ? &be_option_table[index].info : NULL;
}

static be_options get_default_options(void) {
    return (be_options){
        .runtime = be_get_default_runtime(), .min_score = NAN, .confidence = NAN, .resamples = 1000};
}

boxeval_options *boxeval_options_new(boxeval_error *error) {
    boxeval_options *options = calloc(1, sizeof *options);
    if (options)
        options->core = get_default_options();
    else
        (void)be_fail_memory(error);
    return options;
}

static bool has_value_name(const boxeval_option_info *option, const char *name) {
    return option->value && strcmp(option->value, name) == 0;
}

static bool assign_option(boxeval_options *options, size_t index, const char *value, boxeval_error *error) {
    const be_option *option = &be_option_table[index];
    const char *previous = option->is_repeatable ? options->values[index] : NULL;
    const size_t size = (previous ? strlen(previous) + 1 : 0) + strlen(value) + 1;
    char *copy = be_arena_alloc(&options->arena, size, 1);
    if (!copy)
        return be_fail_memory(error);
    be_format(copy, size, "%s%s%s", previous ? previous : "", previous ? "\n" : "", value);
    if (has_value_name(&option->info, "DIR"))
        be_os_normalize_separators(copy);
    if (!be_parse_option(&options->core, option, copy, error))
        return be_fail_at(error, "--%s %.80s", option->info.name, value);
    options->values[index] = copy;
    return true;
}

/* Assigns each value of `source`, which may be NULL, that `options` lacks. Reads no file. */
static bool add_missing_options(boxeval_options *options, const boxeval_options *source,
                                boxeval_error *error) {
    if (!source)
        return true;
    bool ok = be_copy_streams(&options->core.streams, &options->arena, source->core.streams, error);
    for (size_t i = 0; ok && i < be_option_count; i++)
        ok = options->values[i] || !source->values[i] || assign_option(options, i, source->values[i], error);
    return ok;
}

boxeval_options *be_merge_options(const boxeval_options *options, const boxeval_options *defaults,
                                  boxeval_error *error) {
    boxeval_options *merged = boxeval_options_new(error);
    if (!merged)
        return NULL;
    if (options) {
        merged->core = options->core;
        merged->core.streams = NULL;
    }
    if (add_missing_options(merged, options, error) && add_missing_options(merged, defaults, error))
        return merged;
    boxeval_options_free(merged);
    return NULL;
}

boxeval_options *boxeval_options_copy(const boxeval_options *options, boxeval_error *error) {
    return be_merge_options(options, NULL, error);
}

void boxeval_options_free(boxeval_options *options) {
    if (options)
        be_arena_free(&options->arena);
    free(options);
}

/* If the value may also be a name, "-" is a name and not standard input. */
static bool is_stream_path(const boxeval_option_info *option, const char *value) {
    return option->may_name_file &&
           (strcmp(value, "-") == 0 ? has_value_name(option, "FILE") : be_is_pipe(value));
}

static bool validate_value(const boxeval_options *options, const be_option *option, const char *value,
                           boxeval_error *error) {
    be_options scratch = options->core;
    const bool expects_directory = has_value_name(&option->info, "DIR");
    return be_parse_option(&scratch, option, value, error) &&
           (!expects_directory || be_path_is_directory(value) ||
            be_fail_usage(error, "there is no such directory"));
}

bool boxeval_options_set(boxeval_options *options, const char *name, const char *value,
                         boxeval_error *error) {
    const size_t index = be_find_option(name);
    if (index == be_option_count)
        return be_fail_usage(error, "there is no option \"%.60s\"", name);
    const be_option *option = &be_option_table[index];
    if (!validate_value(options, option, value, error))
        return be_fail_at(error, "--%s %.80s", name, value);
    return (!is_stream_path(&option->info, value) ||
            be_cache_stream(&options->core.streams, &options->arena, value, error)) &&
           assign_option(options, index, value, error);
}

const char *boxeval_options_get(const boxeval_options *options, const char *name) {
    const size_t index = be_find_option(name);
    return options && index < be_option_count ? options->values[index] : NULL;
}

/* Compares parsed values, so that 0.5 equals 0.50, and "false" equals a switch that is not set. */
static bool has_value(const boxeval_options *options, size_t index, const char *value) {
    if (options->values[index] && strcmp(options->values[index], value) == 0)
        return true;
    be_options parsed;
    memcpy(&parsed, &options->core, sizeof parsed);
    boxeval_error unused;
    if (!be_parse_option(&parsed, &be_option_table[index], value, &unused))
        return false;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): memcpy copied the padding too
    return memcmp(&parsed, &options->core, sizeof parsed) == 0;
}

/* The index of the first option outside `stages` whose value `fixed` lacks, or be_option_count. */
static size_t find_unapplied_option(const boxeval_options *options, unsigned stages,
                                    const boxeval_options *fixed) {
    for (size_t i = 0; options && i < be_option_count; i++) {
        const be_option *option = &be_option_table[i];
        const bool is_applied =
            stages & (option->is_report_only ? BE_STAGE_SLICING : 1U << option->info.stage);
        if (options->values[i] && !is_applied && !has_value(fixed, i, options->values[i]))
            return i;
    }
    return be_option_count;
}

bool be_check_applied_options(const boxeval_options *options, unsigned stages, const char *function,
                              boxeval_error *error) {
    const boxeval_options defaults = {.core = get_default_options()};
    const size_t index = find_unapplied_option(options, stages, &defaults);
    return index == be_option_count || be_fail_usage(error, "%s does not use --%s; omit the option", function,
                                                     be_option_table[index].info.name);
}

bool be_check_fixed_options(const boxeval_options *options, unsigned stages, const boxeval_options *fixed,
                            boxeval_error *error) {
    const size_t index = find_unapplied_option(options, stages, fixed);
    if (index == be_option_count)
        return true;
    const boxeval_option_info *info = &be_option_table[index].info;
    const bool is_loading = info->stage == BOXEVAL_OPTION_LOADING;
    const char *fixed_value = fixed->values[index];
    return be_fail_usage(error,
                         "--%s is %.80s, but the data was %s %s%.80s; set it in the options that %s the data",
                         info->name, options->values[index], is_loading ? "loaded" : "evaluated",
                         fixed_value ? "with " : "without it", fixed_value ? fixed_value : "",
                         is_loading ? "load" : "evaluate");
}

bool be_check_same_resampling(const boxeval_options *other, const boxeval_options *applied,
                              boxeval_error *error) {
    const size_t index = find_unapplied_option(other, ~BE_STAGE_RESAMPLING, applied);
    return index == be_option_count ||
           be_fail_usage(error, "--%s is %.80s for only some of the models; use the same value for all",
                         be_option_table[index].info.name, other->values[index]);
}

/* Readers keep only the field that --group-by named at load time. */
bool be_check_group_field(const boxeval_options *options, const boxeval_options *loading,
                          boxeval_error *error) {
    const char *field = options->core.group_field, *loaded_field = loading->core.group_field;
    return !field || (loaded_field && strcmp(loaded_field, field) == 0) ||
           be_fail_usage(error, "--group-by %.80s names a field, so set it in the options that load the data",
                         field);
}

bool be_check_path_options(const boxeval_options *options, unsigned path_inputs, boxeval_error *error) {
    for (size_t i = 0; options && i < be_option_count; i++) {
        const be_option *option = &be_option_table[i];
        if (options->values[i] && option->path_inputs && !(option->path_inputs & path_inputs))
            return be_fail_usage(error, "--%s applies to files, but the input is in memory; omit the option",
                                 option->info.name);
    }
    return true;
}

void boxeval_options_on_progress(boxeval_options *options, boxeval_progress *progress, void *user) {
    options->core.runtime.progress = progress;
    options->core.runtime.progress_user = user;
}

void boxeval_options_set_cancel_flag(boxeval_options *options, const bool *flag) {
    options->core.runtime.cancel_flag = flag;
}

void boxeval_options_skip_error_analysis(boxeval_options *options) {
    options->core.skips_error_analysis = true;
}

void boxeval_options_on_input(boxeval_options *options, boxeval_input_observer *observer, void *user) {
    options->core.runtime.on_input = observer;
    options->core.runtime.input_user = user;
}

void boxeval_options_on_plot_file(boxeval_options *options, boxeval_plot_file_observer *observer,
                                  void *user) {
    options->core.runtime.on_plot_file = observer;
    options->core.runtime.plot_file_user = user;
}

const char *boxeval_version(void) {
    return BOXEVAL_VERSION;
}
