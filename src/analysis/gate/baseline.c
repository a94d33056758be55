#include "analysis/gate/baseline.h"

#include <math.h>
#include <string.h>

const be_saved_metric *be_find_saved_metric(const be_saved_metrics *metrics, const char *name) {
    for (size_t i = 0; i < metrics->count; i++)
        if (strcmp(metrics->items[i].name, name) == 0)
            return &metrics->items[i];
    return NULL;
}

double be_get_saved_metric(const be_saved_metrics *metrics, const char *name) {
    const be_saved_metric *metric = be_find_saved_metric(metrics, name);
    return metric && isfinite(metric->value) ? metric->value : NAN;
}

bool be_add_further_baselines(be_baseline *baseline) {
    be_baseline *further_types =
        be_arena_alloc(&baseline->arena, baseline->types.count - 1, sizeof *further_types);
    for (size_t i = 1; further_types && i < baseline->types.count; i++)
        further_types[i - 1] = (be_baseline){.name = baseline->name, .options = baseline->options};
    baseline->further_types = further_types;
    return !baseline->arena.failed;
}

const be_baseline *be_find_type_baseline(const be_baseline *baseline, const be_iou_type *iou_type) {
    if (!baseline || !be_has_iou_type(&baseline->types, iou_type))
        return NULL;
    const size_t index = be_find_type_index(&baseline->types, iou_type);
    return index ? &baseline->further_types[index - 1] : baseline;
}

void be_baseline_free(be_baseline *baseline) {
    for (size_t i = 1; baseline->further_types && i < baseline->types.count; i++)
        be_arena_free(&baseline->further_types[i - 1].arena);
    be_arena_free(&baseline->arena);
    *baseline = (be_baseline){};
}
