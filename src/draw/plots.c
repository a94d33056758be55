#include "draw/plots.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/notes.h"
#include "base/parallel.h"
#include "base/path.h"
#include "draw/backend.h"
#include "draw/label.h"
#include "draw/legend.h"
#include "draw/settings.h"
#include "draw/theme.h"

#define MARGIN 12 /* points */

static boxeval_plot_options apply_defaults(const boxeval_plot_options *requested) {
    const boxeval_plot_settings *settings = be_get_plot_settings(requested);
    boxeval_plot_options options = settings    ? settings->options
                                   : requested ? *requested
                                               : (boxeval_plot_options){};
    options.width = options.width ? options.width : 2250;
    options.height = options.height ? options.height : 1500;
    options.font_size = options.font_size != 0 ? options.font_size : BE_DEFAULT_FONT_SIZE;
    return options;
}

bool be_check_plot_options(const boxeval_plot_options *requested, boxeval_error *error) {
    const boxeval_plot_options options = apply_defaults(requested);
    if (!be_get_backend(options.format))
        return be_fail_usage(error, "--plot-format must be png, svg or pdf");
    if (BE_MIN(options.width, options.height) < BE_MIN_PLOT_SIDE ||
        BE_MAX(options.width, options.height) > BE_MAX_PLOT_SIDE)
        return be_fail_usage(error, "--plot-size is %dx%d, but each side must be from %d to %d pixels",
                             options.width, options.height, BE_MIN_PLOT_SIDE, BE_MAX_PLOT_SIDE);
    if (!(options.font_size >= BE_MIN_PLOT_FONT_SIZE && options.font_size <= BE_MAX_PLOT_FONT_SIZE))
        return be_fail_usage(error, "--plot-font-size is %g, but must be from %d to %d points",
                             options.font_size, BE_MIN_PLOT_FONT_SIZE, BE_MAX_PLOT_FONT_SIZE);
    if (options.title && strlen(options.title) > BE_MAX_NAME_BYTES)
        return be_fail_usage(error, "--plot-title is longer than %d bytes", BE_MAX_NAME_BYTES);
    return options.format != BOXEVAL_PLOT_PDF || be_check_pdf_support(error);
}

/* Draws `text` on up to two lines at the top of `area`, and shrinks `area` by its height. */
static void draw_heading(be_canvas *canvas, be_rect *area, const char *text, double size, be_color color) {
    const double width = be_rect_width(*area);
    const char *lines[2];
    size = fmin(size, fmax(width / be_label_measure_width(canvas, text), 0.7 * size));
    const size_t count = be_label_wrap(canvas, text, width / size, lines, BE_COUNT(lines));
    for (size_t i = 0; i < count; i++) {
        be_canvas_draw_text(canvas, (be_point){area->left, area->top + size / 2}, lines[i],
                            &(be_font_style){.color = color, .size = size, .max_width = width});
        area->top += 1.35 * size;
    }
}

typedef struct plot_file {
    be_string_buffer content;
    be_character_set missing_characters;
    boxeval_error error;
} plot_file;

/* `requested` must be validated. */
static bool render_plot(const be_plot *plot, const boxeval_plot_options *requested, be_isa isa,
                        plot_file *file) {
    const boxeval_plot_options options = apply_defaults(requested);
    be_canvas canvas;
    if (!be_canvas_open(&canvas, &options, &file->error))
        return false;
    canvas.isa = isa;
    canvas.style = be_get_plot_style(requested);
    if (canvas.style->is_dark)
        be_canvas_fill_rect(&canvas, (be_rect){0, 0, canvas.width, canvas.height}, BE_WHITE);
    const double margin = MARGIN * canvas.point;
    be_rect area = {margin, margin, canvas.width - margin, canvas.height - margin};
    const char *title = options.title ? options.title : be_canvas_translate(&canvas, plot->title);
    if (*title) {
        draw_heading(&canvas, &area, title, 1.25 * canvas.em, BE_TEXT_COLOR);
        if (plot->subtitle)
            draw_heading(&canvas, &area, be_canvas_translate(&canvas, plot->subtitle),
                         BE_SMALL_FONT_SCALE * canvas.em, BE_SECONDARY_COLOR);
        area.top += 0.6 * canvas.em;
    }
    area.top += 0.3 * canvas.em; /* for the top tick's label */
    be_draw_chart(&canvas, area, plot->type->draw, plot->spec);
    if (options.format != BOXEVAL_PLOT_SVG) /* whose viewer supplies the fonts */
        file->missing_characters = be_font_get_missing_characters(canvas.font);
    return be_canvas_finish(&canvas, &file->content, &file->error);
}

bool be_render_plot(const be_plot *plot, const boxeval_plot_options *options, be_string_buffer *file,
                    boxeval_error *error) {
    if (!be_check_plot_options(options, error))
        return false;
    plot_file rendered = {.content = *file};
    const bool ok = render_plot(plot, options, be_detect_isa(), &rendered);
    *file = rendered.content;
    if (!ok)
        *error = rendered.error;
    return ok;
}

static void warn_about_characters(boxeval_plot_settings *settings, const be_character_set *missing) {
    be_character_set *all = &settings->missing_characters;
    be_character_set_merge(all, missing);
    be_format(settings->warning_message, sizeof settings->warning_message,
              "the plots show %s, or use --plot-format svg", be_describe_missing_characters(all).text);
    settings->warning =
        (boxeval_note){be_note_infos[BE_CODE_MISSING_GLYPHS].name, all->count, settings->warning_message};
}

typedef struct plot_batch {
    const be_plot *plots;
    size_t count;
    const boxeval_plot_options *requested;
    boxeval_plot_options options; /* with defaults */
    be_isa isa;
    plot_file *files; /* images first, so that the faster CSV tasks balance the threads' loads */
} plot_batch;

static bool render_file_task(void *context, size_t task, unsigned) {
    const plot_batch *batch = context;
    const be_plot *plot = &batch->plots[task % batch->count];
    plot_file *file = &batch->files[task];
    if (task < batch->count)
        return render_plot(plot, batch->requested, batch->isa, file);
    plot->type->write_csv(&file->content, plot->spec);
    return !file->content.failed || be_fail_memory(&file->error);
}

static bool save_file(const plot_batch *batch, size_t task, const char *directory, const be_runtime *runtime,
                      boxeval_error *error) {
    const be_string_buffer *content = &batch->files[task].content;
    char name[256];
    be_format(name, sizeof name, "%s%s", batch->plots[task % batch->count].name,
              task < batch->count ? be_get_backend(batch->options.format)->extension : ".csv");
    char *path = be_path_join(directory, name);
    const bool ok = (path || be_fail_memory(error)) &&
                    (!runtime->on_plot_file || runtime->on_plot_file(runtime->plot_file_user, path, error)) &&
                    boxeval_write_file(path, be_string_get(content), content->length, error);
    free(path);
    return ok;
}

bool be_write_plots(const be_plot *plots, size_t count, const char *directory,
                    const boxeval_plot_options *options, const be_runtime *runtime, boxeval_error *error) {
    if (!be_check_plot_options(options, error))
        return false;
    plot_batch batch = {plots,        count,
                        options,      apply_defaults(options),
                        runtime->isa, be_alloc_zero(2 * count, sizeof *batch.files)};
    if (!batch.files)
        return be_fail_memory(error);
    /* PDF is fast, and the threads would contend for cairo's global font cache. */
    const unsigned threads = batch.options.format == BOXEVAL_PLOT_PDF ? 1 : runtime->threads;
    bool ok = be_parallel_for(threads, 2 * count, render_file_task, &batch);
    /* Only the calling thread can block SIGINT until a file is complete. */
    for (size_t task = 0; ok && task < 2 * count; task++)
        ok = save_file(&batch, task, directory, runtime, error);
    boxeval_plot_settings *settings = be_get_plot_settings(options);
    for (size_t i = 0; settings && i < count; i++)
        if (batch.files[i].missing_characters.count)
            warn_about_characters(settings, &batch.files[i].missing_characters);
    for (size_t task = 2 * count; task--;) {
        if (batch.files[task].error.status != BOXEVAL_OK)
            *error = batch.files[task].error;
        be_string_free(&batch.files[task].content);
    }
    free(batch.files);
    return ok;
}
