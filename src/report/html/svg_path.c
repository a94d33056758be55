#include "report/html/svg_path.h"

static double convert_coordinate(double position, double extent, double size) {
    return round(size * fmin(fmax(position / extent, -100), 100)) + 0.0; /* never -0 */
}

be_point be_convert_to_view_box(be_point point, const be_view_box *view_box) {
    return (be_point){convert_coordinate(point.x, view_box->frame.width, view_box->width),
                      convert_coordinate(point.y, view_box->frame.height, view_box->height)};
}

void be_string_append_svg_path(be_string_buffer *text, const be_outline *outline, bool selects_keypoints,
                               const be_view_box *view_box) {
    for (const be_path *path = outline->paths; path < outline->paths + outline->path_count; path++) {
        if ((path->kind == BE_PATH_POINT) != selects_keypoints)
            continue;
        be_point previous = {};
        for (size_t i = 0; i < path->count; i++) {
            const be_point vertex = be_convert_to_view_box(outline->vertices[path->first + i], view_box);
            be_string_appendf(text, "%c%ld %ld",
                              !i       ? 'M'
                              : i == 1 ? 'l'
                                       : ' ',
                              (long)(vertex.x - previous.x), (long)(vertex.y - previous.y));
            previous = vertex;
        }
        be_string_append(text, path->kind == BE_PATH_EDGE ? "" : "z");
    }
}
