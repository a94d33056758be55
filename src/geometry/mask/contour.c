/* The mask is the union of the pixels whose centers are inside by the even-odd rule, and of the edges as
 * 8-connected lines. Each edge gives events in each of its columns, and a sweep turns them into runs. */
#include "geometry/mask/contour.h"

#include <math.h>

#include "base/error.h"
#include "base/sort.h"

/* A be_sort_item's payload, at the pixel index that is its key. */
typedef enum event_kind : uint8_t {
    EVENT_CROSSING,
    EVENT_OUTLINE_START,
    EVENT_OUTLINE_END,
    EVENT_KIND_COUNT,
} event_kind;

typedef struct pixel {
    int64_t x, y;
} pixel;

static int64_t round_to_index(double coordinate, uint32_t length) {
    return (int64_t)BE_MIN(BE_MAX(coordinate + 0.5, 0), length - 1);
}

static pixel get_vertex(const be_polygon_list *contour, be_mask_size size, size_t index) {
    const double *vertex = contour->values + 1 + 2 * index;
    return (pixel){round_to_index(vertex[0] * contour->x_scale, size.width),
                   round_to_index(vertex[1] * contour->y_scale, size.height)};
}

/* `start` is not right of `end`. Bresenham's line runs from it, and rounds a half toward it. Returns the end
 * of the events. */
static be_sort_item *add_edge(be_sort_item *event, pixel start, pixel end, int64_t height) {
    const int64_t dx = end.x - start.x, dy = llabs(end.y - start.y);
    const bool is_upward = end.y < start.y;
    for (int64_t i = 0, next_row = 0; i <= dx; i++) {
        /* The line's rows in this column, as distances from `start`. */
        int64_t first = next_row, last = dy;
        if (dx && dx >= dy)
            first = last = (2 * dy * i + dx - 1) / (2 * dx);
        else if (i < dx)
            last = dy * (2 * i + 1) / (2 * dx);
        next_row = last + 1;
        const int64_t origin = (start.x + i) * height + start.y;
        *event++ =
            (be_sort_item){(uint64_t)(origin + (is_upward ? -last : first)), .payload = EVENT_OUTLINE_START};
        *event++ = (be_sort_item){(uint64_t)(origin + (is_upward ? -first : last) + 1),
                                  .payload = EVENT_OUTLINE_END};
        /* The first pixel center that is not above the edge. */
        if (i < dx)
            *event++ =
                (be_sort_item){(uint64_t)(origin + (is_upward ? -(dy * i / dx) : (dy * i + dx - 1) / dx)),
                               .payload = EVENT_CROSSING};
    }
    return event;
}

static void sweep_events(be_runs *runs, const be_sort_item *events, size_t count) {
    size_t counts[EVENT_KIND_COUNT] = {};
    for (size_t i = 0; i < count; i++) {
        counts[events[i].payload]++;
        const bool is_foreground =
            counts[EVENT_CROSSING] % 2 || counts[EVENT_OUTLINE_START] > counts[EVENT_OUTLINE_END];
        if (is_foreground != (runs->count % 2 == 1))
            be_append_transition(runs, (uint32_t)events[i].key);
    }
}

bool be_fill_contour(be_runs *runs, be_mask_size size, const be_polygon_list *contour, boxeval_error *error) {
    runs->size = size;
    runs->count = 0;
    const size_t vertex_count = (size_t)contour->values[0];
    if (!vertex_count || !be_count_mask_pixels(size))
        return true;
    size_t column_count = 0; /* summed over the edges */
    pixel previous = get_vertex(contour, size, vertex_count - 1);
    for (size_t i = 0; i < vertex_count; i++) {
        const pixel vertex = get_vertex(contour, size, i);
        column_count += (size_t)llabs(vertex.x - previous.x) + 1;
        previous = vertex;
    }
    if (column_count > BE_MAX_MASK_RUNS)
        return be_fail(error,
                       "the contour crosses the image's columns more than %d times, which is the limit on "
                       "the runs of a mask; simplify it",
                       BE_MAX_MASK_RUNS);
    const size_t capacity = EVENT_KIND_COUNT * column_count;
    be_sort_item *events = BE_RESERVE(runs->transitions, runs->capacity, capacity)
                               ? be_alloc(2 * capacity, sizeof *events)
                               : NULL;
    if (!events)
        return be_fail_memory(error);
    be_sort_item *end = events;
    for (size_t i = 0; i < vertex_count; i++) {
        const pixel vertex = get_vertex(contour, size, i);
        end = vertex.x < previous.x ? add_edge(end, vertex, previous, size.height)
                                    : add_edge(end, previous, vertex, size.height);
        previous = vertex;
    }
    be_sort(events, end, (size_t)(end - events));
    sweep_events(runs, events, (size_t)(end - events));
    free(events);
    return true;
}
