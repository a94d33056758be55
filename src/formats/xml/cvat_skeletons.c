#include "formats/xml/cvat_skeletons.h"

#include <math.h>

#include "base/error.h"
#include "base/text.h"
#include "formats/reader.h"
#include "formats/xml/xml.h"

struct be_cvat_skeleton_label {
    be_intern point_names;
    be_skeleton_edge *edges;
    size_t edge_count, edge_capacity;
};

static be_cvat_skeleton_label *select_label(be_cvat_skeletons *skeletons, const char *name,
                                            boxeval_error *error) {
    const size_t count = skeletons->label_names.count;
    if (!BE_RESERVE(skeletons->labels, skeletons->label_capacity, count + 1) ||
        (skeletons->current_label = be_intern_add(&skeletons->label_names, name, strlen(name))) == BE_NONE) {
        (void)be_fail_memory(error);
        return NULL;
    }
    if (skeletons->current_label == count)
        skeletons->labels[count] = (be_cvat_skeleton_label){};
    return &skeletons->labels[skeletons->current_label];
}

/* BE_NONE after an error. */
static uint32_t intern_point(be_cvat_skeleton_label *label, const char *name, size_t length,
                             boxeval_error *error) {
    if (label->point_names.count == BE_MAX_KEYPOINTS &&
        be_intern_find(&label->point_names, name, length) == BE_NONE) {
        (void)be_fail(error, "a skeleton has more than %d keypoints, which is the limit", BE_MAX_KEYPOINTS);
        return BE_NONE;
    }
    const uint32_t index = be_intern_add(&label->point_names, name, length);
    if (index == BE_NONE)
        (void)be_fail_memory(error);
    return index;
}

/* The start of the value after `prefix` in an SVG tag of `length` bytes, or NULL. */
static const char *find_svg_value(const char *tag, size_t length, const char *prefix) {
    const char *match = be_find_substring(tag, length, prefix);
    return match ? match + strlen(prefix) : NULL;
}

/* Nodes are numbered from 1. BE_NONE if `text` is NULL or not a node. */
static uint32_t parse_node_index(const char *text) {
    const long number = text ? strtol(text, NULL, 10) : 0;
    return number >= 1 && number <= BE_MAX_KEYPOINTS ? (uint32_t)number - 1 : BE_NONE;
}

bool be_read_skeleton_svg(be_cvat_skeletons *skeletons, const char *label_name, const char *svg,
                          boxeval_error *error) {
    be_cvat_skeleton_label *label = select_label(skeletons, label_name, error);
    for (size_t length; label && *svg; svg += length) {
        length = 1 + strcspn(svg + 1, "<");
        const char *name = find_svg_value(svg, length, "data-label-name=\"");
        if (name && intern_point(label, name, strcspn(name, "\"<"), error) == BE_NONE)
            return false;
        const be_skeleton_edge edge = {parse_node_index(find_svg_value(svg, length, "data-node-from=\"")),
                                       parse_node_index(find_svg_value(svg, length, "data-node-to=\""))};
        if (edge.from == BE_NONE || edge.to == BE_NONE || label->edge_count == BE_MAX_SKELETON_EDGES)
            continue;
        if (!BE_RESERVE(label->edges, label->edge_capacity, label->edge_count + 1))
            return be_fail_memory(error);
        label->edges[label->edge_count++] = edge;
    }
    return label;
}

bool be_declare_skeleton_point(be_cvat_skeletons *skeletons, const char *label_name, const char *point_name,
                               boxeval_error *error) {
    be_cvat_skeleton_label *label = select_label(skeletons, label_name, error);
    return label && intern_point(label, point_name, strlen(point_name), error) != BE_NONE;
}

/* Appends unlabeled points until there is one for each name of the current label. */
static bool extend_points(be_cvat_skeletons *skeletons, boxeval_error *error) {
    const size_t count = skeletons->labels[skeletons->current_label].point_names.count;
    if (!BE_RESERVE(skeletons->points, skeletons->point_capacity, 3 * count))
        return be_fail_memory(error);
    for (size_t i = 3 * skeletons->point_count; i < 3 * count; i++)
        skeletons->points[i] = 0;
    skeletons->point_count = count;
    return true;
}

bool be_start_skeleton(be_cvat_skeletons *skeletons, const char *label_name, boxeval_error *error) {
    skeletons->point_count = 0;
    return select_label(skeletons, label_name, error) && extend_points(skeletons, error);
}

static bool parse_flag_attribute(const char **attributes, const char *name, bool *flag,
                                 boxeval_error *error) {
    const char *text = be_xml_get_attribute(attributes, name);
    return be_parse_flag(text ? text : "", flag, error) || be_fail_at(error, "`%s`", name);
}

bool be_set_skeleton_point(be_cvat_skeletons *skeletons, const char **attributes, const double position[2],
                           boxeval_error *error) {
    const char *name = be_xml_get_attribute(attributes, "label");
    if (!name)
        return be_fail(error, "the skeleton's point has no `label`; add the name of its keypoint");
    const uint32_t index =
        intern_point(&skeletons->labels[skeletons->current_label], name, strlen(name), error);
    bool is_outside, is_occluded;
    if (index == BE_NONE || !extend_points(skeletons, error) ||
        !parse_flag_attribute(attributes, "outside", &is_outside, error) ||
        !parse_flag_attribute(attributes, "occluded", &is_occluded, error))
        return false;
    double *point = skeletons->points + 3 * (size_t)index;
    if (point[2] > 0)
        return be_fail(error, "the skeleton has a second point \"%.60s\"; remove one", name);
    point[0] = position[0];
    point[1] = position[1];
    point[2] = is_outside ? 0 : is_occluded ? 1 : 2;
    return true;
}

void be_compute_skeleton_corners(const be_cvat_skeletons *skeletons, double corners[4]) {
    for (size_t axis = 0; axis < 2; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < 3 * skeletons->point_count; i += 3)
            if (skeletons->points[i + 2] > 0) {
                low = fmin(low, skeletons->points[i + axis]);
                high = fmax(high, skeletons->points[i + axis]);
            }
        corners[axis] = low <= high ? low : 0;
        corners[axis + 2] = low <= high ? high : 0;
    }
}

/* NULL after an error. */
static const be_skeleton *copy_skeleton(const be_cvat_skeleton_label *label, be_dataset *dataset,
                                        boxeval_error *error) {
    const size_t count = label->point_names.count;
    be_skeleton *skeleton = be_arena_alloc(&dataset->arena, 1, sizeof *skeleton);
    const char **names = be_arena_alloc(&dataset->arena, count, sizeof *names);
    be_skeleton_edge *edges = be_arena_alloc(&dataset->arena, label->edge_count, sizeof *edges);
    if (!skeleton || !names || !edges) {
        (void)be_fail_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const be_interned name = label->point_names.items[i];
        if (!(names[i] = be_dataset_copy_name(dataset, name.bytes, name.length, error)))
            return NULL;
    }
    *skeleton = (be_skeleton){.keypoint_count = (uint32_t)count, .names = names, .edges = edges};
    for (size_t i = 0; i < label->edge_count; i++)
        if (label->edges[i].from < count && label->edges[i].to < count)
            edges[skeleton->edge_count++] = label->edges[i];
    return skeleton;
}

bool be_declare_cvat_skeleton(const be_cvat_skeletons *skeletons, be_dataset *dataset, boxeval_error *error) {
    for (size_t i = 0; i < skeletons->label_names.count; i++) {
        const be_skeleton *skeleton = copy_skeleton(&skeletons->labels[i], dataset, error);
        if (!skeleton)
            return false;
        const be_interned name = skeletons->label_names.items[i];
        const uint32_t index = be_intern_find(&dataset->class_keys, name.bytes, name.length);
        if (index < dataset->class_count)
            dataset->classes[index].skeleton = skeleton;
        if (skeletons->label_names.count == 1)
            dataset->skeleton = *skeleton;
    }
    return true;
}

void be_cvat_skeletons_free(be_cvat_skeletons *skeletons) {
    for (size_t i = 0; i < skeletons->label_names.count; i++) {
        be_intern_free(&skeletons->labels[i].point_names);
        free(skeletons->labels[i].edges);
    }
    be_intern_free(&skeletons->label_names);
    free(skeletons->labels);
    free(skeletons->points);
}
