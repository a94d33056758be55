#include "formats/text/visdrone.h"

#include "base/error.h"
#include "detect/row_format.h"
#include "formats/text/lines.h"
#include "model/ignore_regions.h"

enum : uint8_t {
    LEFT,
    TOP,
    WIDTH,
    HEIGHT,
    SCORE,
    CLASS,
    TRUNCATION,
    OCCLUSION,
    FIELD_COUNT
};

/* The classes between these two are scored. */
enum : uint8_t {
    REGION_CLASS = 0,
    OTHERS_CLASS = 11
};
static const char *const class_names[OTHERS_CLASS - 1] = {
    "pedestrian", "people", "bicycle", "car", "van", "truck", "tricycle", "awning-tricycle", "bus", "motor"};

typedef struct visdrone_reader {
    be_line_reader lines;
    const be_source *source;
    uint32_t image;
    size_t first_image;
    size_t class_row_counts[OTHERS_CLASS + 1];
} visdrone_reader;

/* With spaces between them, eight numbers could be a YOLO pose, unless they end as a result does. */
static bool is_visdrone_row(const char *line) {
    double numbers[FIELD_COUNT];
    return be_scan_row(line, numbers, FIELD_COUNT) == FIELD_COUNT &&
           (be_is_delimited(line, !be_is_normalized(numbers + 1, 4)) ||
            (numbers[TRUNCATION] == -1 && numbers[OCCLUSION] == -1)) &&
           be_is_integer_in_range(numbers[CLASS], REGION_CLASS, OTHERS_CLASS) &&
           be_is_integer_in_range(numbers[TRUNCATION], -1, 2) &&
           be_is_integer_in_range(numbers[OCCLUSION], -1, 2);
}

/* The second row also counts, so that the reader reports a malformed first one. A table's header has no digit
 * first. */
bool be_is_visdrone(const be_input *input) {
    const char *first = input->first_text, *end = first + strcspn(first, "\r\n");
    return is_visdrone_row(first) ||
           (*first >= '0' && *first <= '9' && is_visdrone_row(end + strspn(end, "\r\n")));
}

static bool add_object(const visdrone_reader *reader, be_box box, uint32_t class_id, double score,
                       boxeval_error *error) {
    be_instances *objects = &reader->lines.dataset->instances;
    if (score != 0 && score != 1)
        return be_fail(error, "the score is %g, but a VisDrone label has 0 or 1; give the ground truth first",
                       score);
    if (class_id == REGION_CLASS)
        return be_instances_add(objects, reader->image, 0, box, NAN, BE_IGNORE_REGION_FLAGS, error);
    return class_id == OTHERS_CLASS ||
           be_instances_add(objects, reader->image, class_id - 1, box, NAN, score == 0 ? BE_CROWD : 0, error);
}

static bool parse_line(void *context, char *line, boxeval_error *error) {
    visdrone_reader *reader = context;
    be_instances *instances = &reader->lines.dataset->instances;
    double numbers[FIELD_COUNT];
    if (be_scan_row(line, numbers, FIELD_COUNT) != FIELD_COUNT)
        return be_fail_row(
            line, "a VisDrone row has 8: left, top, width, height, score, class, truncation and occlusion",
            error);
    if (!be_is_integer_in_range(numbers[CLASS], REGION_CLASS, OTHERS_CLASS))
        return be_fail(error, "the class is %g, but VisDrone's are 0 to 11; fix or remove the row",
                       numbers[CLASS]);
    const be_box box = {numbers[LEFT], numbers[TOP], numbers[WIDTH], numbers[HEIGHT]};
    const uint32_t class_id = (uint32_t)numbers[CLASS];
    reader->class_row_counts[class_id]++;
    reader->lines.dataset->scored_row_count +=
        numbers[TRUNCATION] == -1 && numbers[OCCLUSION] == -1; /* as in every result */
    /* A result's class index is its id until resolve_result_classes. */
    return instances->is_ground_truth
               ? add_object(reader, box, class_id, numbers[SCORE], error)
               : be_instances_add(instances, reader->image, class_id, box, numbers[SCORE], 0, error);
}

static bool read_file(void *context, const char *path, const char *name, boxeval_error *error) {
    visdrone_reader *reader = context;
    reader->image = be_add_file_image(reader->lines.dataset, path, name, reader->first_image, error);
    return reader->image != BE_NONE && be_read_lines(&reader->lines, path, reader->source, error);
}

static bool declare_classes(be_dataset *ground_truth, boxeval_error *error) {
    for (size_t i = 0; i < BE_COUNT(class_names); i++) {
        if (be_add_numbered_class(ground_truth, i + 1, error) == BE_NONE)
            return false;
        ground_truth->classes[i].name = class_names[i];
    }
    ground_truth->classes_declared = true;
    return true;
}

/* Against VisDrone labels, results get the standard names, and the join drops those of the two unscored
 * classes. But class 0 without an id above 9 may be the pedestrians of a model that counts from 0, so then
 * the join detects the class mapping. */
static bool resolve_result_classes(const visdrone_reader *reader, const be_dataset *ground_truth,
                                   size_t first_row, boxeval_error *error) {
    be_dataset *predictions = reader->lines.dataset;
    const size_t *row_counts = reader->class_row_counts;
    const bool has_visdrone_labels =
        ground_truth && ground_truth->format && strcmp(ground_truth->format, predictions->format) == 0;
    const bool has_standard_ids =
        has_visdrone_labels && !reader->lines.options->class_map &&
        (!row_counts[REGION_CLASS] || row_counts[OTHERS_CLASS - 1] || row_counts[OTHERS_CLASS]);
    uint32_t class_indices[OTHERS_CLASS + 1] = {};
    for (size_t id = 0; id <= OTHERS_CLASS; id++) {
        if (!row_counts[id])
            continue;
        if ((class_indices[id] = be_add_numbered_class(predictions, id, error)) == BE_NONE)
            return false;
        be_class *category = &predictions->classes[class_indices[id]];
        if (id == REGION_CLASS || id == OTHERS_CLASS)
            category->is_unscored = has_visdrone_labels;
        else if (has_standard_ids)
            category->name = class_names[id - 1];
    }
    for (size_t row = first_row; row < predictions->instances.count; row++)
        predictions->instances.class_index[row] = class_indices[predictions->instances.class_index[row]];
    return true;
}

bool be_read_visdrone(be_dataset *dataset, const be_input *input, const be_options *options,
                      boxeval_error *error) {
    visdrone_reader reader = {
        {dataset, options, parse_line, &reader, {}}, input->source, .first_image = dataset->image_count};
    const bool is_ground_truth = dataset->instances.is_ground_truth;
    const size_t first_row = dataset->instances.count;
    dataset->layout = BE_LAYOUT_XYWH;
    dataset->class_id_kind = BE_CLASS_ID_COCO;
    dataset->counts_scores = true;
    const bool ok = (!is_ground_truth || declare_classes(dataset, error)) &&
                    be_read_each_label_file(dataset, input, read_file, &reader, error);
    be_window_free(&reader.lines.text);
    if (!ok || !is_ground_truth)
        return ok && resolve_result_classes(&reader, input->ground_truth, first_row, error);
    const size_t others_count = reader.class_row_counts[OTHERS_CLASS];
    dataset->has_removed_records = others_count;
    be_add_note(&dataset->notes, BE_CODE_UNSCORED_ROWS, others_count,
                "dropped %zu object%s of VisDrone's unscored class 11 (others)", others_count,
                be_pluralize(others_count));
    return be_expand_ignore_regions(dataset, error);
}
