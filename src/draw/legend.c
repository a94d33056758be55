#include "draw/legend.h"

#include <math.h>

#include "draw/backend.h"
#include "draw/label.h"
#include "draw/occupancy.h"
#include "draw/settings.h"
#include "draw/theme.h"

#define MAX_WIDTH 0.38       /* of the area */
#define MAX_INSIDE_WIDTH 0.6 /* of the frame */
#define MAX_ABOVE_HEIGHT 0.4 /* of the area */
#define MAX_COLUMNS 6
#define MAX_LINES 3
/* In ems of the legend font: */
#define LINE_HEIGHT 1.15 /* of a name's continuation lines */
#define COLUMN_GAP 1.1
#define MIN_NAME_WIDTH 8.0
#define PADDING 0.45 /* between an inside legend's border and both its rows and the frame */

/* In ems of the legend font. */
typedef struct legend_spacing {
    double swatch_width, name_indent, value_gap, row_height, group_gap;
} legend_spacing;

static const legend_spacing *get_spacing(const be_canvas *canvas) {
    static const legend_spacing outside = {2, 2.6, 1, 1.5, 0.6}, inside = {1.5, 1.9, 0.6, 1.2, 0};
    return canvas->style->is_legend_inside ? &inside : &outside;
}

typedef struct legend_layout {
    be_canvas *canvas;
    const be_legend_row *rows;
    size_t count;
    double size;
    double ems; /* the total width */
    size_t max_lines;
} legend_layout;

/* The width of a row without its name, in ems. */
static double measure_fixed_width(be_canvas *canvas, const be_legend_row *row) {
    return (row->swatch ? get_spacing(canvas)->name_indent : 0) +
           (row->value_label
                ? get_spacing(canvas)->value_gap + be_label_measure_width(canvas, row->value_label)
                : 0);
}

static size_t wrap_name(const legend_layout *layout, const be_legend_row *row, const char **lines) {
    return be_label_wrap(layout->canvas, row->name, layout->ems - measure_fixed_width(layout->canvas, row),
                         lines, layout->max_lines);
}

static double get_gap_above(const legend_layout *layout, const be_legend_row *row) {
    return row->starts_group && row != layout->rows ? get_spacing(layout->canvas)->group_gap : 0;
}

static double measure_height(const legend_layout *layout) {
    const char *lines[MAX_LINES];
    double height = 0;
    for (const be_legend_row *row = layout->rows; row < layout->rows + layout->count; row++)
        height += get_gap_above(layout, row) + get_spacing(layout->canvas)->row_height +
                  LINE_HEIGHT * (double)(wrap_name(layout, row, lines) - 1);
    return height;
}

/* Long names first get a slightly smaller font, then are wrapped while the height allows, then elided. */
static void fit_legend(legend_layout *layout, double max_width, double max_height) {
    const double default_size = BE_SMALL_FONT_SCALE * layout->canvas->em;
    double preferred_ems = 0, min_ems = 0;
    for (const be_legend_row *row = layout->rows; row < layout->rows + layout->count; row++) {
        const double fixed_ems = measure_fixed_width(layout->canvas, row),
                     name = be_label_measure_width(layout->canvas, row->name);
        preferred_ems = fmax(preferred_ems, fixed_ems + name);
        min_ems = fmax(min_ems, fixed_ems + fmin(name, MIN_NAME_WIDTH));
    }
    layout->size =
        fmin(fmin(default_size, fmax(max_width / preferred_ems, 0.85 * default_size)), max_width / min_ems);
    for (layout->max_lines = MAX_LINES;; layout->max_lines--) {
        layout->ems = fmin(preferred_ems, max_width / layout->size);
        const double max_size = max_height / measure_height(layout);
        if (max_size >= 0.9 * layout->size || layout->max_lines == 1) {
            layout->size = fmin(layout->size, max_size);
            break;
        }
    }
    layout->ems = fmin(preferred_ems, max_width / layout->size);
}

static void draw_swatch(const legend_layout *layout, const be_legend_row *row, be_point position) {
    const double size = layout->size, width = get_spacing(layout->canvas)->swatch_width * size;
    if (row->swatch == BE_SWATCH_LINE)
        be_canvas_draw_line(layout->canvas, (be_point){position.x + row->pen.width / 2, position.y},
                            (be_point){position.x + width - row->pen.width / 2, position.y}, &row->pen);
    else if (row->swatch == BE_SWATCH_MARKER)
        be_draw_marker(layout->canvas, (be_point){position.x + width / 2, position.y},
                       fmin(row->pen.width / 2, size / 2), row->pen.color);
    else if (row->swatch == BE_SWATCH_DOT)
        be_canvas_draw_circle(layout->canvas, (be_point){position.x + width / 2, position.y},
                              fmin(row->pen.width / 2, size / 2), row->pen.color);
    else if (row->swatch == BE_SWATCH_PATCH)
        be_canvas_fill_rect(
            layout->canvas,
            (be_rect){position.x, position.y - 0.4 * size, position.x + width, position.y + 0.4 * size},
            row->pen.color);
}

/* Returns the row's height. */
static double draw_row(const legend_layout *layout, const be_legend_row *row, be_point corner) {
    const double size = layout->size;
    const be_point position = {corner.x, corner.y + size / 2};
    const be_color color = row->swatch ? BE_TEXT_COLOR : BE_SECONDARY_COLOR;
    const be_font_style name_style = {.color = color,
                                      .size = size,
                                      .max_width =
                                          (layout->ems - measure_fixed_width(layout->canvas, row)) * size};
    const char *lines[MAX_LINES];
    const size_t count = wrap_name(layout, row, lines);
    draw_swatch(layout, row, position);
    for (size_t i = 0; i < count; i++)
        be_canvas_draw_text(
            layout->canvas,
            (be_point){position.x + (row->swatch ? get_spacing(layout->canvas)->name_indent * size : 0),
                       position.y + (double)i * LINE_HEIGHT * size},
            lines[i], &name_style);
    be_canvas_draw_text(layout->canvas, (be_point){position.x + layout->ems * size, position.y},
                        row->value_label,
                        &(be_font_style){.color = color, .size = size, .align = BE_ALIGN_END});
    return (get_spacing(layout->canvas)->row_height + LINE_HEIGHT * (double)(count - 1)) * size;
}

static void draw_rows(const legend_layout *layout, be_point corner) {
    for (const be_legend_row *row = layout->rows; row < layout->rows + layout->count; row++) {
        corner.y += get_gap_above(layout, row) * layout->size;
        corner.y += draw_row(layout, row, corner);
    }
}

/* Rows in columns. A first row without a name is the heading of all values, and spans the columns. */
typedef struct legend_grid {
    legend_layout heading, columns[MAX_COLUMNS];
    size_t column_count;
    double size, width_ems, height_ems;
} legend_grid;

static legend_layout lay_out_column(be_canvas *canvas, const be_legend_row *rows, size_t count) {
    legend_layout layout = {canvas, rows, count, .max_lines = 1};
    for (const be_legend_row *row = rows; row < rows + count; row++)
        layout.ems =
            fmax(layout.ems, measure_fixed_width(canvas, row) + be_label_measure_width(canvas, row->name));
    return layout;
}

/* Names are wrapped or elided only in a single column. Otherwise the font shrinks until the grid fits. */
static legend_grid lay_out_grid(be_canvas *canvas, const be_legend_row *rows, size_t count,
                                size_t column_count, be_rect area) {
    const double max_width = fmax(be_rect_width(area), 1), max_height = fmax(be_rect_height(area), 1);
    size_t start = column_count > 1 && !rows->name && !rows->swatch;
    legend_grid grid = {lay_out_column(canvas, rows, start), .width_ems = -COLUMN_GAP};
    for (size_t remaining_columns = column_count; remaining_columns && start < count; remaining_columns--) {
        size_t end = start + (count - start + remaining_columns - 1) / remaining_columns;
        end += end < count && !rows[end - 1].swatch; /* a heading stays with its first row */
        legend_layout *column = &grid.columns[grid.column_count++];
        *column = lay_out_column(canvas, rows + start, end - start);
        if (column_count == 1)
            fit_legend(column, max_width, max_height);
        grid.width_ems += COLUMN_GAP + column->ems;
        grid.height_ems = fmax(grid.height_ems, measure_height(column));
        start = end;
    }
    grid.width_ems = grid.heading.ems = fmax(grid.width_ems, grid.heading.ems);
    /* The last row has no gap below it. */
    grid.height_ems += measure_height(&grid.heading) - (get_spacing(canvas)->row_height - 1);
    grid.size = column_count == 1 ? grid.columns->size
                                  : fmin(BE_SMALL_FONT_SCALE * canvas->em,
                                         fmin(max_width / grid.width_ems, max_height / grid.height_ems));
    return grid;
}

static void draw_grid(legend_grid grid, be_point corner) {
    grid.heading.size = grid.size;
    draw_rows(&grid.heading, corner);
    corner.y += measure_height(&grid.heading) * grid.size;
    for (legend_layout *column = grid.columns; column < grid.columns + grid.column_count; column++) {
        column->size = grid.size;
        draw_rows(column, corner);
        corner.x += (column->ems + COLUMN_GAP) * grid.size;
    }
}

/* Uses the fewest rows that leave the font near its largest size. Returns the height. */
static double draw_legend_above(be_canvas *canvas, be_rect area, const be_legend_row *rows, size_t count) {
    area.bottom = area.top + MAX_ABOVE_HEIGHT * be_rect_height(area);
    legend_grid best = lay_out_grid(canvas, rows, count, 1, area);
    double max_size = best.size;
    for (size_t column_count = 2; column_count <= MAX_COLUMNS; column_count++) {
        const legend_grid grid = lay_out_grid(canvas, rows, count, column_count, area);
        max_size = fmax(max_size, grid.size);
        if (grid.size >= 0.8 * max_size && grid.height_ems < best.height_ems)
            best = grid;
    }
    draw_grid(best, (be_point){area.right - best.width_ems * best.size, area.top});
    return best.height_ems * best.size;
}

be_rect be_draw_outside_legend(be_canvas *canvas, be_rect area, be_legend_row *rows, size_t count) {
    for (be_legend_row *row = rows; row < rows + count; row++) {
        row->name = row->has_user_name ? row->name : be_canvas_translate(canvas, row->name);
        row->value_label = be_canvas_translate(canvas, row->value_label);
    }
    if (count && !canvas->style->is_legend_inside) {
        legend_layout layout = {.canvas = canvas, .rows = rows, .count = count};
        fit_legend(&layout, MAX_WIDTH * be_rect_width(area), be_rect_height(area));
        const be_point corner = {area.right - layout.ems * layout.size, area.top};
        draw_rows(&layout, corner);
        area.right = corner.x - 0.6 * canvas->em;
    }
    area.right -= canvas->em; /* for the last tick's label */
    if (count && canvas->is_legend_above)
        area.top += draw_legend_above(canvas, area, rows, count) + 0.8 * canvas->em;
    return area;
}

void be_start_legend_placement(be_canvas *canvas) {
    if (canvas->style->is_legend_inside && !canvas->is_legend_above)
        canvas->occupancy = be_arena_alloc_zero(&canvas->arena, 1, sizeof *canvas->occupancy);
    if (canvas->occupancy)
        canvas->occupancy->bounds = (be_rect){0, 0, canvas->width, canvas->height};
}

static be_rect inset_rect(be_rect rect, double distance) {
    return (be_rect){rect.left + distance, rect.top + distance, rect.right - distance,
                     rect.bottom - distance};
}

void be_draw_inside_legend(be_canvas *canvas, be_rect frame, const be_legend_row *rows, size_t count) {
    const be_occupancy *occupancy = canvas->occupancy;
    canvas->occupancy = NULL;
    if (!occupancy || !count)
        return;
    const double default_size = BE_SMALL_FONT_SCALE * canvas->em, padding = PADDING * default_size;
    const be_rect area = inset_rect(frame, padding);
    static const double scales[] = {1, 0.9, 0.8};
    for (size_t i = 0; i < BE_COUNT(scales); i++)
        for (size_t column_count = 1; column_count <= MAX_COLUMNS; column_count++) {
            be_rect limits = inset_rect(area, padding);
            if (column_count == 1)
                limits.right = limits.left + MAX_INSIDE_WIDTH * be_rect_width(frame);
            legend_grid grid = lay_out_grid(canvas, rows, count, column_count, limits);
            if (grid.size < scales[i] * default_size)
                continue;
            grid.size = scales[i] * default_size;
            const be_placement placement =
                be_find_emptiest_rect(occupancy, area, grid.width_ems * grid.size + 2 * padding,
                                      grid.height_ems * grid.size + 2 * padding);
            if (placement.hidden_area > 0)
                continue;
            const be_rect box = placement.rect;
            be_canvas_fill_rect(canvas, inset_rect(box, -fmax(BE_HAIRLINE_WIDTH * canvas->point, 1)),
                                BE_LIGHT_GRAY);
            be_canvas_fill_rect(canvas, box, BE_WHITE);
            draw_grid(grid, (be_point){box.left + padding, box.top + padding});
            return;
        }
    canvas->is_legend_above = true;
}

static void skip_rect(be_canvas *, be_rect, be_color) {
}
static void skip_polyline(be_canvas *, const be_point *, size_t, const be_pen *) {
}
static void skip_text(be_canvas *, be_point, const char *, const be_font_style *) {
}

void be_draw_chart(be_canvas *canvas, be_rect area, be_chart_drawer *draw, const void *spec) {
    static const be_backend null_backend = {.rect = skip_rect, .polyline = skip_polyline, .text = skip_text};
    const be_backend *backend = canvas->backend;
    if (canvas->style->is_legend_inside) {
        canvas->backend = &null_backend;
        draw(canvas, area, spec);
        canvas->backend = backend;
    }
    draw(canvas, area, spec);
}
