#include "draw/heat_map.h"

#include <math.h>

#include "base/escape.h"
#include "base/sort.h"
#include "draw/axes.h"
#include "draw/label.h"
#include "draw/number_format.h"
#include "draw/theme.h"
#include "model/quad.h"

#define MAX_SHOWN 200
#define MAX_SHOWN_IF_TRUNCATED 31 /* a lower limit, for legibility, once any class is omitted */
#define MAX_CELL_WIDTH 1.6        /* times its height: numbers are wider than they are high */
#define COLOR_BAR_STEPS 128       /* in the color bar */
/* In the canvas's ems: */
#define MIN_NAME_SIZE 0.52
#define MIN_VALUE_SIZE 0.36
#define TITLE_SPACE 1.7
#define COLOR_BAR_SPACE 6.5
#define BACKGROUND_GAP 0.25
/* In ems of the names: */
#define MIN_CELL_HEIGHT 1.15
#define NAME_GAP 0.5

typedef struct heat_map_layout {
    be_canvas *canvas;
    const be_heat_map *map;
    be_sort_item *ranking; /* of the cells, most confused first */
    uint32_t *positions;   /* for each class; BE_NONE unless shown */
    uint32_t shown[MAX_SHOWN];
    size_t count;
    double *values; /* [predicted position * count + true position] */
    double max_value;
    be_point corner;
    be_point cell; /* its width and height */
    double name_size, name_width;
    double angle, name_height; /* of the columns' names */
} heat_map_layout;

static double *compute_column_totals(be_arena *arena, const be_heat_map *map) {
    double *totals = be_arena_alloc_zero(arena, map->size, sizeof *totals);
    for (size_t i = 0; totals && i < map->cell_count; i++)
        totals[map->cells[i].true_class] += (double)map->cells[i].count;
    return totals;
}

static double get_cell_value(const be_heat_map *map, const double *totals, const be_heat_cell *cell) {
    return (double)cell->count / (map->normalized && cell->count ? totals[cell->true_class] : 1);
}

/* Confusions between two classes come first, then those with the background, then the diagonal; each by
 * count. */
static void rank_cells(const heat_map_layout *layout) {
    const be_heat_map *map = layout->map;
    for (uint32_t i = 0; i < map->cell_count; i++) {
        const be_heat_cell *cell = &map->cells[i];
        const bool background =
            map->background && BE_MAX(cell->true_class, cell->predicted_class) == map->size - 1;
        const uint64_t priority = cell->true_class == cell->predicted_class || !cell->count ? 2 : background;
        layout->ranking[i] =
            (be_sort_item){.key = priority << 60 | (be_mask_low_bits(60) - cell->count), .index = i};
    }
    be_sort(layout->ranking, layout->ranking + map->cell_count, map->cell_count);
}

static void choose_classes(heat_map_layout *layout, size_t max_classes) {
    const be_heat_map *map = layout->map;
    uint32_t *const positions = layout->positions;
    const bool shows_all = map->size <= max_classes;
    size_t selected_count = map->background;
    for (size_t i = 0; i < map->size; i++)
        positions[i] = shows_all || (map->background && i == map->size - 1) ? 0 : BE_NONE;
    for (size_t i = 0; !shows_all && i < map->cell_count && selected_count < max_classes; i++) {
        const be_heat_cell *cell = &map->cells[layout->ranking[i].index];
        const size_t added_count =
            (size_t)(positions[cell->true_class] == BE_NONE) +
            (positions[cell->predicted_class] == BE_NONE && cell->predicted_class != cell->true_class);
        if (selected_count + added_count <= max_classes) {
            positions[cell->true_class] = positions[cell->predicted_class] = 0;
            selected_count += added_count;
        }
    }
    layout->count = 0;
    for (uint32_t i = 0; i < map->size; i++) {
        if (positions[i] != BE_NONE) {
            positions[i] = (uint32_t)layout->count;
            layout->shown[layout->count++] = i;
        }
    }
}

static bool gather_values(heat_map_layout *layout) {
    const be_heat_map *map = layout->map;
    const double *totals = compute_column_totals(&layout->canvas->arena, map);
    layout->values =
        be_arena_alloc_zero(&layout->canvas->arena, layout->count * layout->count, sizeof *layout->values);
    layout->max_value = 1;
    for (size_t i = 0; totals && layout->values && i < map->cell_count; i++) {
        const uint32_t row = layout->positions[map->cells[i].predicted_class],
                       column = layout->positions[map->cells[i].true_class];
        if (row != BE_NONE && column != BE_NONE) {
            const double value = get_cell_value(map, totals, &map->cells[i]);
            layout->values[row * layout->count + column] = value;
            layout->max_value = fmax(layout->max_value, value);
        }
    }
    return totals && layout->values;
}

static const char *get_shown_name(const heat_map_layout *layout, size_t index) {
    const char *name = layout->map->names[layout->shown[index]];
    return layout->map->background && index + 1 == layout->count ? be_canvas_translate(layout->canvas, name)
                                                                 : name;
}

/* Sizes the cells for one font size. Column names are horizontal if they fit, else at 45 or 90 degrees. */
static void fit_cells(heat_map_layout *layout, be_rect area, double name_ems, double size) {
    const double count = (double)BE_MAX(layout->count, 1), em = layout->canvas->em;
    layout->name_size = size;
    layout->name_width = fmin(name_ems * size, 0.27 * fmin(be_rect_width(area), be_rect_height(area)));
    const double width =
        be_rect_width(area) - (TITLE_SPACE + COLOR_BAR_SPACE) * em - layout->name_width - NAME_GAP * size;
    const double height = be_rect_height(area) - (TITLE_SPACE + BACKGROUND_GAP) * em - NAME_GAP * size;
    const struct {
        double angle, height, min_cell_size;
    } choices[] = {{0, size, layout->name_width + size},
                   {45, M_SQRT1_2 * (layout->name_width + size), M_SQRT2 * MIN_CELL_HEIGHT * size},
                   {90, layout->name_width, 0}};
    for (size_t i = 0; i < BE_COUNT(choices); i++) {
        layout->angle = choices[i].angle;
        layout->name_height = choices[i].height;
        layout->cell.y = fmax(fmin(width, height - layout->name_height) / count, 0.1);
        layout->cell.x =
            fmax(fmin(width / count, fmin(MAX_CELL_WIDTH * layout->cell.y, 5 * em)), layout->cell.y);
        if (layout->cell.x >= choices[i].min_cell_size)
            break;
    }
    layout->corner = (be_point){area.left + (width - count * layout->cell.x) / 2 + TITLE_SPACE * em +
                                    layout->name_width + NAME_GAP * size,
                                area.top + (height - layout->name_height - count * layout->cell.y) / 2};
}

/* Selects the largest font size at which the names fit. False if even the minimum is too large. */
static bool fit_names(heat_map_layout *layout, be_rect area) {
    double name_ems = 1;
    for (size_t i = 0; i < layout->count; i++)
        name_ems = fmax(name_ems, be_label_measure_width(layout->canvas, get_shown_name(layout, i)));
    for (int step = 0; step <= 20; step++) {
        const double ems = be_lerp(BE_SMALL_FONT_SCALE, MIN_NAME_SIZE, step / 20.0),
                     size = ems * layout->canvas->em;
        fit_cells(layout, area, name_ems, size);
        if (layout->cell.y >= MIN_CELL_HEIGHT * size && (layout->name_width >= name_ems * size || ems < 0.65))
            return true;
    }
    return false;
}

static void fit_classes(heat_map_layout *layout, be_rect area) {
    const size_t min_classes = 2 + (size_t)layout->map->background;
    const double min_cell_size = MIN_CELL_HEIGHT * MIN_NAME_SIZE * layout->canvas->em;
    size_t max_classes =
        (size_t)fmin(fmax(be_rect_height(area) / min_cell_size, (double)min_classes), MAX_SHOWN);
    for (;;) {
        choose_classes(layout, layout->map->size > max_classes ? BE_MIN(max_classes, MAX_SHOWN_IF_TRUNCATED)
                                                               : max_classes);
        if (fit_names(layout, area) || layout->count <= min_classes)
            return;
        max_classes = BE_MAX((size_t)((double)layout->count * layout->cell.y / min_cell_size), min_classes);
        max_classes = BE_MIN(max_classes, layout->count - 1);
    }
}

/* The top left corner of a cell. One past the last row or column gives the far edge. */
static be_point get_cell_corner(const heat_map_layout *layout, size_t column, size_t row) {
    const double gap = layout->map->background ? BACKGROUND_GAP * layout->canvas->em : 0;
    return (be_point){layout->corner.x + (double)column * layout->cell.x +
                          (column + 1 >= layout->count ? gap : 0),
                      layout->corner.y + (double)row * layout->cell.y + (row + 1 >= layout->count ? gap : 0)};
}

/* The square root keeps small counts visible beside large ones. */
static double get_color_fraction(const heat_map_layout *layout, double value) {
    return sqrt(value / layout->max_value);
}

static be_decimal format_cell_value(const heat_map_layout *layout, double value) {
    be_decimal text = be_format_fixed(value, layout->map->normalized ? 2 : 0);
    if (layout->map->normalized && value < 0.005)
        be_format(text.text, sizeof text.text, "<.01");
    else if (layout->map->normalized && layout->cell.x < 2 * layout->canvas->em)
        be_format(text.text, sizeof text.text, "%s",
                  value < 0.995 ? be_format_fixed(value, 2).text + 1 : "1");
    return text;
}

static void draw_value(const heat_map_layout *layout, be_point center, double value) {
    be_canvas *canvas = layout->canvas;
    const be_decimal text = format_cell_value(layout, value);
    const double size = fmin(fmin(canvas->em, 0.62 * layout->cell.y),
                             0.84 * layout->cell.x / be_label_measure_width(canvas, text.text));
    const be_color color = get_color_fraction(layout, value) > 0.62 ? BE_WHITE : BE_TEXT_COLOR;
    if (size >= MIN_VALUE_SIZE * canvas->em)
        be_canvas_draw_text(canvas, center, text.text,
                            &(be_font_style){.color = color, .size = size, .align = BE_ALIGN_MIDDLE});
}

static void draw_cells(const heat_map_layout *layout) {
    const double cell_gap =
        layout->cell.y >= 8 ? round(fmin(layout->cell.y / 16, 0.6 * layout->canvas->point)) : 0;
    for (size_t row = 0; row < layout->count; row++) {
        for (size_t column = 0; column < layout->count; column++) {
            const double value = layout->values[row * layout->count + column];
            const be_point from = get_cell_corner(layout, column, row);
            const be_point to = {from.x + layout->cell.x - cell_gap, from.y + layout->cell.y - cell_gap};
            if (value == 0 && layout->map->background && row + 1 == layout->count && column == row)
                continue; /* true negatives are not counted in detection */
            be_canvas_fill_rect(layout->canvas, (be_rect){from.x, from.y, to.x, to.y},
                                value > 0
                                    ? be_get_heat_color(layout->canvas, get_color_fraction(layout, value))
                                    : BE_EMPTY_CELL_COLOR);
            if (value > 0)
                draw_value(layout, be_interpolate_point(from, to, 0.5), value);
        }
    }
}

static void draw_names(const heat_map_layout *layout, be_rect grid) {
    const double gap = NAME_GAP * layout->name_size;
    const double column_name_y =
        grid.bottom + gap +
        layout->name_size / 2 * be_compute_direction(layout->angle, BE_ANGLE_DEGREES).cosine;
    for (size_t index = 0; index < layout->count; index++) {
        const char *name = get_shown_name(layout, index);
        const be_point corner = get_cell_corner(layout, index, index);
        be_font_style style = {BE_TEXT_COLOR, layout->name_size, BE_ALIGN_END, 0, layout->name_width};
        be_canvas_draw_text(layout->canvas, (be_point){grid.left - gap, corner.y + layout->cell.y / 2}, name,
                            &style);
        style.angle = layout->angle;
        style.align = layout->angle > 0 ? BE_ALIGN_END : BE_ALIGN_MIDDLE;
        be_canvas_draw_text(layout->canvas, (be_point){corner.x + layout->cell.x / 2, column_name_y}, name,
                            &style);
    }
}

static void draw_titles(const heat_map_layout *layout, be_rect grid) {
    be_canvas *canvas = layout->canvas;
    char title[96] = "True";
    const size_t background = layout->map->background;
    if (layout->count < layout->map->size)
        be_format(title, sizeof title, "True (the %zu most confused of %zu classes)",
                  layout->count - background, layout->map->size - background);
    const double em = canvas->em, title_offset = NAME_GAP * layout->name_size + (TITLE_SPACE - 0.5) * em;
    const be_point middle = {(grid.left + grid.right) / 2, (grid.top + grid.bottom) / 2};
    be_draw_axis_label(canvas, (be_point){middle.x, grid.bottom + layout->name_height + title_offset}, title,
                       0, 2 * fmin(middle.x, canvas->width - middle.x) - em);
    be_draw_axis_label(canvas, (be_point){grid.left - layout->name_width - title_offset, middle.y},
                       "Predicted", 90, be_rect_height(grid) + 2 * em);
}

static void draw_color_bar(const heat_map_layout *layout, be_rect grid) {
    be_canvas *canvas = layout->canvas;
    const double em = canvas->em, height = be_rect_height(grid);
    const be_rect bar = {grid.right + em, grid.top, grid.right + 1.9 * em, grid.bottom};
    const be_axis axis = {.high = layout->max_value, .integer_ticks = !layout->map->normalized};
    /* The steps overlap, since a PDF viewer shows seams between adjacent rectangles. */
    for (int i = 0; i < COLOR_BAR_STEPS; i++)
        be_canvas_fill_rect(
            canvas,
            (be_rect){bar.left, be_lerp(bar.bottom, bar.top, fmin((i + 4.0) / COLOR_BAR_STEPS, 1)), bar.right,
                      be_lerp(bar.bottom, bar.top, (double)i / COLOR_BAR_STEPS)},
            be_get_heat_color(canvas, get_color_fraction(layout, axis.high * (i + 0.5) / COLOR_BAR_STEPS)));
    be_ticks ticks;
    be_axis_compute_ticks(&axis, height / em / 3, &ticks);
    const double ems = be_ticks_measure_width(canvas, &ticks),
                 size = fmin(BE_SMALL_FONT_SCALE * em, 2.6 * em / ems);
    for (size_t i = 0; i < ticks.count; i++) {
        const double y = be_lerp(bar.bottom, bar.top, be_axis_normalize(&axis, ticks.values[i]));
        be_canvas_draw_aligned_line(canvas, (be_point){bar.right, y}, (be_point){bar.right + 0.25 * em, y},
                                    BE_HAIRLINE_WIDTH * canvas->point, BE_SECONDARY_COLOR);
        be_canvas_draw_text(canvas, (be_point){bar.right + 0.5 * em, y}, ticks.labels[i].text,
                            &(be_font_style){.color = BE_SECONDARY_COLOR, .size = size});
    }
    be_draw_axis_label(canvas, (be_point){bar.right + ems * size + 1.5 * em, bar.top + height / 2},
                       layout->map->normalized ? "Fraction of the true class" : "Count", 90, height + 2 * em);
}

static void draw_heat_map(be_canvas *canvas, be_rect area, const void *spec) {
    const be_heat_map *map = spec;
    heat_map_layout layout = {
        .canvas = canvas,
        .map = map,
        .ranking = be_arena_alloc(&canvas->arena, 2 * map->cell_count, sizeof *layout.ranking),
        .positions = be_arena_alloc(&canvas->arena, map->size, sizeof *layout.positions)};
    if (!layout.ranking || !layout.positions)
        return;
    rank_cells(&layout);
    fit_classes(&layout, area);
    if (!gather_values(&layout))
        return;
    draw_cells(&layout);
    const be_point end = get_cell_corner(&layout, layout.count, layout.count);
    const be_rect grid = {layout.corner.x, layout.corner.y, end.x, end.y};
    draw_names(&layout, grid);
    draw_titles(&layout, grid);
    draw_color_bar(&layout, grid);
}

static void write_csv(be_string_buffer *csv, const void *spec) {
    const be_heat_map *map = spec;
    be_arena arena = {};
    const double *totals = compute_column_totals(&arena, map);
    be_string_appendf(csv, "true,predicted,%s\n", map->normalized ? "share" : "count");
    for (size_t i = 0; totals && i < map->cell_count; i++) {
        be_string_append_csv(csv, map->names[map->cells[i].true_class]);
        be_string_append(csv, ",");
        be_string_append_csv(csv, map->names[map->cells[i].predicted_class]);
        be_string_append_csv_number(csv, ',', get_cell_value(map, totals, &map->cells[i]));
        be_string_append(csv, "\n");
    }
    csv->failed |= arena.failed;
    be_arena_free(&arena);
}

const be_chart_type be_heat_map_type = {draw_heat_map, write_csv};
