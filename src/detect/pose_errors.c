#include "detect/pose_errors.h"

#include <math.h>

#include "geometry/oks.h"

/* The largest coordinate of the points from `first` to before `end`. */
static double find_max_coordinate(const be_pose *pose, size_t first, size_t end) {
    double max_value = 0;
    for (size_t i = first; i < end; i++) {
        const be_pose_point point = be_get_pose_point(pose, i);
        max_value = fmax(max_value, fmax(fabs(point.x), fabs(point.y)));
    }
    return max_value;
}

/* Read as triples, the visibilities or confidences are the coordinates of the last third of the points. */
static bool is_planar(const be_pose *pose) {
    const size_t count = pose->keypoints->count;
    const double max_value = find_max_coordinate(pose, (2 * count + 2) / 3, count);
    return max_value > 0 && max_value <= BE_MAX_VISIBILITY;
}

static bool is_distant(const be_pose *pose, const be_box *box) {
    const double margin = BE_DISTANT_POINT_MARGIN * fmax(box->w, box->h);
    size_t point_count = 0, distant_count = 0;
    for (size_t i = 0; i < pose->keypoints->count; i++) {
        const be_pose_point point = be_get_pose_point(pose, i);
        if (!point.is_labeled || (point.x == 0 && point.y == 0))
            continue;
        point_count++;
        distant_count += point.x < box->x - margin || point.x > box->x + box->w + margin ||
                         point.y < box->y - margin || point.y > box->y + box->h + margin;
    }
    return be_exceeds_fraction(distant_count, point_count, BE_DISTANT_POINT_FRACTION);
}

static void measure_row(be_pose_findings *findings, const be_eval_set *eval_set,
                        const be_instances *instances, size_t row) {
    be_pose pose = {be_get_keypoints(instances, row), instances->is_ground_truth, 1, 1};
    if (!pose.keypoints)
        return;
    if (pose.keypoints->shape.flags & BE_SHAPE_NORMALIZED) {
        const be_box scale = be_convert_to_pixels((be_box){0, 0, 1, 1}, BE_LAYOUT_XYWHN,
                                                  &eval_set->images[instances->image[row]]);
        pose.scale_x = scale.w;
        pose.scale_y = scale.h;
    }
    /* Undeclared normalized points are for the keypoints IoU type to scale or reject. */
    if (find_max_coordinate(&pose, 0, pose.keypoints->count) <= BE_MAX_NORMALIZED)
        return;
    findings->planar.sample_count++;
    findings->planar.count += is_planar(&pose);
    const be_box box = be_get_box(instances, row);
    if (!(pose.keypoints->shape.flags & BE_SHAPE_REPLACES_BOX) && box.w > 0 && box.h > 0) {
        findings->distant.sample_count++;
        findings->distant.count += is_distant(&pose, &box);
    }
}

static be_sample_finding keep_if_decisive(be_sample_finding finding) {
    return finding.count >= BE_MIN_MISREAD_POSES &&
                   be_exceeds_fraction(finding.count, finding.sample_count, BE_MISREAD_POSE_FRACTION)
               ? finding
               : (be_sample_finding){};
}

be_pose_findings be_detect_pose_errors(const be_eval_set *eval_set, const be_instances *instances) {
    be_pose_findings findings = {};
    if (!be_evaluates_shapes(&eval_set->iou_types, BE_SHAPE_KEYPOINTS))
        return findings;
    if (instances->is_ground_truth) {
        const size_t count = BE_MIN(instances->count, BE_BOX_SAMPLE_SIZE);
        for (size_t i = 0; i < count; i++)
            measure_row(&findings, eval_set, instances, i * instances->count / count);
    } else {
        be_prediction_sample sample;
        be_sample_top_predictions(eval_set, false, &sample);
        for (size_t i = 0; i < sample.count; i++)
            measure_row(&findings, eval_set, instances, sample.items[i].row);
    }
    return (be_pose_findings){keep_if_decisive(findings.planar), keep_if_decisive(findings.distant)};
}
