/* Each vertex is ranked once, by the tolerance that removes it; any vertex budget is then a threshold. */
#include "geometry/outline/simplify.h"

#include <math.h>

/* Deeper ranges are split in the middle, which keeps a comb or a spiral from taking quadratic time. */
constexpr unsigned MAX_UNBALANCED_DEPTH = 32;
constexpr double TOLERANCE_GROWTH = 1.25;
constexpr double MIN_GROWN_TOLERANCE = 0.25;

typedef struct ring {
    const be_point *vertices;
    double *removal_tolerances;
    size_t count; /* the index `count` is vertex 0 again */
} ring;

static double compute_squared_distance(be_point point, be_point start, be_point end) {
    const double dx = end.x - start.x, dy = end.y - start.y, x = point.x - start.x, y = point.y - start.y;
    const double projection = x * dx + y * dy, squared_length = dx * dx + dy * dy;
    const double t = projection <= 0 ? 0 : BE_MIN(projection / squared_length, 1);
    return (x - t * dx) * (x - t * dx) + (y - t * dy) * (y - t * dy);
}

static void rank_vertices(const ring *path, size_t first, size_t last, double parent_tolerance,
                          unsigned depth) {
    if (last - first < 2)
        return;
    size_t farthest = first + 1;
    double max_squared_distance = 0;
    for (size_t i = first + 1; i < last; i++) {
        const double squared_distance = compute_squared_distance(path->vertices[i], path->vertices[first],
                                                                 path->vertices[last % path->count]);
        if (squared_distance > max_squared_distance) {
            max_squared_distance = squared_distance;
            farthest = i;
        }
    }
    if (max_squared_distance == 0)
        return;
    const size_t split = depth < MAX_UNBALANCED_DEPTH ? farthest : first + (last - first) / 2;
    const double tolerance = BE_MIN(sqrt(max_squared_distance), parent_tolerance);
    path->removal_tolerances[split] = tolerance;
    if (!depth)
        path->removal_tolerances[0] = tolerance;
    rank_vertices(path, first, split, tolerance, depth + 1);
    rank_vertices(path, split, last, tolerance, depth + 1);
}

static size_t count_above(const double *values, size_t count, double threshold) {
    size_t result = 0;
    for (size_t i = 0; i < count; i++)
        result += values[i] > threshold;
    return result;
}

bool be_simplify_rings(be_outline *outline, be_outline_params params) {
    double *removal_tolerances = be_alloc_zero(outline->vertex_count, sizeof *removal_tolerances);
    if (!removal_tolerances)
        return false;
    const size_t path_count = outline->path_count;
    for (size_t p = 0; p < path_count; p++) {
        const be_path path = outline->paths[p];
        rank_vertices(&(ring){outline->vertices + path.first, removal_tolerances + path.first, path.count}, 0,
                      path.count, INFINITY, 0);
    }
    while (count_above(removal_tolerances, outline->vertex_count, params.tolerance) > params.max_vertex_count)
        params.tolerance = BE_MAX(TOLERANCE_GROWTH * params.tolerance, MIN_GROWN_TOLERANCE);
    outline->path_count = outline->vertex_count = 0;
    for (size_t p = 0; p < path_count; p++) {
        const be_path path = outline->paths[p];
        const size_t first = outline->vertex_count;
        for (size_t i = path.first; i < path.first + path.count; i++)
            if (removal_tolerances[i] > params.tolerance)
                outline->vertices[outline->vertex_count++] = outline->vertices[i];
        if (outline->vertex_count > first)
            outline->paths[outline->path_count++] =
                (be_path){BE_PATH_RING, first, outline->vertex_count - first};
    }
    free(removal_tolerances);
    return true;
}
