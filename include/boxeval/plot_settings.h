/* Every plot option, with the names and values of the command line:
 *
 *     boxeval_plot_settings_set(settings, "theme", "dark", &error);
 *     boxeval_plot(evaluation, "plots", boxeval_plot_settings_get_options(settings), &error);
 *
 * Plotting records its warnings in the settings, so only one thread may use them at a time. */
#ifndef BOXEVAL_PLOT_SETTINGS_H
#define BOXEVAL_PLOT_SETTINGS_H

#include <boxeval/common.h>

typedef struct boxeval_plot_settings boxeval_plot_settings;

BOXEVAL_API boxeval_plot_settings *boxeval_plot_settings_new(boxeval_error *error);
BOXEVAL_API void boxeval_plot_settings_free(boxeval_plot_settings *settings);

/* `name` is that of a --plot-NAME option: format, size, font-size, title, legend, theme, by, label or labels.
 * The values of the last three accumulate. Only evaluations and comparisons have the plots that `by` adds. */
BOXEVAL_API bool boxeval_plot_settings_set(boxeval_plot_settings *settings, const char *name,
                                           const char *value, boxeval_error *error);

/* What a plot function takes. It refers to `settings`, and may be copied but not modified. */
BOXEVAL_API const boxeval_plot_options *
boxeval_plot_settings_get_options(const boxeval_plot_settings *settings);

/* The warning about the characters that no font had in the plots so far, or NULL. It is valid until the next
 * plot. */
BOXEVAL_API const boxeval_note *boxeval_plot_settings_get_warning(const boxeval_plot_settings *settings);

/* The key at `index` of those that "label" can replace, or NULL if `index` is out of range. */
BOXEVAL_API const char *boxeval_get_plot_label_key(size_t index);

#endif
