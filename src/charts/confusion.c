#include "charts/confusion.h"

#include "base/error.h"
#include "charts/confidence.h"
#include "draw/heat_map.h"

typedef struct confusion_specs {
    be_heat_map counts, normalized;
    char subtitle[96];
} confusion_specs;

bool be_build_confusion_plots(be_plot plots[BE_CONFUSION_PLOT_COUNT], const be_confusion *confusion,
                              const be_evaluation *evaluation, be_arena *arena, boxeval_error *error) {
    const be_eval_set *eval_set = evaluation->eval_set;
    const size_t size = eval_set->class_count + 1;
    confusion_specs *specs = be_arena_alloc_zero(arena, 1, sizeof *specs);
    const char **names = be_arena_alloc(arena, size, sizeof *names);
    be_heat_cell *cells = be_arena_alloc(arena, confusion->cell_count, sizeof *cells);
    if (arena->failed)
        return be_fail_memory(error);
    for (size_t i = 0; i < size; i++)
        names[i] = be_get_confusion_label(eval_set, i);
    for (size_t i = 0; i < confusion->cell_count; i++) {
        const be_confusion_cell *cell = &confusion->cells[i];
        cells[i] = (be_heat_cell){cell->true_class, cell->predicted_class, cell->count};
    }
    specs->counts = specs->normalized = (be_heat_map){names, size, true, cells, confusion->cell_count, false};
    specs->normalized.normalized = true;
    be_format(specs->subtitle, sizeof specs->subtitle, "At confidence %s and %s %.4g",
              be_format_caption_confidence(confusion->confidence).text,
              evaluation->params.geometry.similarity, confusion->iou);
    const char *subtitle = isnan(confusion->confidence) ? NULL : specs->subtitle;
    plots[0] = (be_plot){"confusion_matrix", "Confusion matrix", subtitle, &be_heat_map_type, &specs->counts};
    plots[1] = (be_plot){"confusion_matrix_normalized", "Confusion matrix, normalized by true class",
                         subtitle, &be_heat_map_type, &specs->normalized};
    return true;
}
