/* In each column, a run has a horizontal pixel edge at its top and at its bottom. On the vertical line
 * between two columns, the border lies where exactly one of them is foreground, so the ends of their edges,
 * sorted by y, are connected in consecutive pairs. */
#include "geometry/outline/mask_border.h"

#include <math.h>

enum edge_end {
    LEFT,
    RIGHT
};

/* From (x, y) to (x + 1, y). An endpoint's index is 2 * the edge's index + its edge_end. */
typedef struct edge {
    uint32_t x, y;
    size_t linked_endpoints[2];
    bool is_traced;
} edge;

typedef struct edge_list {
    edge *items;
    size_t count, capacity;
} edge_list;

static bool collect_edges(edge_list *edges, const be_runs *runs) {
    const uint32_t height = runs->size.height;
    for (size_t i = 0; i < runs->count; i += 2)
        for (uint32_t start = runs->transitions[i]; start < runs->transitions[i + 1];) {
            const uint32_t x = start / height, top = start % height,
                           length = BE_MIN(runs->transitions[i + 1] - start, height - top);
            if (!BE_RESERVE(edges->items, edges->capacity, edges->count + 2))
                return false;
            edges->items[edges->count++] = (edge){.x = x, .y = top};
            edges->items[edges->count++] = (edge){.x = x, .y = top + length};
            start += length;
        }
    return true;
}

/* Merges all right and all left endpoints by x, then y. Each vertical line has an even number of them. */
static void link_edges(const edge_list *edges) {
    edge *items = edges->items;
    for (size_t next_right = 0, next_left = 0; next_right < edges->count;) {
        size_t pair[2];
        for (size_t i = 0; i < 2; i++) {
            const edge *right = &items[next_right], *left = &items[next_left];
            const bool is_left_first = next_left < edges->count &&
                                       (left->x == right->x + 1 ? left->y < right->y : left->x <= right->x);
            pair[i] = is_left_first ? 2 * next_left++ + LEFT : 2 * next_right++ + RIGHT;
        }
        for (size_t i = 0; i < 2; i++)
            items[pair[i] / 2].linked_endpoints[pair[i] % 2] = pair[1 - i];
    }
}

static bool trace_ring(be_outline *outline, edge *edges, size_t first) {
    bool ok = be_begin_path(outline, BE_PATH_RING);
    for (size_t entry = 2 * first + LEFT; ok && !edges[entry / 2].is_traced;) {
        edge *current = &edges[entry / 2];
        const size_t exit_end = 1 - entry % 2;
        current->is_traced = true;
        entry = current->linked_endpoints[exit_end];
        const edge *next = &edges[entry / 2];
        const double x = current->x + (double)exit_end, y = current->y, next_y = next->y,
                     half_step = copysign(0.5, next_y - y);
        ok = be_add_vertex(outline, current->x + 0.5, y) &&
             (next_y == y || be_add_vertex(outline, x, y + half_step)) &&
             (fabs(next_y - y) <= 1 || be_add_vertex(outline, x, next_y - half_step));
    }
    return ok;
}

bool be_trace_mask_borders(be_outline *outline, const be_runs *runs) {
    edge_list edges = {};
    bool ok = collect_edges(&edges, runs);
    if (ok)
        link_edges(&edges);
    for (size_t i = 0; ok && i < edges.count; i++)
        ok = edges.items[i].is_traced || trace_ring(outline, edges.items, i);
    free(edges.items);
    return ok;
}
