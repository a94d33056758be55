#include "api/html.h"
#include "base/thread_pool.h"

#include "base/error.h"
#include "report/html/html.h"

char *be_make_html_report(const be_report *const *reports, const be_comparison_report *comparison,
                          boxeval_error *error) {
    BE_REUSE_THREADS();
    const size_t model_count = comparison ? comparison->comparison->model_count : 1,
                 type_count =
                     comparison ? comparison->types.count : reports[0]->evaluation->further_type_count + 1;
    be_html_iou_type types[BE_MAX_IOU_TYPES];
    be_html_model *models = be_alloc_zero(type_count * model_count, sizeof *models);
    be_error_analysis *analyses = be_alloc_zero(type_count * model_count, sizeof *analyses);
    bool ok = ((models && analyses) || be_fail_memory(error)) &&
              (comparison || be_check_boxes_kept(reports[0]->evaluation->eval_set, error));
    for (size_t type = 0, i = 0; ok && type < type_count; type++) {
        types[type] = (be_html_iou_type){&models[i], comparison ? &comparison[type] : NULL};
        for (size_t model = 0; ok && model < model_count; model++, i++) {
            const be_report *report =
                comparison ? comparison[type].models[model] : be_get_type_report(reports[0], type);
            models[i] = (be_html_model){comparison ? comparison->comparison->labels[model] : NULL, report,
                                        report->evaluation, &analyses[i]};
            ok = be_analyze_errors(&analyses[i], report->evaluation, error);
        }
    }
    char *text = ok ? be_render_html(types, type_count, error) : NULL;
    for (size_t i = 0; analyses && i < type_count * model_count; i++)
        be_error_analysis_free(&analyses[i]);
    free(analyses);
    free(models);
    return text;
}
