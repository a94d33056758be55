#include "formats/coco/keypoints.h"

#include "base/error.h"
#include "formats/coco/row.h"

typedef struct number_list {
    const double *numbers;
    size_t count;
    double *buffer; /* owns `numbers` if the record scan did not convert them */
} number_list;

static size_t count_elements(be_json_value array) {
    size_t count = 0;
    for (be_json_value element = {};
         array.length && array.bytes[0] == '[' && be_json_next_element(array, &element);)
        count++;
    return count;
}

uint32_t be_coco_count_keypoints(const be_json_record *record) {
    return (uint32_t)BE_MIN(count_elements(be_json_get_field(record, BE_COCO_KEYPOINTS)) / 3,
                            BE_MAX_KEYPOINTS);
}

/* A number that is not finite becomes NaN, which is an error only where OKS reads it. */
static bool convert_element(be_json_value element, double *number) {
    if (be_json_to_double(element, number))
        return true;
    *number = NAN;
    return be_json_is_number(element) || be_json_equals(element, "NaN") ||
           be_json_equals(element, "Infinity") || be_json_equals(element, "-Infinity");
}

static bool convert_list(number_list *list, be_json_value array, boxeval_error *error) {
    list->count = count_elements(array);
    if (list->count > 3 * (size_t)BE_MAX_KEYPOINTS)
        return be_fail(error, "\"keypoints\" has %zu values, and the limit is %d keypoints", list->count,
                       BE_MAX_KEYPOINTS);
    if (!(list->numbers = list->buffer = be_alloc(list->count, sizeof *list->buffer)))
        return be_fail_memory(error);
    size_t index = 0;
    for (be_json_value element = {}; be_json_next_element(array, &element); index++) {
        if (element.bytes[0] == '[')
            return be_fail(
                error,
                "\"keypoints\" has %zu nested arrays; write one flat array of %zu numbers: [x1, y1, "
                "v1, x2, ...]",
                list->count, 3 * list->count);
        if (!convert_element(element, &list->buffer[index]))
            return be_fail(error,
                           "\"keypoints\" contains %.*s, which is not a number; write [x1, y1, v1, x2, ...]",
                           BE_JSON_FORMAT_ARGS(element));
    }
    return true;
}

static bool read_list(number_list *list, const be_json_record *record, boxeval_error *error) {
    const be_json_value value = be_json_get_field(record, BE_COCO_KEYPOINTS);
    if (!value.length)
        return true;
    if (value.bytes[0] != '[')
        return be_fail(error, "\"keypoints\" is %.*s; write an array: [x1, y1, v1, x2, ...]",
                       BE_JSON_FORMAT_ARGS(value));
    *list = (number_list){record->list, record->list_count, NULL};
    return list->count || convert_list(list, value, error);
}

static bool read_declared_count(const be_json_record *record, uint32_t *count, boxeval_error *error) {
    double number;
    *count = BE_NONE;
    if (be_json_get_number(record, BE_COCO_KEYPOINT_COUNT, &number)) {
        *count = (uint32_t)ceil(fmin(fmax(number, 0), BE_MAX_KEYPOINTS));
        return number >= 0 || be_fail(error, "\"num_keypoints\" is %g; write a count, or omit it", number);
    }
    const be_json_value value = be_json_get_field(record, BE_COCO_KEYPOINT_COUNT);
    return !value.length ||
           be_fail(error, "\"num_keypoints\" is %.*s; write a count, or omit it", BE_JSON_FORMAT_ARGS(value));
}

uint32_t be_coco_get_expected_keypoint_count(const be_skeleton *gt_skeleton) {
    if (!gt_skeleton)
        return 0;
    return gt_skeleton->observed_count ? gt_skeleton->observed_count : gt_skeleton->keypoint_count;
}

/* The values per point. A prediction has pairs only if that fits the ground truth and triples do not. */
static bool choose_stride(size_t value_count, bool is_object, const be_skeleton *gt_skeleton, size_t *stride,
                          boxeval_error *error) {
    const size_t declared_count = gt_skeleton ? gt_skeleton->keypoint_count : 0;
    const size_t expected_count = be_coco_get_expected_keypoint_count(gt_skeleton);
    const bool fits_pairs = expected_count
                                ? value_count == 2 * expected_count || value_count == 2 * declared_count
                                : value_count % 3 != 0;
    *stride = !is_object && fits_pairs && value_count != 3 * expected_count ? 2 : 3;
    if (value_count % *stride == 0 && value_count / *stride <= BE_MAX_KEYPOINTS)
        return true;
    if (expected_count)
        return be_fail(
            error,
            "\"keypoints\" has %zu value%s, but the ground truth's %zu keypoints need %zu, or %zu as "
            "pairs",
            value_count, be_pluralize(value_count), expected_count, 3 * expected_count, 2 * expected_count);
    return be_fail(error,
                   "\"keypoints\" has %zu value%s; write three for each keypoint: [x1, y1, v1, x2, ...]",
                   value_count, be_pluralize(value_count));
}

bool be_coco_read_keypoints(be_instances *instances, const be_json_record *record,
                            const be_skeleton *gt_skeleton, uint8_t flags) {
    const bool is_object = instances->is_ground_truth;
    number_list list = {};
    uint32_t declared_count;
    size_t stride;
    boxeval_error error;
    bool ok;
    if (read_list(&list, record, &error) && read_declared_count(record, &declared_count, &error) &&
        choose_stride(list.count, is_object, gt_skeleton, &stride, &error))
        /* Exports of boxes alone write empty lists. */
        ok = (!list.count && (declared_count == 0 || declared_count == BE_NONE)) ||
             be_add_keypoints(instances, instances->count, list.numbers, list.count / stride, stride,
                              declared_count, flags);
    else
        ok = error.status != BOXEVAL_ERROR_MEMORY &&
             be_add_invalid_shape(instances, BE_SHAPE_KEYPOINTS, instances->count, error.message);
    free(list.buffer);
    return ok;
}

/* Leaves the skeleton undeclared if a name is invalid. */
static bool read_names(be_dataset *dataset, be_skeleton *skeleton, be_json_value list, size_t count) {
    const char **names = be_arena_alloc(&dataset->arena, count, sizeof *names);
    if (!names)
        return false;
    size_t index = 0;
    for (be_json_value element = {}; be_json_next_element(list, &element); index++) {
        be_json_text text;
        boxeval_error error;
        be_json_to_text(element, &text);
        if (!(names[index] = be_dataset_copy_name(dataset, text.bytes, text.length, &error)))
            return error.status != BOXEVAL_ERROR_MEMORY;
    }
    skeleton->names = names;
    skeleton->keypoint_count = (uint32_t)count;
    return true;
}

static bool read_edge(be_json_value pair, uint32_t keypoint_count, be_skeleton_edge *edge) {
    if (count_elements(pair) != 2)
        return false;
    double ends[2] = {};
    be_json_value element = {};
    for (size_t i = 0; i < 2; i++)
        if (!be_json_next_element(pair, &element) || !be_json_to_double(element, &ends[i]) || ends[i] < 0 ||
            ends[i] > keypoint_count)
            return false;
    *edge = (be_skeleton_edge){(uint32_t)ends[0], (uint32_t)ends[1]};
    return true;
}

/* COCO numbers the keypoints from 1, and some exporters from 0. */
static bool read_edges(be_dataset *dataset, be_skeleton *skeleton, be_json_value list) {
    const size_t count = count_elements(list);
    if (!count || count > BE_MAX_SKELETON_EDGES)
        return true;
    be_skeleton_edge *edges = be_arena_alloc(&dataset->arena, count, sizeof *edges);
    if (!edges)
        return false;
    uint32_t base = 1, max_index = 0;
    be_json_value pair = {};
    for (size_t i = 0; i < count; i++) {
        if (!be_json_next_element(list, &pair) || !read_edge(pair, skeleton->keypoint_count, &edges[i]))
            return true;
        base = BE_MIN(base, BE_MIN(edges[i].from, edges[i].to));
        max_index = BE_MAX(max_index, BE_MAX(edges[i].from, edges[i].to));
    }
    for (size_t i = 0; i < count; i++)
        edges[i] = (be_skeleton_edge){edges[i].from - base, edges[i].to - base};
    skeleton->edges = edges;
    skeleton->edge_count = max_index - base < skeleton->keypoint_count ? count : 0;
    return true;
}

bool be_coco_read_skeleton(be_dataset *dataset, be_class *category, be_json_value names,
                           be_json_value edges) {
    const size_t count = count_elements(names);
    if (!count || count > BE_MAX_KEYPOINTS)
        return true;
    be_skeleton *skeleton = be_arena_alloc_zero(&dataset->arena, 1, sizeof *skeleton);
    if (!skeleton || !read_names(dataset, skeleton, names, count) ||
        (skeleton->names && !read_edges(dataset, skeleton, edges)))
        return false;
    category->skeleton = skeleton->names ? skeleton : NULL;
    if (skeleton->names && !dataset->skeleton.names)
        be_copy_keypoint_names(&dataset->skeleton, skeleton);
    return true;
}
