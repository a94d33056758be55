/* The protocols: each is a named set of parameters, in a separate file. */
#ifndef BE_PROTOCOLS_PROTOCOLS_H
#define BE_PROTOCOLS_PROTOCOLS_H

#include "metrics/params.h"

typedef struct be_protocol {
    const char *name;
    /* Sets the parameters that differ from greedy matching at COCO's thresholds without area ranges or
     * max_dets, for `params->iou_type`. `release` is the text after '@' in the protocol name, or NULL. A
     * protocol with releases sets `rule_set`. */
    bool (*configure)(be_eval_params *params, const char *release, boxeval_error *error);
    bool has_releases;
    unsigned unsupported_shapes; /* a bit for each be_shape_kind for which it defines no metric */
} be_protocol;

extern const be_protocol be_coco, be_ultralytics, be_yolov5, be_voc, be_voc07, be_lvis, be_lvis_fixed,
    be_dota, be_visdrone, be_crowdhuman, be_open_images;

/* As `unsupported_shapes`: the protocol is for boxes alone. */
constexpr unsigned BE_ALL_SHAPES = (1U << BE_SHAPE_KIND_COUNT) - 1;

/* Not a protocol: selects COCO's metrics and a comparison with the other protocols. */
#define BE_ALL_PROTOCOLS "all"

/* The default parameters of `protocol`. NULL selects COCO. */
[[nodiscard]] bool be_get_protocol_params(be_eval_params *params, const char *protocol,
                                          const be_iou_type *iou_type, boxeval_error *error);

/* The protocol of the benchmark that the ground truth's format belongs to, or NULL. */
const be_protocol *be_find_benchmark(const be_eval_set *eval_set);

/* A report has one rule set for all its `types`. Replaces that of `params` if another type needs a later one.
 */
void be_refine_rule_set(be_eval_params *params, const be_iou_types *types);

/* Rule sets that a bare protocol name selects now, or selected in release 0.1.0. */
#define BE_ULTRALYTICS_STEPS "ultralytics@8.4.255"
#define BE_ULTRALYTICS_TRAPEZOIDS "ultralytics@8.4.184"
#define BE_YOLOV5_2026_12 "yolov5@2026-12"
#define BE_YOLOV5_7 "yolov5@7.0"
#define BE_VOC07_PYTHON "voc07@python"
#define BE_VOC07_EXACT "voc07@exact"

/* Sets the metric list of `params` to a static array of be_metric_spec. */
#define BE_SET_METRICS(params, array)                                                                        \
    do {                                                                                                     \
        static_assert(BE_COUNT(array) <= BE_MAX_PROTOCOL_METRICS);                                           \
        (params)->metrics = (array);                                                                         \
        (params)->metric_count = BE_COUNT(array);                                                            \
    } while (0)

/* The two halves of COCO's list for boxes, which is every protocol's default. */
// clang-format off
#define BE_COCO_AP_METRICS                                \
    {"mAP", BE_METRIC_AP, .iou = 0},                      \
    {"mAP50", BE_METRIC_AP, .iou = 0.5},                  \
    {"mAP75", BE_METRIC_AP, .iou = 0.75},                 \
    {"mAP_small", BE_METRIC_AP, .area_range = "small"},   \
    {"mAP_medium", BE_METRIC_AP, .area_range = "medium"}, \
    {"mAP_large", BE_METRIC_AP, .area_range = "large"}
#define BE_COCO_AR_METRICS                                \
    {"AR1", BE_METRIC_AR, .max_dets = 1},                 \
    {"AR10", BE_METRIC_AR, .max_dets = 10},               \
    {"AR", BE_METRIC_AR, .max_dets = 0},                  \
    {"AR_small", BE_METRIC_AR, .area_range = "small"},    \
    {"AR_medium", BE_METRIC_AR, .area_range = "medium"},  \
    {"AR_large", BE_METRIC_AR, .area_range = "large"}
// clang-format on
void be_set_coco_metrics(be_eval_params *params);

/* 0.5 to 0.95, bit-identical to pycocotools. Returns their count. */
size_t be_get_coco_thresholds(double thresholds[BE_MAX_THRESHOLDS]);
/* The ranges all, small, medium and large, split at `small_end` and `medium_end`. Returns their count. */
size_t be_make_area_ranges(be_area_range ranges[BE_MAX_AREA_RANGES], double small_end, double medium_end);

#endif
