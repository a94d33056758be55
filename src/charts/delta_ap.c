#include "charts/delta_ap.h"

#include "base/error.h"
#include "draw/bar_chart.h"

typedef struct delta_ap_spec {
    be_bar_chart chart;
    be_bar bars[BE_ERROR_TYPE_COUNT];
    char subtitle[128];
} delta_ap_spec;

bool be_build_delta_ap_plot(be_plot *plot, const be_tide *tide, const char *similarity, be_arena *arena,
                            boxeval_error *error) {
    delta_ap_spec *spec = be_arena_alloc_zero(arena, 1, sizeof *spec);
    if (!spec)
        return be_fail_memory(error);
    for (size_t type = 0; type < BE_ERROR_TYPE_COUNT; type++)
        spec->bars[type] =
            (be_bar){.name = be_error_type_infos[type].name, .value = tide->overall.mean.delta_ap[type]};
    spec->chart = (be_bar_chart){.axis = {.label = "mAP gained by fixing this type alone"},
                                 .bars = spec->bars,
                                 .count = BE_ERROR_TYPE_COUNT,
                                 .is_sorted = true,
                                 .has_fixed_names = true,
                                 .decimals = 4,
                                 .name_column = "error",
                                 .value_column = "cost_mAP"};
    const double *ious = tide->match_params->thresholds;
    const size_t iou_count = tide->match_params->threshold_count;
    if (iou_count > 1)
        be_format(spec->subtitle, sizeof spec->subtitle, "TIDE averaged over %s %.4g to %.4g, from mAP %.3f",
                  similarity, ious[0], ious[iou_count - 1], tide->overall.mean.ap);
    else
        be_format(spec->subtitle, sizeof spec->subtitle, "TIDE at %s %.4g, from mAP %.3f", similarity,
                  ious[0], tide->overall.mean.ap);
    *plot = (be_plot){"error_costs", "mAP lost to each error type", spec->subtitle, &be_bar_chart_type,
                      &spec->chart};
    return true;
}
