#include "charts/keypoints.h"

#include "base/error.h"
#include "draw/stacked_bar_chart.h"
#include "draw/theme.h"

/* The errors come first, so that their lengths can be compared from the axis. */
static const struct {
    be_keypoint_class keypoint_class;
    be_color color;
} segments[] = {
    {BE_KEYPOINT_MISS, BE_VERMILION},  {BE_KEYPOINT_SWAP, BE_WINE_RED},  {BE_KEYPOINT_INVERSION, 0xf0b429},
    {BE_KEYPOINT_JITTER, BE_MID_BLUE}, {BE_KEYPOINT_GOOD, BE_PALE_GRAY},
};
static_assert(BE_COUNT(segments) == BE_KEYPOINT_CLASS_COUNT && BE_COUNT(segments) <= BE_MAX_BAR_SEGMENTS);

typedef struct keypoint_spec {
    be_stacked_bar_chart chart;
    char subtitle[160];
    be_stacked_bar bars[];
} keypoint_spec;

bool be_build_keypoint_error_plot(be_plot *plot, const be_keypoint_errors *errors, be_arena *arena,
                                  boxeval_error *error) {
    keypoint_spec *spec =
        be_arena_alloc_zero(arena, 1, sizeof *spec + errors->keypoint_count * sizeof *spec->bars);
    if (!spec)
        return be_fail_memory(error);
    spec->chart = (be_stacked_bar_chart){.axis_label = "Labeled keypoints (%)",
                                         .bars = spec->bars,
                                         .count = errors->keypoint_count,
                                         .segment_count = BE_COUNT(segments),
                                         .values = {{"PCK", "pck", 2}, {"Error", "mean_error", 1}},
                                         .name_column = "keypoint"};
    for (size_t s = 0; s < BE_COUNT(segments); s++)
        spec->chart.segments[s] =
            (struct be_bar_segment){be_keypoint_class_names[segments[s].keypoint_class], segments[s].color};
    for (size_t i = 0; i < errors->keypoint_count; i++) {
        const be_keypoint_accuracy *keypoint = &errors->keypoints[i];
        spec->bars[i] =
            (be_stacked_bar){.name = keypoint->name, .values = {keypoint->pck, keypoint->mean_error}};
        for (size_t s = 0; s < BE_COUNT(segments); s++)
            spec->bars[i].counts[s] = (double)keypoint->class_counts[segments[s].keypoint_class];
    }
    be_format(spec->subtitle, sizeof spec->subtitle,
              "%zu of %zu objects matched at OKS %g; PCK at %g of the longer box side; mean error in pixels",
              errors->matched_object_count,
              errors->matched_object_count + errors->total.unmatched_object_count, BE_KEYPOINT_PAIRING_OKS,
              BE_PCK_THRESHOLD);
    *plot = (be_plot){"keypoint_errors", "Errors by keypoint", spec->subtitle, &be_stacked_bar_chart_type,
                      &spec->chart};
    return true;
}
