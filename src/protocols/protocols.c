#include "protocols/protocols.h"

#include <math.h>

#include "base/ascii.h"
#include "base/error.h"

static const be_protocol *const protocols[] = {&be_coco,     &be_ultralytics, &be_yolov5,     &be_voc,
                                               &be_voc07,    &be_lvis,        &be_lvis_fixed, &be_dota,
                                               &be_visdrone, &be_crowdhuman,  &be_open_images};

static bool fail_unknown_protocol(const char *protocol, boxeval_error *error) {
    char choices[256];
    size_t length = 0;
    for (size_t i = 0; i < BE_COUNT(protocols); i++)
        length += be_format(choices + length, sizeof choices - length, "%s%s, ", protocols[i]->name,
                            protocols[i]->has_releases ? "[@VERSION]" : "");
    return be_fail_usage(error, "there is no protocol \"%.60s\"; choose from %s" BE_ALL_PROTOCOLS, protocol,
                         choices);
}

bool be_get_protocol_params(be_eval_params *params, const char *protocol, const be_iou_type *iou_type,
                            boxeval_error *error) {
    if (!protocol || strcmp(protocol, BE_ALL_PROTOCOLS) == 0)
        protocol = be_coco.name;
    *params = (be_eval_params){
        .iou_type = iou_type,
        .geometry.similarity = iou_type->similarity,
        .match = {.ignore_flags = BE_IGNORE | BE_UNLABELED,
                  .max_dets = BE_UNLIMITED_DETS,
                  .area_ranges = {BE_ALL_AREAS},
                  .area_range_count = 1},
        .confidence = NAN,
    };
    be_set_coco_metrics(params);
    params->match.threshold_count = be_get_coco_thresholds(params->match.thresholds);
    const size_t length = strcspn(protocol, "@");
    const char *release = protocol[length] ? protocol + length + 1 : NULL;
    for (size_t i = 0; i < BE_COUNT(protocols); i++) {
        const be_protocol *candidate = protocols[i];
        if (strlen(candidate->name) == length && be_ncasecmp(candidate->name, protocol, length) == 0 &&
            (!release || candidate->has_releases)) {
            if (candidate->unsupported_shapes >> iou_type->shape_kind & 1)
                return be_fail_usage(
                    error, "the %s protocol does not define %s metrics; use --protocol coco or ultralytics",
                    candidate->name, iou_type->name);
            be_format(params->name, sizeof params->name, "%s%s", candidate->name, protocol + length);
            params->rule_set = candidate->name;
            return candidate->configure(params, release, error);
        }
    }
    return fail_unknown_protocol(protocol, error);
}

const be_protocol *be_find_benchmark(const be_eval_set *eval_set) {
    static const struct {
        const char *format;
        const be_protocol *protocol;
    } benchmarks[] = {{"dota", &be_dota},
                      {"visdrone", &be_visdrone},
                      {"odgt", &be_crowdhuman},
                      {"open-images", &be_open_images}};
    if (eval_set->gt_dataset && eval_set->gt_dataset->has_image_labels)
        return &be_open_images;
    for (size_t i = 0; eval_set->gt_format && i < BE_COUNT(benchmarks); i++)
        if (strcmp(eval_set->gt_format, benchmarks[i].format) == 0)
            return benchmarks[i].protocol;
    return NULL;
}

/* Only keypoints distinguish more rule sets than boxes do. */
void be_refine_rule_set(be_eval_params *params, const be_iou_types *types) {
    be_eval_params pose_params;
    for (size_t i = 0; i < types->count; i++)
        if (types->items[i]->shape_kind == BE_SHAPE_KEYPOINTS &&
            be_get_protocol_params(&pose_params, params->name, types->items[i], &(boxeval_error){}))
            params->rule_set = pose_params.rule_set;
}
