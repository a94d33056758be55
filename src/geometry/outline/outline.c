#include "geometry/outline/outline.h"

#include "geometry/mask/summary.h"
#include "geometry/mask/view.h"
#include "geometry/obb.h"
#include "geometry/oks.h"
#include "geometry/outline/mask_border.h"
#include "geometry/outline/simplify.h"

static bool add_path(be_outline *outline, be_path_kind kind, const be_point *vertices, size_t count) {
    bool ok = be_begin_path(outline, kind);
    for (size_t i = 0; ok && i < count; i++)
        ok = be_add_vertex(outline, vertices[i].x, vertices[i].y);
    return ok;
}

static bool add_box(be_outline *outline, be_box box) {
    const double right = box.x + box.w, bottom = box.y + box.h;
    return add_path(outline, BE_PATH_RING,
                    (be_point[]){{box.x, box.y}, {right, box.y}, {right, bottom}, {box.x, bottom}}, 4);
}

static bool add_quad(be_outline *outline, const be_eval_set *eval_set, const be_instances *instances,
                     uint32_t row) {
    be_point corners[4];
    be_get_pixel_quad(eval_set, instances, row, corners);
    return add_path(outline, BE_PATH_RING, corners, BE_COUNT(corners));
}

static bool add_skeleton(be_outline *outline, const be_eval_set *eval_set, const be_instances *instances,
                         uint32_t row) {
    const be_skeleton *skeleton = &be_get_pose_state(eval_set)->skeleton;
    const be_pose pose = be_get_pose(eval_set, instances, row);
    bool ok = true;
    for (size_t i = 0; ok && pose.keypoints && i < skeleton->edge_count; i++) {
        const be_pose_point from = be_get_pose_point(&pose, skeleton->edges[i].from),
                            to = be_get_pose_point(&pose, skeleton->edges[i].to);
        if (from.is_labeled && to.is_labeled)
            ok = add_path(outline, BE_PATH_EDGE, (be_point[]){{from.x, from.y}, {to.x, to.y}}, 2);
    }
    for (size_t i = 0; ok && pose.keypoints && i < pose.keypoints->count; i++) {
        const be_pose_point point = be_get_pose_point(&pose, i);
        if (point.is_labeled)
            ok = add_path(outline, BE_PATH_POINT, &(be_point){point.x, point.y}, 1);
    }
    return ok;
}

static bool add_mask(be_outline *outline, const be_eval_set *eval_set, const be_instances *instances,
                     uint32_t row, be_outline_params params) {
    if (be_get_mask_summary(be_get_shape(instances, BE_SHAPE_MASK, row)))
        return true;
    const be_image *image = &eval_set->images[instances->image[row]];
    const be_mask_size size = be_get_mask_state(eval_set)->sizes[instances->image[row]];
    be_runs runs = {};
    const bool ok =
        be_decode_mask(&runs, be_get_shape(instances, BE_SHAPE_MASK, row), size, &(boxeval_error){}) &&
        be_trace_mask_borders(outline, &runs);
    be_runs_free(&runs);
    /* An image's RLE masks may all have another size than the image. */
    for (size_t i = 0; be_has_image_size(image) && i < outline->vertex_count; i++) {
        outline->vertices[i].x *= image->width / size.width;
        outline->vertices[i].y *= image->height / size.height;
    }
    return ok && be_simplify_rings(outline, params);
}

bool be_trace_outline(be_outline *outline, const be_eval_set *eval_set, const be_instances *instances,
                      uint32_t row, be_outline_params params) {
    outline->path_count = outline->vertex_count = 0;
    const be_shape_kind kind = be_get_iou_type(eval_set)->shape_kind;
    const bool ok = kind == BE_SHAPE_MASK ? add_mask(outline, eval_set, instances, row, params)
                    : kind == BE_SHAPE_KEYPOINTS
                        ? add_skeleton(outline, eval_set, instances, row)
                        : kind != BE_SHAPE_QUAD || add_quad(outline, eval_set, instances, row);
    return ok && (outline->path_count || add_box(outline, instances->box[row]));
}

void be_outline_free(be_outline *outline) {
    free(outline->paths);
    free(outline->vertices);
    *outline = (be_outline){};
}
