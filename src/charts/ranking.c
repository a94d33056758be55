#include "charts/ranking.h"

#include "base/error.h"
#include "charts/iou_type_label.h"
#include "draw/line_chart.h"
#include "draw/number_format.h"
#include "draw/point_chart.h"

constexpr size_t MAX_COLORED_CURVES = 7; /* the colors that solid lines have */
constexpr size_t TOP_CURVE_COUNT = 5;    /* with more runs, only these are colored */
constexpr size_t MAX_GRAY_CURVES = 100;

typedef struct metric_chart {
    be_point_chart chart;
    be_metric_key name;
    char subtitle[192];
} metric_chart;

/* The image names only the colored curves, but the CSV file names all. */
typedef struct curve_chart {
    be_line_chart image, csv;
    be_decimal legend_values[MAX_COLORED_CURVES];
    char subtitle[256], heading[48], others_label[64];
} curve_chart;

static void draw_curves(be_canvas *canvas, be_rect area, const void *spec) {
    be_line_chart_type.draw(canvas, area, &((const curve_chart *)spec)->image);
}

static void write_curves_csv(be_string_buffer *csv, const void *spec) {
    be_line_chart_type.write_csv(csv, &((const curve_chart *)spec)->csv);
}

static const be_chart_type curve_chart_type = {draw_curves, write_curves_csv};

/* NULL if memory runs out. */
static const char *format_title(const be_leaderboard *board, const char *name, const char *suffix,
                                be_arena *arena) {
    const be_iou_type *iou_type = board->metric.iou_type;
    const be_run *run = board->runs;
    const bool has_one_class =
        be_get_saved_option(&run->options, "classes")->count == 1 && run->classes.count == 1;
    char text[128];
    be_format(text, sizeof text, "%s%s", name, suffix);
    return be_format_plot_title(
        text, board->types.count > 1 || iou_type != &be_bbox_iou_type ? iou_type : NULL,
        has_one_class ? run->classes.items->name : NULL, board->metric.params.area_ranges, arena);
}

static bool build_metric_plot(be_plot *plot, const be_leaderboard *board, be_arena *arena) {
    static const be_point_emphasis emphases[BE_STANDING_COUNT] = {BE_POINT_HIGHLIGHTED, BE_POINT_STRONG,
                                                                  BE_POINT_WEAK, BE_POINT_HOLLOW};
    metric_chart *spec = be_arena_alloc_zero(arena, 1, sizeof *spec);
    be_named_point *points = be_arena_alloc(arena, board->run_count, sizeof *points);
    if (!spec || !points)
        return false;
    const bool is_tested = be_has_ties_tested(board);
    for (size_t i = 0; i < board->run_count; i++) {
        const be_run *run = &board->runs[i];
        points[i] = (be_named_point){run->label, run->value, emphases[be_get_standing(board, run)]};
    }
    const be_metric_info *info = &be_metric_infos[board->metric.id];
    spec->name = be_format_rank_metric(board);
    spec->chart = (be_point_chart){.y = {.label = board->metric.name, .integer_ticks = info->is_count},
                                   .points = points,
                                   .count = board->run_count,
                                   .decimals = info->is_count ? 0 : 4,
                                   .captions = {"best", "tied with best", "worse", "not tested"},
                                   .name_column = "run",
                                   .value_column = spec->name.text,
                                   .caption_column = "verdict"};
    const char *title = format_title(board, board->metric.name, " by run", arena);
    const size_t length =
        be_format(spec->subtitle, sizeof spec->subtitle, "%zu run%s; %s is better.", board->run_count,
                  be_pluralize(board->run_count), info->higher_is_better ? "higher" : "lower");
    if (is_tested)
        be_format(spec->subtitle + length, sizeof spec->subtitle - length,
                  " Ties are from %u paired resamples of the %s, at the 95%% level.",
                  board->resampling.resample_count, be_get_resampling_unit(&board->resampling));
    *plot = (be_plot){"rank_metric", title, spec->subtitle, &be_point_chart_type, &spec->chart};
    return title != NULL;
}

/* Colors the best curves, and selects the gray ones evenly from the rest. */
static size_t select_drawn_series(be_series *drawn, curve_chart *spec) {
    const size_t count = spec->csv.series_count,
                 colored_count = count <= MAX_COLORED_CURVES ? count : TOP_CURVE_COUNT,
                 other_count = count - colored_count, gray_count = BE_MIN(other_count, MAX_GRAY_CURVES);
    memcpy(drawn, spec->csv.series, colored_count * sizeof *drawn);
    if (gray_count < other_count)
        be_format(spec->others_label, sizeof spec->others_label, "%zu of %zu others", gray_count,
                  other_count);
    else
        be_format(spec->others_label, sizeof spec->others_label, "%zu others", other_count);
    for (size_t i = 0; i < gray_count; i++) {
        const be_series *series = &spec->csv.series[colored_count + i * other_count / gray_count];
        drawn[colored_count + i] = (be_series){i ? NULL : spec->others_label, .x = series->x, .y = series->y,
                                               .count = series->count, .weight = BE_WEIGHT_LIGHT};
    }
    if (gray_count)
        drawn->weight = BE_WEIGHT_BOLD;
    return colored_count + gray_count;
}

/* Leaves `plot` without a name if no run has a curve. */
static bool build_curve_plot(be_plot *plot, const be_leaderboard *board, be_arena *arena) {
    curve_chart *spec = be_arena_alloc_zero(arena, 1, sizeof *spec);
    be_series *series = be_arena_alloc(arena, 2 * board->run_count, sizeof *series);
    if (!spec || !series)
        return false;
    size_t count = 0;
    double iou = NAN;
    for (size_t i = 0; i < board->run_count; i++) {
        const be_run *run = board->ranked_runs[i];
        if (!run->curve.point_count)
            continue;
        iou = run->curve.iou;
        series[count] = (be_series){run->label, .x = run->curve.recall, .y = run->curve.precision,
                                    .count = run->curve.point_count, .has_user_name = true};
        if (count < MAX_COLORED_CURVES) {
            spec->legend_values[count] = be_format_fixed(run->curve.ap, 3);
            series[count].value_label = spec->legend_values[count].text;
        }
        count++;
    }
    spec->image = spec->csv = (be_line_chart){.x = {.label = "Recall", .high = 1},
                                              .y = {.label = "Precision", .high = 1},
                                              .series = series,
                                              .series_count = count,
                                              .value_heading = spec->heading,
                                              .x_column = "recall",
                                              .y_column = "precision"};
    spec->image.series = series + count;
    spec->image.series_count = select_drawn_series(series + count, spec);
    const char *similarity = board->metric.similarity;
    const size_t class_count = board->runs->classes.count;
    const char *title = format_title(board, "Precision–recall curves", "", arena);
    be_format(spec->heading, sizeof spec->heading, "AP at %s %g", similarity, iou);
    const size_t length = be_format(spec->subtitle, sizeof spec->subtitle,
                                    "Mean of %zu class%s at %s %g. The legend is ordered by %s.", class_count,
                                    class_count == 1 ? "" : "es", similarity, iou, board->metric.name);
    if (count < board->run_count)
        be_format(spec->subtitle + length, sizeof spec->subtitle - length,
                  " Saved reports have no curve (%zu of %zu runs).%s", board->run_count - count,
                  board->run_count, board->ranked_runs[0]->is_report ? " The best run is one of them." : "");
    *plot = (be_plot){count ? "rank_PR_curve" : NULL, title, spec->subtitle, &curve_chart_type, spec};
    return title != NULL;
}

size_t be_build_ranking_plots(be_plot plots[BE_MAX_RANKING_PLOTS], const be_leaderboard *board,
                              be_arena *arena, boxeval_error *error) {
    if (build_metric_plot(&plots[0], board, arena) && build_curve_plot(&plots[1], board, arena))
        return plots[1].name ? 2 : 1;
    (void)be_fail_memory(error);
    return 0;
}
