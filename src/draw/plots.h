/* Writing charts to files. To make a plot, fill in the spec of a chart type and pair the two:
 *
 *     const be_line_chart chart = {.x = {.label = "Recall", .high = 1}, ...};
 *     const be_plot plot = {"roc", "ROC curve", NULL, &be_line_chart_type, &chart};
 *     return be_write_plots(&plot, 1, directory, options, runtime, error);
 *
 * Specs only borrow what they point to, and any text in them may be user input. A chart's fixed text needs
 * a key in translation.c. `options` may be NULL. */
#ifndef BE_DRAW_PLOTS_H
#define BE_DRAW_PLOTS_H

#include "base/runtime.h"
#include "draw/canvas.h"

typedef struct be_chart_type {
    void (*draw)(be_canvas *canvas, be_rect area, const void *spec);
    void (*write_csv)(be_string_buffer *csv, const void *spec);
} be_chart_type;

typedef struct be_plot {
    const char *name; /* of its files, without the extension */
    const char *title;
    const char *subtitle; /* may be NULL; omitted if the title is empty */
    const be_chart_type *type;
    const void *spec;
} be_plot;

/* Rejects options outside their limits. */
[[nodiscard]] bool be_check_plot_options(const boxeval_plot_options *options, boxeval_error *error);

/* Appends the encoded image to `file`. An SVG image can be embedded in HTML unchanged. */
[[nodiscard]] bool be_render_plot(const be_plot *plot, const boxeval_plot_options *options,
                                  be_string_buffer *file, boxeval_error *error);

/* Writes each plot's image and NAME.csv into `directory`, which is created if missing. Renders in parallel.
 */
[[nodiscard]] bool be_write_plots(const be_plot *plots, size_t count, const char *directory,
                                  const boxeval_plot_options *options, const be_runtime *runtime,
                                  boxeval_error *error);

#endif
