#include <string.h>

#include "base/error.h"
#include "base/number.h"
#include "draw/plots.h"
#include "draw/settings.h"

boxeval_plot_settings *boxeval_plot_settings_new(boxeval_error *error) {
    boxeval_plot_settings *settings = be_alloc_zero(1, sizeof *settings);
    if (!settings) {
        (void)be_fail_memory(error);
        return NULL;
    }
    settings->reference =
        (boxeval_plot_options){.format = BOXEVAL_PLOT_FROM_SETTINGS, .title = (const char *)settings};
    return settings;
}

void boxeval_plot_settings_free(boxeval_plot_settings *settings) {
    if (settings)
        be_arena_free(&settings->arena);
    free(settings);
}

const boxeval_plot_options *boxeval_plot_settings_get_options(const boxeval_plot_settings *settings) {
    return &settings->reference;
}

const boxeval_note *boxeval_plot_settings_get_warning(const boxeval_plot_settings *settings) {
    return settings->warning.count ? &settings->warning : NULL;
}

static bool parse_format(boxeval_plot_options *options, const char *value, boxeval_error *error) {
    static const char *const names[] = {
        [BOXEVAL_PLOT_PNG] = "png", [BOXEVAL_PLOT_SVG] = "svg", [BOXEVAL_PLOT_PDF] = "pdf"};
    for (size_t i = 0; i < BE_COUNT(names); i++)
        if (strcmp(value, names[i]) == 0) {
            options->format = (boxeval_plot_format)i;
            return true;
        }
    return be_fail_usage(error, "expected png, svg or pdf");
}

static bool parse_size(boxeval_plot_options *options, const char *value, boxeval_error *error) {
    char *end;
    const long width = strtol(value, &end, 10),
               height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    options->width = (int)BE_MIN(width, INT32_MAX);
    options->height = (int)BE_MIN(height, INT32_MAX);
    return (width > 0 && height > 0 && !*end) ||
           be_fail_usage(error, "expected the width and height in pixels, as in 1200x800");
}

static bool parse_switch(bool *is_on, const char *value, const char *off_name, const char *on_name,
                         boxeval_error *error) {
    if (strcmp(value, off_name) != 0 && strcmp(value, on_name) != 0)
        return be_fail_usage(error, "expected %s or %s", off_name, on_name);
    *is_on = strcmp(value, on_name) == 0;
    return true;
}

static bool parse_breakdown(be_plot_style *style, const char *value, boxeval_error *error) {
    const bool has_both = strcmp(value, "iou,size") == 0 || strcmp(value, "size,iou") == 0,
               has_iou = has_both || strcmp(value, "iou") == 0,
               has_size = has_both || strcmp(value, "size") == 0;
    style->plots_by_iou |= has_iou;
    style->plots_by_size |= has_size;
    return has_iou || has_size || be_fail_usage(error, "expected iou, size or iou,size");
}

/* `options` is a copy of those in `settings`, to be validated. */
static bool parse_setting(boxeval_plot_settings *settings, boxeval_plot_options *options, const char *name,
                          const char *value, boxeval_error *error) {
    be_plot_style *style = &settings->style;
    if (strcmp(name, "format") == 0)
        return parse_format(options, value, error);
    if (strcmp(name, "size") == 0)
        return parse_size(options, value, error);
    if (strcmp(name, "font-size") == 0)
        return (be_parse_double(value, strlen(value), &options->font_size) && options->font_size > 0) ||
               be_fail_usage(error, "expected a number of points, such as 14");
    if (strcmp(name, "title") == 0)
        return (options->title = be_arena_copy_string(&settings->arena, value, strlen(value))) ||
               be_fail_memory(error);
    if (strcmp(name, "legend") == 0)
        return parse_switch(&style->is_legend_inside, value, "outside", "inside", error);
    if (strcmp(name, "theme") == 0)
        return parse_switch(&style->is_dark, value, "light", "dark", error);
    if (strcmp(name, "by") == 0)
        return parse_breakdown(style, value, error);
    if (strcmp(name, "label") == 0)
        return be_add_translation(&style->translations, value, &settings->arena, error);
    return be_fail_usage(error, "there is no such plot option");
}

bool boxeval_plot_settings_set(boxeval_plot_settings *settings, const char *name, const char *value,
                               boxeval_error *error) {
    if (strcmp(name, "labels") == 0)
        return be_read_translations(&settings->style.translations, value, &settings->arena, error);
    boxeval_plot_options options = settings->options;
    if (!parse_setting(settings, &options, name, value, error))
        return be_fail_at(error, "--plot-%.40s %.80s", name, value);
    if (!be_check_plot_options(&options, error))
        return false;
    settings->options = options;
    return true;
}
