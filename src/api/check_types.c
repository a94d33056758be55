#include "api/check_types.h"

#include "base/error.h"

static bool check_drop_types(const be_baseline *baseline, const be_gate_rules *rules, boxeval_error *error) {
    be_iou_types drop_types = {};
    be_add_rule_types(&drop_types, rules, true);
    const be_iou_types missing = be_subtract_iou_types(&drop_types, &baseline->types);
    return !missing.count ||
           be_fail(
               error,
               "%s: a drop rule names the IoU type %s, but the baseline has only %s; " BE_REGENERATE_ADVICE
               ", with that --iou-type",
               baseline->name, be_format_iou_types(&missing).text,
               be_format_iou_types(&baseline->types).text);
}

/* Some types would score a prediction's box in place of its shape, so a lost shape could pass. */
static bool check_required_type(const be_type_sources *sources, const be_iou_type *iou_type,
                                boxeval_error *error) {
    const char *origin =
        be_find_type_baseline(sources->baseline, iou_type) ? "the baseline has" : "a rule names";
    if (sources->is_explicit && !be_has_iou_type(&sources->run_types, iou_type))
        return be_fail_usage(error, "%s the IoU type %s, but --iou-type is %s; add it, or omit --iou-type",
                             origin, iou_type->name, be_format_iou_types(&sources->run_types).text);
    const be_instances *predictions = &sources->eval_set->predictions;
    const be_shape_kind kind = iou_type->shape_kind;
    if ((kind != BE_SHAPE_MASK && kind != BE_SHAPE_KEYPOINTS) || !predictions->count ||
        be_find_first_shape(predictions, kind) != BE_NONE)
        return true;
    const char *shapes = kind == BE_SHAPE_MASK ? "masks" : "keypoints";
    return be_fail(error, "%s: %s the IoU type %s, but the predictions have no %s; export them with their %s",
                   sources->eval_set->prediction_dataset->path, origin, iou_type->name, shapes, shapes);
}

bool be_choose_check_types(be_type_request *request, const be_type_sources *sources, boxeval_error *error) {
    const be_baseline *baseline = sources->baseline;
    if (baseline && !sources->is_baseline_run && !check_drop_types(baseline, sources->rules, error))
        return false;
    *request = (be_type_request){.required = baseline ? baseline->types : (be_iou_types){}};
    be_add_rule_types(&request->required, sources->rules, sources->is_baseline_run);
    if (sources->is_explicit || !baseline)
        request->types = sources->run_types;
    for (size_t i = 0; i < request->required.count; i++) {
        if (!check_required_type(sources, request->required.items[i], error))
            return false;
        be_add_iou_type(&request->types, request->required.items[i]);
    }
    return true;
}
