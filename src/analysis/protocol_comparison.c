#include "analysis/protocol_comparison.h"

#include "geometry/iou_view.h"
#include "protocols/protocols.h"
#include "protocols/resolve_params.h"

typedef struct compared_protocol {
    const char *name;
    const char *description; /* NULL omits it from the protocol table */
    const char *step, *rule; /* NULL omits it from the ablation, which runs from the last row to the first */
    const char *geometry_protocol; /* if set, replaces `name` in measuring overlaps */
} compared_protocol;

/* Each list starts with COCO and ends with an empty row. */
// clang-format off
#define STEP(name, description, step, rule) {name, description, step, rule, NULL}
#define PROTOCOL(name, description) STEP(name, description, NULL, NULL)
#define START(name, description) STEP(name, description, "start", description)
#define DROP_STEP(name, description) STEP(name, description, "end of the curve", "precision drops to 0 after the last recall (8.4.37)")
#define GREEDY_STEP(description) STEP("ultralytics@8.4.190", description, "matching", "greedy, not best-only (8.4.176)")
#define SAMPLING_RULE "a mean of 101 steps, not trapezoids (8.4.255)"

static const compared_protocol box_and_mask_protocols[BE_MAX_COMPARED_PROTOCOLS + 1] = {
    STEP("coco", "pycocotools", "crowds and cap", "crowds, max detections, and IoU in double precision"),
    STEP("ultralytics", "Ultralytics 8.4.255 and later", "sampling", SAMPLING_RULE),
    GREEDY_STEP("Ultralytics 8.4.176 to 8.4.190"),
    DROP_STEP("ultralytics@8.4.175", "Ultralytics 8.4.37 to 8.4.175"),
    START("yolov5", "YOLOv5, Ultralytics up to 8.4.36"),
    PROTOCOL("voc", "Pascal VOC 2010 and later"),
    PROTOCOL("voc07", "Pascal VOC 2007"),
    PROTOCOL("lvis", "lvis-api"),
    PROTOCOL("lvis-fixed", "LVIS fixed AP"),
    PROTOCOL("visdrone", "the VisDrone toolkit"),
    PROTOCOL("crowdhuman", "CrowdHuman"),
    PROTOCOL("open-images", "the Open Images challenge"),
};

static const compared_protocol keypoint_protocols[BE_MAX_COMPARED_PROTOCOLS + 1] = {
    STEP("coco", "pycocotools", "coco", "the objects' own areas, crowds, and max detections"),
    STEP("ultralytics", "Ultralytics 8.4.277 and later", "unlabeled objects", "ignored, not false negatives (8.4.277)"),
    STEP("ultralytics@8.4.255", "Ultralytics 8.4.255 to 8.4.257", "sampling", SAMPLING_RULE),
    GREEDY_STEP("Ultralytics 8.4.176 to 8.4.190"),
    STEP("ultralytics@8.4.175", "Ultralytics 8.4.93 to 8.4.175", "sigmas", "kpt_oks_sigmas is read (8.4.93)"),
    DROP_STEP("ultralytics@8.4.92", "Ultralytics 8.4.37 to 8.4.92"),
    START("ultralytics@8.4.36", "Ultralytics up to 8.4.36"),
};

static const compared_protocol rotated_box_protocols[BE_MAX_COMPARED_PROTOCOLS + 1] = {
    STEP("coco", "pycocotools with polygon IoU", "coco", "quadrilaterals, not rectangles; crowds and max detections"),
    STEP("ultralytics", "Ultralytics 8.4.255 and later", "similarity", "polygon IoU, not ProbIoU (8.4.255)"),
    {"ultralytics", NULL, "sampling", SAMPLING_RULE, "ultralytics@8.4.190"},
    GREEDY_STEP("Ultralytics 8.4.176 to 8.4.190, ProbIoU"),
    DROP_STEP("ultralytics@8.4.175", "Ultralytics 8.4.37 to 8.4.175, ProbIoU"),
    START("ultralytics@8.4.36", "Ultralytics up to 8.4.36, ProbIoU"),
    PROTOCOL("dota", "the DOTA devkit"),
};
// clang-format on

typedef struct comparison_context {
    const be_evaluation *coco;
    be_options options;
    /* Owned. The lists keep rows of equal geometry together, unless it is COCO's. */
    be_iou_view *last_view;
} comparison_context;

static be_protocol_row make_row(const be_evaluation *evaluation) {
    return (be_protocol_row){
        .ap = be_get_metric_value(evaluation, be_get_class_metric_name(BE_CLASS_MAP)),
        .ap50 = be_get_metric_value(evaluation, be_get_class_metric_name(BE_CLASS_MAP50)),
        .ap75 = be_get_metric_value(evaluation, be_get_class_metric_name(BE_CLASS_MAP75)),
        .confidence = evaluation->confidence,
        .rates = evaluation->rates};
}

static be_protocol_row label_row(be_protocol_row row, const char *name, const char *description) {
    row.name = name;
    row.description = description;
    return row;
}

/* That of a view which has the overlaps for `geometry`, or else the original. */
static const be_eval_set *choose_eval_set(comparison_context *context, const be_geometry_params *geometry) {
    const be_evaluation *coco = context->coco;
    if (!coco->view || be_is_same_geometry(&coco->params.geometry, geometry))
        return coco->eval_set;
    if (context->last_view && be_is_same_geometry(&context->last_view->overlaps.params, geometry))
        return &context->last_view->eval_set;
    be_iou_view_free(context->last_view);
    context->last_view = NULL;
    return coco->view->original;
}

static bool evaluate_protocol(be_protocol_row *row, comparison_context *context,
                              const compared_protocol *protocol, boxeval_error *error) {
    const be_evaluation *coco = context->coco;
    const char *geometry_protocol =
        protocol->geometry_protocol ? protocol->geometry_protocol : protocol->name;
    be_eval_params params, geometry_params;
    if (!be_resolve_params(&params, protocol->name, coco->params.iou_type, &context->options, coco->eval_set,
                           error) ||
        !be_resolve_params(&geometry_params, geometry_protocol, coco->params.iou_type, &context->options,
                           coco->eval_set, error))
        return false;
    params.geometry = geometry_params.geometry;
    /* One undefined row leaves the others useful, but the ablation needs every step. */
    if (!protocol->step && be_find_image_needing_size(coco->eval_set, &params)) {
        *row = (be_protocol_row){
            .ap = NAN, .ap50 = NAN, .ap75 = NAN, .confidence = NAN, .rates = {NAN, NAN, NAN}};
        return true;
    }
    be_evaluation evaluation;
    const bool ok = be_evaluate_params(&evaluation, choose_eval_set(context, &params.geometry), params,
                                       &context->options, error);
    if (ok)
        *row = make_row(&evaluation);
    if (evaluation.view)
        context->last_view = evaluation.view;
    evaluation.view = NULL;
    be_evaluation_free(&evaluation);
    return ok;
}

/* A benchmark's protocol is listed only for its data. */
static bool is_applicable(const char *protocol, const be_evaluation *coco, const be_options *options) {
    if (strcmp(protocol, be_lvis.name) == 0 || strcmp(protocol, be_lvis_fixed.name) == 0)
        return be_is_federated(coco->eval_set) && !be_has_image_labels(coco->eval_set) &&
               !options->class_agnostic;
    if (strcmp(protocol, be_visdrone.name) == 0 || strcmp(protocol, be_crowdhuman.name) == 0 ||
        strcmp(protocol, be_open_images.name) == 0) {
        const be_protocol *benchmark = be_find_benchmark(coco->eval_set);
        return benchmark && strcmp(protocol, benchmark->name) == 0 &&
               !(benchmark->unsupported_shapes >> coco->params.iou_type->shape_kind & 1);
    }
    return true;
}

bool be_compare_protocols(be_protocol_comparison *comparison, const be_evaluation *coco,
                          const be_options *options, boxeval_error *error) {
    const be_shape_kind kind = coco->params.iou_type->shape_kind;
    const compared_protocol *protocols = kind == BE_SHAPE_KEYPOINTS ? keypoint_protocols
                                         : kind == BE_SHAPE_QUAD    ? rotated_box_protocols
                                                                    : box_and_mask_protocols;
    comparison_context context = {coco, *options, NULL};
    /* max_dets has a different meaning in each protocol, so --max-dets applies only to COCO. */
    context.options.max_dets_count = 0;
    context.options.area_ranges[BE_AREA_ALL] = coco->params.match.area_ranges[BE_AREA_ALL];
    context.options.area_range_count = coco->eval_set->sizes_known ? 1 : 0;
    *comparison = (be_protocol_comparison){};
    be_protocol_row rows[BE_MAX_COMPARED_PROTOCOLS] = {make_row(coco)};
    size_t count = 0;
    bool ok = true;
    for (; ok && protocols[count].name; count++) {
        const compared_protocol *protocol = &protocols[count];
        if (!is_applicable(protocol->name, coco, options))
            continue;
        ok = !count || evaluate_protocol(&rows[count], &context, protocol, error);
        if (protocol->description)
            comparison->protocols[comparison->protocol_count++] =
                label_row(rows[count], protocol->name, protocol->description);
    }
    be_iou_view_free(context.last_view);
    while (count--)
        if (protocols[count].step)
            comparison->ablation_steps[comparison->ablation_step_count++] =
                label_row(rows[count], protocols[count].step, protocols[count].rule);
    return ok;
}
