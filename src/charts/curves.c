#include "charts/curves.h"

#include <math.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/sort.h"
#include "charts/confidence.h"
#include "charts/iou_type_label.h"
#include "draw/line_chart.h"
#include "draw/number_format.h"

#define MAX_NAMED_CURVES 20
#define EXTREME_COUNT 3     /* classes named at each end of the ranking, above MAX_NAMED_CURVES */
#define MAX_GRAY_CURVES 300 /* more would only clutter the plot */
#define MAX_SERIES (1 + 2 * EXTREME_COUNT + MAX_GRAY_CURVES)
#define MAX_CSV_COLUMNS 5000 /* above this, a column for every class would take gigabytes */
#define MEAN_NAME "all classes"

typedef struct curve_plot {
    const boxeval_curves *curves;
    const size_t *row_offsets;
    const be_sort_item *ranking; /* the classes by descending AP */
    const char *y_label;
    const double *rows;
    double operating_y;
    bool is_pr_curve; /* x is recall; otherwise confidence */
    const char *similarity;
} curve_plot;

/* The series of one plot, with the text that they point to. */
typedef struct series_list {
    const curve_plot *plot;
    size_t operating_index; /* of the operating confidence on the axis; SIZE_MAX if it lies between points */
    be_series series[MAX_SERIES];
    be_decimal legend_values[MAX_SERIES];
    size_t count;
    char others_label[64];
} series_list;

static const double *get_x_values(const curve_plot *plot) {
    return plot->is_pr_curve ? plot->curves->recall_axis : plot->curves->confidence;
}

static size_t find_operating_index(const boxeval_curves *curves) {
    for (size_t i = 0; i < curves->points; i++)
        if (fabs(curves->confidence[i] - curves->operating.confidence) < 1e-12)
            return i;
    return SIZE_MAX;
}

static be_decimal format_operating_confidence(const boxeval_curves *curves) {
    const double confidence = curves->operating.confidence;
    return find_operating_index(curves) == SIZE_MAX ? be_format_caption_confidence(confidence)
                                                    : be_format_fixed(confidence, 3);
}

static be_series *add_series(series_list *list, size_t row, be_line_weight weight) {
    const curve_plot *plot = list->plot;
    const boxeval_curves *curves = plot->curves;
    const bool is_mean = row == curves->class_count;
    be_series *series = &list->series[list->count];
    be_decimal *legend_value = &list->legend_values[list->count++];
    *series = (be_series){.x = get_x_values(plot),
                          .y = plot->rows + plot->row_offsets[row],
                          .count = curves->points,
                          .weight = weight};
    if (weight == BE_WEIGHT_LIGHT)
        return series;
    series->name = !is_mean ? curves->names[row] : curves->class_count == 1 ? curves->names[0] : MEAN_NAME;
    series->has_user_name = !is_mean || curves->class_count == 1;
    if (plot->is_pr_curve || is_mean || list->operating_index != SIZE_MAX) {
        *legend_value = be_format_fixed(plot->is_pr_curve ? curves->ap[row]
                                        : is_mean         ? plot->operating_y
                                                          : series->y[list->operating_index],
                                        3);
        series->value_label = legend_value->text;
    }
    return series;
}

/* Returns the class of gray curve `index`, sampled evenly from the ranks between the extremes. */
static size_t get_gray_row(const curve_plot *plot, size_t index) {
    const size_t other_count = plot->curves->class_count - 2 * EXTREME_COUNT;
    return plot->ranking[EXTREME_COUNT + index * other_count / BE_MIN(other_count, MAX_GRAY_CURVES)].index;
}

/* Returns the class of named curve `index`: the best classes, then the worst. */
static size_t get_extreme_row(const curve_plot *plot, size_t index) {
    return plot
        ->ranking[index < EXTREME_COUNT ? index : plot->curves->class_count - 2 * EXTREME_COUNT + index]
        .index;
}

/* The best classes get cool colors and the worst warm ones. */
static void add_extremes_and_gray_curves(series_list *list) {
    const size_t other_count = list->plot->curves->class_count - 2 * EXTREME_COUNT,
                 gray_count = BE_MIN(other_count, MAX_GRAY_CURVES);
    for (size_t is_worst = 0; is_worst < 2; is_worst++) {
        for (size_t i = 0; i < EXTREME_COUNT; i++) {
            be_series *series =
                add_series(list, get_extreme_row(list->plot, is_worst * EXTREME_COUNT + i), BE_WEIGHT_NORMAL);
            series->style = 1 + 2 * i + is_worst;
            series->heading = i ? NULL : is_worst ? "Lowest AP" : "Highest AP";
        }
    }
    if (gray_count < other_count)
        be_format(list->others_label, sizeof list->others_label, "%zu of %zu others", gray_count,
                  other_count);
    else
        be_format(list->others_label, sizeof list->others_label, "%zu others", other_count);
    for (size_t i = 0; i < gray_count; i++)
        add_series(list, get_gray_row(list->plot, i), BE_WEIGHT_LIGHT)->name = i ? NULL : list->others_label;
}

static void list_series(series_list *list) {
    const size_t class_count = list->plot->curves->class_count;
    add_series(list, class_count, BE_WEIGHT_BOLD);
    if (class_count > MAX_NAMED_CURVES)
        add_extremes_and_gray_curves(list);
    else if (class_count > 1)
        for (size_t row = 0; row < class_count; row++)
            add_series(list, row, BE_WEIGHT_NORMAL);
}

static void draw_chart(be_canvas *canvas, be_rect area, const void *spec) {
    const curve_plot *plot = spec;
    const boxeval_curves *curves = plot->curves;
    series_list *list = be_arena_alloc_zero(&canvas->arena, 1, sizeof *list);
    if (!list)
        return;
    list->plot = plot;
    list->operating_index = find_operating_index(curves);
    list_series(list);

    const bool has_operating_point = !isnan(curves->operating.confidence);
    const be_decimal confidence = format_operating_confidence(curves);
    char heading[64], marker_name[64];
    be_format(marker_name, sizeof marker_name, "confidence %s", confidence.text);
    if (plot->is_pr_curve)
        be_format(heading, sizeof heading, "AP at %s %g", plot->similarity, curves->iou);
    else
        be_format(heading, sizeof heading, "%s at %s", plot->y_label, confidence.text);
    const be_marker marker = {.x =
                                  plot->is_pr_curve ? curves->operating.recall : curves->operating.confidence,
                              .y = plot->operating_y,
                              .name = marker_name,
                              .has_guide_line = !plot->is_pr_curve};
    const double *x = get_x_values(plot);
    const be_line_chart chart = {.x = {.label = plot->is_pr_curve ? "Recall" : "Confidence",
                                       .low = x[0],
                                       .high = x[curves->points - 1]},
                                 .y = {.label = plot->y_label, .high = 1},
                                 .series = list->series,
                                 .series_count = list->count,
                                 .markers = &marker,
                                 .marker_count = has_operating_point,
                                 .value_heading = has_operating_point || plot->is_pr_curve ? heading : NULL};
    be_line_chart_type.draw(canvas, area, &chart);
}

/* Every class has a CSV column; above MAX_CSV_COLUMNS classes, only those that are drawn. */
static size_t get_column_row(const curve_plot *plot, size_t column) {
    if (plot->curves->class_count <= MAX_CSV_COLUMNS)
        return column;
    return column < 2 * EXTREME_COUNT ? get_extreme_row(plot, column)
                                      : get_gray_row(plot, column - 2 * EXTREME_COUNT);
}

static size_t count_columns(const boxeval_curves *curves) {
    return curves->class_count <= MAX_CSV_COLUMNS ? curves->class_count : MAX_SERIES - 1;
}

static void write_csv(be_string_buffer *csv, const void *spec) {
    const curve_plot *plot = spec;
    const boxeval_curves *curves = plot->curves;
    const size_t column_count = count_columns(curves);
    be_string_append(csv, plot->is_pr_curve ? "recall," MEAN_NAME : "confidence," MEAN_NAME);
    for (size_t column = 0; column < column_count; column++) {
        be_string_append(csv, ",");
        be_string_append_csv(csv, curves->names[get_column_row(plot, column)]);
    }
    for (size_t i = 0; i < curves->points; i++) {
        be_string_append_csv_number(csv, '\n', get_x_values(plot)[i]);
        be_string_append_csv_number(csv, ',', plot->rows[plot->row_offsets[curves->class_count] + i]);
        for (size_t column = 0; column < column_count; column++)
            be_string_append_csv_number(csv, ',',
                                        plot->rows[plot->row_offsets[get_column_row(plot, column)] + i]);
    }
    be_string_append(csv, "\n");
}

static void format_subtitle(const boxeval_curves *curves, const char *similarity, char *text, size_t size) {
    const size_t length = be_format(text, size, "%zu class%s at %s %g. ", curves->class_count,
                                    curves->class_count == 1 ? "" : "es", similarity, curves->iou);
    if (isnan(curves->operating.confidence))
        be_format(text + length, size - length, "No predictions.");
    else
        be_format(
            text + length, size - length, "Operating point: confidence %s, precision %s, recall %s, F1 %s.",
            format_operating_confidence(curves).text, be_format_fixed(curves->operating.precision, 3).text,
            be_format_fixed(curves->operating.recall, 3).text, be_format_fixed(curves->operating.f1, 3).text);
}

/* The caller frees the result. NULL if allocation fails. */
static be_sort_item *rank_classes(const boxeval_curves *curves) {
    be_sort_item *ranking = be_alloc(2 * curves->class_count, sizeof *ranking);
    if (!ranking)
        return NULL;
    for (uint32_t row = 0; row < curves->class_count; row++)
        ranking[row] = (be_sort_item){.key = be_make_descending_key(curves->ap[row]), .index = row};
    be_sort(ranking, ranking + curves->class_count, curves->class_count);
    return ranking;
}

bool be_sample_plotted_curves(be_curves *curves, const be_evaluation *evaluation, be_arena *arena,
                              boxeval_error *error) {
    if (!be_init_curves(curves, evaluation, arena, error))
        return false;
    const size_t row_count = count_columns(&curves->arrays);
    uint32_t *rows = be_arena_alloc(arena, row_count, sizeof *rows);
    be_sort_item *ranking = rank_classes(&curves->arrays);
    const bool ok = rows && ranking;
    for (size_t i = 0; ok && i < row_count; i++)
        rows[i] = (uint32_t)get_column_row(&(curve_plot){.curves = &curves->arrays, .ranking = ranking}, i);
    free(ranking);
    return ok ? be_sample_curves(curves, rows, row_count, true, arena, error) : be_fail_memory(error);
}

bool be_plot_curves(const be_curves *sampled, const be_evaluation *evaluation, const char *directory,
                    const boxeval_plot_options *options, const be_runtime *runtime, boxeval_error *error) {
    static const be_chart_type type = {draw_chart, write_csv};
    const boxeval_curves *curves = &sampled->arrays;
    const size_t *offsets = sampled->row_offsets;
    be_sort_item *ranking = rank_classes(curves);
    if (!ranking)
        return be_fail_memory(error);

    char subtitle[256];
    const be_eval_params *params = &evaluation->params;
    const char *similarity = params->geometry.similarity;
    format_subtitle(curves, similarity, subtitle, sizeof subtitle);
    const curve_plot specs[] = {
        {curves, offsets, ranking, "Precision", curves->precision, curves->operating.precision, false,
         similarity},
        {curves, offsets, ranking, "Recall", curves->recall, curves->operating.recall, false, similarity},
        {curves, offsets, ranking, "F1", curves->f1, curves->operating.f1, false, similarity},
        {curves, offsets, ranking, "Precision", curves->precision_at_recall, curves->operating.precision,
         true, similarity},
    };
    static const char *const suffixes[] = {"P_curve", "R_curve", "F1_curve", "PR_curve"};
    be_plot plots[BE_COUNT(specs)];
    char names[BE_COUNT(specs)][32], titles[BE_COUNT(specs)][64];
    for (size_t i = 0; i < BE_COUNT(specs); i++) {
        be_format(names[i], sizeof names[i], "%s%s", params->iou_type->title, suffixes[i]);
        be_format(titles[i], sizeof titles[i], "%s–%s curve", specs[i].y_label,
                  specs[i].is_pr_curve ? "recall" : "confidence");
        plots[i] = (be_plot){names[i], titles[i], subtitle, &type, &specs[i]};
    }
    be_arena arena = {};
    const bool ok = be_prefix_plot_titles(plots, BE_COUNT(plots), evaluation, &arena, error) &&
                    be_write_plots(plots, BE_COUNT(plots), directory, options, runtime, error);
    be_arena_free(&arena);
    free(ranking);
    return ok;
}
