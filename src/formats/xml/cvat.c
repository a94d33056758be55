#include "formats/xml/cvat.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/path.h"
#include "formats/xml/cvat_objects.h"
#include "formats/xml/cvat_skeletons.h"
#include "formats/xml/scanner.h"

#define DEFAULT_SUBSET "default"
#define PROJECT_TASK "meta/project/tasks/task"
#define LABEL "/labels/label"
#define SKELETON_POINT "image/skeleton/points"
constexpr size_t MIN_SHAPE_BYTES = 100; /* as CVAT writes them */
constexpr size_t MAX_ESTIMATED_ROWS = (size_t)1 << 20;
constexpr size_t SEARCH_BYTES = 64 << 10;

static const char *const element_names[BE_CVAT_TYPE_COUNT] = {[BE_CVAT_BOX] = "box",
                                                              [BE_CVAT_SKELETON] = "skeleton",
                                                              [BE_CVAT_POLYGON] = "polygon",
                                                              [BE_CVAT_ELLIPSE] = "ellipse",
                                                              [BE_CVAT_MASK] = "mask"};

enum element_kind : uint8_t {
    OTHER = 1,
    IMAGE,
    MISPLACED,
    TRACK,
    POINT,
    TAG,
    UNSUPPORTED_SHAPE,
    FIRST_SHAPE, /* plus the be_cvat_shape_type */
};

typedef struct cvat_reader {
    be_dataset *dataset;
    const be_options *options;
    uint32_t image; /* BE_NONE in an invalid image, or in another subset */
    be_cvat_image contents;
    be_cvat_shape shape; /* the one being read */
    be_cvat_skeletons skeletons;
    be_string_buffer label_name; /* of the <label> being read */
    bool is_sublabel;
    bool in_shape, in_tag;
    char property[32]; /* the name of the <attribute> being read */
    size_t unsupported_shape_count;
    const char *subset; /* the one to read; NULL for all images */
    char task_id[32];   /* of the <task> being read */
    bool task_is_video;
    be_intern video_task_ids;
} cvat_reader;

bool be_is_cvat(const be_input *input) {
    return *input->head == '<' && strstr(input->head, "<annotations") && !strstr(input->head, "<bndbox");
}

static bool read_shape_attribute(be_cvat_shape *shape, const char *name, const char *text,
                                 boxeval_error *error) {
    if (*name == 'g' && strcmp(name, "group_id") == 0)
        return !*text || be_xml_parse_number(name, text, &shape->group_id, error);
    const bool is_rotatable = shape->type == BE_CVAT_BOX || shape->type == BE_CVAT_ELLIPSE;
    return (is_rotatable && be_casecmp(name, "rotation") == 0) ||
           be_set_xml_property(&shape->object, name, text, error);
}

static bool start_shape(cvat_reader *reader, be_cvat_shape_type type, const char **attributes,
                        boxeval_error *error) {
    be_cvat_shape *shape = &reader->shape;
    reader->in_shape = true;
    *shape = (be_cvat_shape){be_make_xml_object(reader->dataset), type,
                             .first_value = reader->contents.value_count};
    const char *label = be_xml_get_attribute(attributes, "label");
    if (label && (shape->object.class_index =
                      be_add_named_class(reader->dataset, label, strlen(label), error)) == BE_NONE)
        return false;
    for (const char **pair = attributes; *pair; pair += 2)
        if (!read_shape_attribute(shape, pair[0], pair[1], error))
            return false;
    return type == BE_CVAT_SKELETON ? be_start_skeleton(&reader->skeletons, label ? label : "", error)
                                    : be_read_cvat_geometry(&reader->contents, shape, attributes, error);
}

static bool read_skeleton_point(cvat_reader *reader, const char **attributes, boxeval_error *error) {
    be_cvat_image *contents = &reader->contents;
    const size_t first = contents->value_count;
    const bool ok =
        be_read_cvat_points(contents, attributes, error) &&
        (contents->value_count == first + 2 ||
         be_fail(error, "the skeleton's point has several positions; give `points` one, such as \"1,2\"")) &&
        be_set_skeleton_point(&reader->skeletons, attributes, contents->values + first, error);
    contents->value_count = first;
    return ok;
}

static bool end_shape(cvat_reader *reader, boxeval_error *error) {
    be_cvat_image *contents = &reader->contents;
    be_cvat_shape *shape = &reader->shape;
    if (shape->type == BE_CVAT_SKELETON) {
        be_compute_skeleton_corners(&reader->skeletons, shape->object.corners);
        if (!be_append_cvat_values(contents, reader->skeletons.points, 3 * reader->skeletons.point_count,
                                   error))
            return false;
    }
    if (!be_check_xml_object(&shape->object, error))
        return false;
    if (!BE_RESERVE(contents->shapes, contents->shape_capacity, contents->shape_count + 1))
        return be_fail_memory(error);
    shape->value_count = contents->value_count - shape->first_value;
    contents->shapes[contents->shape_count++] = *shape;
    return true;
}

/* CVAT calls the subset of a task that has none "default". */
static const char *get_subset(const char **attributes) {
    const char *subset = be_xml_get_attribute(attributes, "subset");
    return subset && *subset ? subset : DEFAULT_SUBSET;
}

static bool apply_video_task(cvat_reader *reader, const char **attributes, boxeval_error *error) {
    const char *task_id = be_xml_get_attribute(attributes, "task_id");
    return !task_id || be_intern_find(&reader->video_task_ids, task_id, strlen(task_id)) == BE_NONE ||
           be_apply_image_field(reader->dataset, reader->image, "video_id", task_id, reader->options, error);
}

static bool start_image(cvat_reader *reader, const char **attributes, boxeval_error *error) {
    reader->image = BE_NONE;
    if (reader->subset && be_casecmp(get_subset(attributes), reader->subset) != 0)
        return true;
    const char *name = be_xml_get_attribute(attributes, "name");
    if (!name || !*name)
        return be_fail(error, "the image has no `name`; add its file name");
    const size_t previous_count = reader->dataset->image_count;
    const uint32_t index = be_add_image(reader->dataset, name, strlen(name), error);
    if (index == BE_NONE)
        return false;
    if (index < previous_count && reader->dataset->instances.is_ground_truth)
        return be_fail(error, "a second image is named \"%s\"; rename it, or export one task at a time",
                       name);
    reader->image = index;
    be_image *image = &reader->dataset->images[index];
    for (const char **pair = attributes; *pair; pair += 2) {
        double *size = strcmp(*pair, "width") == 0    ? &image->width
                       : strcmp(*pair, "height") == 0 ? &image->height
                                                      : NULL;
        if ((size && !be_xml_parse_number(pair[0], pair[1], size, error)) ||
            !be_apply_image_field(reader->dataset, index, pair[0], pair[1], reader->options, error))
            return false;
    }
    return apply_video_task(reader, attributes, error);
}

/* The direct children of an image have the kinds from TAG on. */
static int classify_element(void *, const char *path) {
    const char *name = be_get_basename(path);
    if (strncmp(path, "meta/", strlen("meta/")) == 0 || strncmp(path, "track/", strlen("track/")) == 0)
        return OTHER;
    if (strcmp(name, "image") == 0)
        return name == path ? IMAGE : MISPLACED;
    const bool is_image_child =
        strncmp(path, "image/", strlen("image/")) == 0 && name == path + strlen("image/");
    if (strcmp(path, SKELETON_POINT) == 0)
        return POINT;
    for (be_cvat_shape_type type = 0; type < BE_CVAT_TYPE_COUNT; type++)
        if (strcmp(name, element_names[type]) == 0)
            return is_image_child ? FIRST_SHAPE + (int)type : MISPLACED;
    if (is_image_child)
        return strcmp(name, "tag") == 0 ? TAG : UNSUPPORTED_SHAPE;
    return strcmp(path, "track") == 0 ? TRACK : OTHER;
}

static bool on_start(void *context, const be_xml_element *element, const char **attributes,
                     boxeval_error *error) {
    cvat_reader *reader = context;
    const int kind = element->kind;
    const char *name = kind == OTHER ? be_xml_get_attribute(attributes, "name") : NULL;
    *reader->property = '\0';
    if (name)
        strncat(reader->property, name, sizeof reader->property - 1);
    if (kind == IMAGE)
        return start_image(reader, attributes, error);
    if (kind == MISPLACED)
        return be_fail(error,
                       "annotations/%.80s is misplaced; put each shape directly in an <image>, and each "
                       "<image> directly in <annotations>",
                       element->path);
    if (kind == TRACK)
        return be_fail(error, "this is CVAT for video, which names no images; export as \"CVAT for images\"");
    if (kind == POINT && reader->in_shape && !reader->shape.object.is_invalid)
        return read_skeleton_point(reader, attributes, error);
    if (kind < TAG || reader->image == BE_NONE)
        return true;
    if (kind >= FIRST_SHAPE)
        return start_shape(reader, (be_cvat_shape_type)(kind - FIRST_SHAPE), attributes, error);
    reader->in_tag = kind == TAG;
    reader->unsupported_shape_count += !reader->in_tag;
    return true;
}

/* `path` is relative to a <label>. One with a <parent> is a keypoint of that skeleton, and not a class. */
static bool end_label_element(cvat_reader *reader, const char *path, const char *text, boxeval_error *error) {
    be_string_buffer *name = &reader->label_name;
    if (strcmp(path, "/name") == 0) {
        name->length = 0;
        be_string_append(name, text);
        return !name->failed || be_fail_memory(error);
    }
    if (strcmp(path, "/svg") == 0 && *text)
        return be_read_skeleton_svg(&reader->skeletons, be_string_get(name), text, error);
    if (strcmp(path, "/parent") == 0 && *text) {
        reader->is_sublabel = true;
        return be_declare_skeleton_point(&reader->skeletons, text, be_string_get(name), error);
    }
    if (*path)
        return true;
    const size_t length = reader->is_sublabel ? 0 : name->length;
    reader->is_sublabel = false;
    name->length = 0;
    reader->dataset->classes_declared = reader->dataset->instances.is_ground_truth;
    return !length || be_add_named_class(reader->dataset, name->bytes, length, error) != BE_NONE;
}

/* `path` is relative to a project's <task>. Only a task made from a video has a source or interpolation mode.
 */
static bool end_task_element(cvat_reader *reader, const char *path, const char *text, boxeval_error *error) {
    if (strcmp(path, "/id") == 0)
        be_format(reader->task_id, sizeof reader->task_id, "%s", text);
    reader->task_is_video |= (strcmp(path, "/source") == 0 && *text) ||
                             (strcmp(path, "/mode") == 0 && strcmp(text, "interpolation") == 0);
    if (*path || !reader->task_is_video)
        return true;
    reader->task_is_video = false;
    return be_intern_add(&reader->video_task_ids, reader->task_id, strlen(reader->task_id)) != BE_NONE ||
           be_fail_memory(error);
}

/* `path` is relative to a <label> or a <task>. A skeleton's <svg> may also be a container. */
static bool is_metadata_text(const char *path, be_xml_content content) {
    static const char *const paths[] = {"/name", "/parent", "/id", "/mode", "/source"};
    for (size_t i = 0; i < BE_COUNT(paths); i++)
        if (strcmp(path, paths[i]) == 0)
            return true;
    return content == BE_XML_MIXED && strcmp(path, "/svg") == 0;
}

static bool on_end(void *context, const be_xml_element *element, be_xml_content content, const char *text,
                   boxeval_error *error) {
    cvat_reader *reader = context;
    if (element->kind == IMAGE)
        return be_add_cvat_objects(reader->dataset, reader->image, &reader->contents, error);
    if (element->kind >= TAG) {
        const bool was_shape = reader->in_shape;
        reader->in_shape = reader->in_tag = false;
        return !was_shape || reader->shape.object.is_invalid || end_shape(reader, error);
    }
    const char *path = element->path;
    const char *label = strncmp(path, "meta/", strlen("meta/")) == 0 ? strstr(path, LABEL) : NULL;
    if (label || strncmp(path, PROJECT_TASK, strlen(PROJECT_TASK)) == 0) {
        path = label ? label + strlen(LABEL) : path + strlen(PROJECT_TASK);
        return (!is_metadata_text(path, content) || be_check_xml_text(element, content, error)) &&
               (label ? end_label_element : end_task_element)(reader, path, text, error);
    }
    if ((reader->in_tag || reader->in_shape) &&
        (content == BE_XML_MIXED ||
         (content == BE_XML_CHILDREN && strcmp(be_get_basename(path), "attribute") == 0)))
        return be_check_xml_text(element, content, error);
    if (reader->in_tag)
        return be_apply_image_field(reader->dataset, reader->image, reader->property, text, reader->options,
                                    error);
    return !reader->in_shape || strncmp(path, SKELETON_POINT, strlen(SKELETON_POINT)) == 0 ||
           be_set_xml_property(&reader->shape.object, reader->property, text, error);
}

static void on_record_error(void *context) {
    ((cvat_reader *)context)->shape.object.is_invalid = true;
}

static int classify_image(void *, const char *path) {
    return strcmp(path, "image") == 0;
}

static bool collect_subset(void *context, const be_xml_element *, const char **attributes,
                           boxeval_error *error) {
    return be_add_record_split(context, get_subset(attributes), error);
}

/* Sets `*is_found` if whitespace and "subset", in any case, occur in `source`, as that attribute requires. */
static bool search_subset_attribute(const be_source *source, bool *is_found, boxeval_error *error) {
    static const char name[] = "subset";
    be_window window = {};
    bool ok = true;
    uint8_t has_match = false;
    for (size_t offset = 0; ok && !has_match && offset < source->size; offset += SEARCH_BYTES) {
        ok = be_window_load(&window, source, offset, SEARCH_BYTES + strlen(name), error);
        const unsigned char *bytes = (const unsigned char *)window.bytes;
        for (size_t i = 0; i < window.length; i++) { /* without a branch, so that it is vectorized */
            uint8_t is_match = bytes[i] <= ' ';
#pragma GCC unroll 6
            for (size_t k = 0; k < sizeof name - 1; k++)
                is_match &= (bytes[i + 1 + k] | 0x20) == name[k];
            has_match |= is_match;
        }
    }
    be_window_free(&window);
    *is_found = has_match;
    return ok;
}

/* The default depends on all the subsets, so a first pass lists them. Only a project's export has any. */
static bool select_subset(cvat_reader *reader, const be_input *input, boxeval_error *error) {
    be_dataset *dataset = reader->dataset;
    const be_xml_reader xml_reader = {.root = "annotations",
                                      .kind = "CVAT",
                                      .classify = classify_image,
                                      .start = collect_subset,
                                      .context = dataset};
    dataset->split_name_count = 0;
    bool has_subsets;
    if (!search_subset_attribute(input->source, &has_subsets, error) ||
        (has_subsets && !be_read_xml(input->source, &xml_reader, error)))
        return false;
    if (dataset->split_name_count == 1 && strcmp(dataset->split_names[0], DEFAULT_SUBSET) == 0)
        dataset->split_name_count = 0;
    return be_select_record_split(dataset, input, "subset", reader->options, &reader->subset, error);
}

bool be_read_cvat(be_dataset *dataset, const be_input *input, const be_options *options,
                  boxeval_error *error) {
    dataset->layout = BE_LAYOUT_XYXY;
    dataset->class_id_kind = BE_CLASS_ID_NONE;
    dataset->counts_scores = true;
    cvat_reader reader = {.dataset = dataset, .options = options, .image = BE_NONE};
    reader.contents.skipped_shapes = options->skipped_shapes;
    const be_xml_reader xml_reader = {"annotations", "CVAT",  classify_element,    on_start,
                                      on_end,        &reader, options->error_list, on_record_error};
    /* Reserving the estimated total at once keeps the columns on huge pages. */
    const size_t estimated_count = BE_MIN(input->source->size / MIN_SHAPE_BYTES, MAX_ESTIMATED_ROWS);
    const bool ok =
        select_subset(&reader, input, error) &&
        be_instances_reserve(&dataset->instances, dataset->instances.count + estimated_count, error) &&
        be_dataset_begin_source_file(dataset, input->source->name, error) &&
        be_read_xml(input->source, &xml_reader, error) &&
        be_declare_cvat_skeleton(&reader.skeletons, dataset, error);
    be_cvat_skeletons_free(&reader.skeletons);
    be_string_free(&reader.label_name);
    free(reader.contents.shapes);
    free(reader.contents.values);
    be_intern_free(&reader.video_task_ids);
    if (!ok)
        return false;
    be_add_note(
        &dataset->notes, BE_CODE_SHAPES_WITHOUT_BOXES, reader.unsupported_shape_count,
        "%zu line, point or cuboid shape%s skipped; boxes, polygons, masks, ellipses and skeletons count",
        reader.unsupported_shape_count, be_pluralize(reader.unsupported_shape_count));
    be_add_grouped_shapes_note(dataset, &reader.contents);
    return true;
}
