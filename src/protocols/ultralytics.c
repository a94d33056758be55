/* The metrics of Ultralytics' `val`, whose rules depend on the release, and of YOLOv5. */
#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/error.h"
#include "protocols/protocols.h"

#define COMPONENT_LIMIT INT64_C(100000)
#define RELEASE(major, minor, patch) (((major) * COMPONENT_LIMIT + (minor)) * COMPONENT_LIMIT + (patch))

/* AP and the confusion matrix changed between these two. The releases in between are untested. */
#define LAST_TRAPEZOIDS_RELEASE RELEASE(8, 4, 190)
#define FIRST_STEPS_RELEASE RELEASE(8, 4, 255)
/* The same for the treatment of unlabeled keypoints. */
#define LAST_UNLABELED_COUNTED_RELEASE RELEASE(8, 4, 257)
#define FIRST_UNLABELED_IGNORED_RELEASE RELEASE(8, 4, 277)
#define FIRST_SIGMAS_RELEASE RELEASE(8, 4, 93)

static bool parse_release(const char *text, int64_t *release) {
    *release = 0;
    for (int component = 0; component < 3; component++) {
        char *end;
        const int64_t number = be_is_digit(*text) ? strtoll(text, &end, 10) : COMPONENT_LIMIT;
        if (number >= COMPONENT_LIMIT || *end != (component < 2 ? '.' : '\0'))
            return false;
        *release = *release * COMPONENT_LIMIT + number;
        text = end + 1;
    }
    return *release >= RELEASE(8, 0, 0);
}

/* Each is named for its first release. Two differ from their predecessors only for keypoints. */
static const char *get_rule_set(int64_t release, bool is_pose) {
    return is_pose && release >= FIRST_UNLABELED_IGNORED_RELEASE ? "ultralytics@8.4.277"
           : release >= FIRST_STEPS_RELEASE                      ? BE_ULTRALYTICS_STEPS
           : release >= RELEASE(8, 4, 184)                       ? BE_ULTRALYTICS_TRAPEZOIDS
           : release >= RELEASE(8, 4, 176)                       ? "ultralytics@8.4.176"
           : is_pose && release >= FIRST_SIGMAS_RELEASE          ? "ultralytics@8.4.93"
           : release >= RELEASE(8, 4, 37)                        ? "ultralytics@8.4.37"
           : release >= RELEASE(8, 3, 55)                        ? "ultralytics@8.3.55"
                                                                 : "ultralytics@8.0.0";
}

static void configure_pose(be_eval_params *params, int64_t release) {
    const bool counts_unlabeled = release < FIRST_UNLABELED_IGNORED_RELEASE;
    params->geometry.use_yolo_defaults = true;
    params->geometry.skip_dataset_sigmas = release < FIRST_SIGMAS_RELEASE;
    params->geometry.count_unlabeled = counts_unlabeled;
    params->match.ties_to_earlier &= counts_unlabeled;
    if (release > LAST_UNLABELED_COUNTED_RELEASE && counts_unlabeled)
        params->unverified_range = (be_release_range){"8.4.257", "8.4.277"};
}

static void configure_rotated_boxes(be_geometry_params *geometry, int64_t release) {
    geometry->use_rectangles = true;
    geometry->use_probiou = release < FIRST_STEPS_RELEASE;
    if (geometry->use_probiou)
        geometry->similarity = "ProbIoU";
    else
        geometry->union_epsilon = 1e-7;
}

static void configure_release(be_eval_params *params, int64_t release) {
    const bool is_greedy = release >= RELEASE(8, 4, 176), uses_steps = release >= FIRST_STEPS_RELEASE;
    const be_shape_kind kind = params->iou_type->shape_kind;
    params->rule_set = get_rule_set(release, kind == BE_SHAPE_KEYPOINTS);
    if (release > LAST_TRAPEZOIDS_RELEASE && !uses_steps)
        params->unverified_range = (be_release_range){"8.4.190", "8.4.255"};
    params->match.overlap_rule = BE_OVERLAP_FLOAT32;
    params->match.best_only = !is_greedy;
    params->match.ties_to_earlier = is_greedy;
    /* YOLO labels cannot express these, and converters omit them. */
    params->match.drop_flags = BE_CROWD | BE_IGNORE;
    params->match.limits_per_image = true;
    params->ap_method = uses_steps                     ? BE_AP_STEPS
                        : release >= RELEASE(8, 4, 37) ? BE_AP_TRAPEZOID_DROP
                                                       : BE_AP_TRAPEZOID_RAMP;
    params->interpolate_operating_point = true;
    params->confusion = (be_confusion_params){.iou = uses_steps ? 0.5 : 0.45,
                                              .iou_inclusive = uses_steps,
                                              .confidence = 0.25,
                                              .by_overlap = release < RELEASE(8, 4, 184),
                                              .skips_unpaired_images = release < RELEASE(8, 3, 55)};
    if (kind == BE_SHAPE_KEYPOINTS)
        configure_pose(params, release);
    else if (kind == BE_SHAPE_QUAD)
        configure_rotated_boxes(&params->geometry, release);
}

static bool configure_ultralytics(be_eval_params *params, const char *text, boxeval_error *error) {
    int64_t release = INT64_MAX;
    if (text && !parse_release(text, &release))
        return be_fail_usage(error,
                             "\"%.40s\" is not an Ultralytics release; write all three numbers that `yolo "
                             "version` prints, as in ultralytics@8.3.235",
                             text);
    configure_release(params, release);
    return true;
}

/* YOLOv5 has the AP of Ultralytics 8.0.0. Its rule sets differ in the confusion matrix alone, and are named
 * for the month of the commit. */
static bool configure_yolov5(be_eval_params *params, const char *release, boxeval_error *error) {
    static const struct {
        const char *name;
        bool skips_unpaired_images, skips_empty_images;
    } rule_sets[] = {
        {BE_YOLOV5_2026_12, false, false},
        {"yolov5@2026-10", false, true},
        {BE_YOLOV5_7, true, true},
    };
    for (size_t i = 0; i < BE_COUNT(rule_sets); i++) {
        if (release && strcmp(params->name, rule_sets[i].name) != 0)
            continue;
        configure_release(params, RELEASE(8, 0, 0));
        params->rule_set = rule_sets[i].name;
        params->confusion.skips_unpaired_images = rule_sets[i].skips_unpaired_images;
        params->confusion.skips_empty_images = rule_sets[i].skips_empty_images;
        return true;
    }
    return be_fail_usage(error,
                         "yolov5 has no rule set \"%.40s\"; use yolov5, or " BE_YOLOV5_7
                         " for a checkout from before October 2026",
                         release);
}

const be_protocol be_ultralytics = {"ultralytics", configure_ultralytics, true, 0};
const be_protocol be_yolov5 = {"yolov5", configure_yolov5, true,
                               1U << BE_SHAPE_KEYPOINTS | 1U << BE_SHAPE_QUAD};
