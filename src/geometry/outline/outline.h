/* An object or a prediction as lines and points in pixels, for drawing. */
#ifndef BE_GEOMETRY_OUTLINE_OUTLINE_H
#define BE_GEOMETRY_OUTLINE_OUTLINE_H

#include "model/eval_set.h"
#include "model/quad.h"

typedef enum be_path_kind : uint8_t {
    BE_PATH_RING,  /* a closed polyline; the even-odd rule over all rings gives the interior */
    BE_PATH_EDGE,  /* the two ends of a skeleton edge */
    BE_PATH_POINT, /* one keypoint */
} be_path_kind;

typedef struct be_path {
    be_path_kind kind;
    size_t first, count; /* in `vertices` */
} be_path;

/* Initialize with {}. Reusing it for many instances reuses its memory. */
typedef struct be_outline {
    be_path *paths; /* the points come last */
    be_point *vertices;
    size_t path_count, vertex_count, path_capacity, vertex_capacity;
} be_outline;

/* How far a mask's rings are simplified. */
typedef struct be_outline_params {
    double tolerance;        /* in pixels; with 0, the rings enclose exactly the mask's pixel centers */
    size_t max_vertex_count; /* the tolerance grows until the rings have no more */
} be_outline_params;

/* Replaces `outline` with the geometry that the IoU type of `eval_set` compares for a `row` of `instances`,
 * which are its objects or its predictions. A row with nothing else to draw, such as an object without
 * labeled keypoints, gets its box. False if memory runs out. */
[[nodiscard]] bool be_trace_outline(be_outline *outline, const be_eval_set *eval_set,
                                    const be_instances *instances, uint32_t row, be_outline_params params);
void be_outline_free(be_outline *outline);

/* For the tracers. Each returns false if memory runs out. */

[[nodiscard]] static inline bool be_begin_path(be_outline *outline, be_path_kind kind) {
    if (!BE_RESERVE(outline->paths, outline->path_capacity, outline->path_count + 1))
        return false;
    outline->paths[outline->path_count++] = (be_path){kind, outline->vertex_count, 0};
    return true;
}

[[nodiscard]] static inline bool be_add_vertex(be_outline *outline, double x, double y) {
    if (!BE_RESERVE(outline->vertices, outline->vertex_capacity, outline->vertex_count + 1))
        return false;
    outline->vertices[outline->vertex_count++] = (be_point){x, y};
    outline->paths[outline->path_count - 1].count++;
    return true;
}

#endif
