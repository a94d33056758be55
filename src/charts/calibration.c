#include "charts/calibration.h"

#include "base/error.h"
#include "charts/reliability.h"

typedef struct calibration_spec {
    be_reliability_chart chart;
    be_reliability_bin bins[BE_CALIBRATION_BIN_COUNT];
    char subtitle[128];
} calibration_spec;

bool be_build_calibration_plot(be_plot *plot, const be_calibration *calibration, const char *similarity,
                               be_arena *arena, boxeval_error *error) {
    calibration_spec *spec = be_arena_alloc_zero(arena, 1, sizeof *spec);
    if (!spec)
        return be_fail_memory(error);
    for (size_t i = 0; i < BE_CALIBRATION_BIN_COUNT; i++) {
        const be_calibration_bin *bin = &calibration->bins[i];
        spec->bins[i] =
            (be_reliability_bin){bin->low, bin->high, bin->count, bin->mean_score, bin->precision};
    }
    spec->chart = (be_reliability_chart){spec->bins, BE_CALIBRATION_BIN_COUNT};
    be_format(spec->subtitle, sizeof spec->subtitle,
              "ECE %.3f and MCE %.3f at %s %.4g, over scores from %.3g", calibration->ece, calibration->mce,
              similarity, calibration->iou, calibration->min_score);
    *plot = (be_plot){"reliability", "Reliability diagram",
                      calibration->count ? spec->subtitle : "Needs predictions with scores from 0 to 1",
                      &be_reliability_chart_type, &spec->chart};
    return true;
}
