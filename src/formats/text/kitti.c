#include "formats/text/kitti.h"

#include "base/ascii.h"
#include "base/error.h"
#include "formats/text/lines.h"
#include "model/ignore_regions.h"

/* The numbers after the class. Those between the box and the score describe the object in 3D. */
enum : uint8_t {
    OCCLUDED = 1,
    LEFT = 3,
    TOP,
    RIGHT,
    BOTTOM,
    SCORE = 14,
    MAX_NUMBERS
};

typedef struct kitti_reader {
    be_line_reader lines;
    const be_source *source;
    uint32_t image;
    size_t first_image;
} kitti_reader;

/* A class name may contain spaces, so it ends before the first token that is a number. */
static size_t get_name_length(const char *line) {
    const char *end = line;
    for (const char *next = line; !be_is_line_end(*next); next = be_skip_blanks(end)) {
        double number;
        if ((unsigned char)*next <= '9' && be_scan_numbers(&(const char *){next}, &number, 1))
            break;
        for (end = next + 1; (unsigned char)*end > ' ';)
            end++;
    }
    return (size_t)(end - line);
}

bool be_is_kitti(const be_input *input) {
    double numbers[MAX_NUMBERS];
    const size_t length = get_name_length(input->first_text);
    /* Pose rows can have as many numbers. */
    return length && *input->first_text != '#' &&
           !(input->ground_truth && input->ground_truth->keypoint_value_count) &&
           be_scan_row(input->first_text + length, numbers, MAX_NUMBERS) >= SCORE &&
           be_is_integer_in_range(numbers[OCCLUDED], -1, 3);
}

static bool fail_row(const char *text, size_t count, bool is_ground_truth, boxeval_error *error) {
    if (count >= SCORE)
        return be_fail(error, is_ground_truth
                                  ? "the KITTI row ends in a score; give the ground truth first"
                                  : "the KITTI row has no score, so predictions cannot be ranked; add "
                                    "it as field 16, and check that the ground truth comes first");
    return be_fail_row(text,
                       is_ground_truth ? "a KITTI label has a class name and 14 numbers"
                                       : "a KITTI result has a class name and 15 numbers",
                       error);
}

static bool parse_line(void *context, char *line, boxeval_error *error) {
    const kitti_reader *reader = context;
    be_dataset *dataset = reader->lines.dataset;
    const bool is_ground_truth = dataset->instances.is_ground_truth;
    double numbers[MAX_NUMBERS];
    line += *line == '"'; /* a spreadsheet or R quotes the class, or the whole row */
    size_t length = get_name_length(line);
    const size_t count = length ? be_scan_row(line + length, numbers, MAX_NUMBERS) : 0;
    if (count != (is_ground_truth ? SCORE : MAX_NUMBERS))
        return fail_row(line + length, count, is_ground_truth, error);
    length -= length > 1 && line[length - 1] == '"';
    const be_box box = {numbers[LEFT], numbers[TOP], numbers[RIGHT], numbers[BOTTOM]};
    if (length == strlen("DontCare") && be_ncasecmp(line, "DontCare", length) == 0)
        return !is_ground_truth || be_instances_add(&dataset->instances, reader->image, 0, box, NAN,
                                                    BE_IGNORE_REGION_FLAGS, error);
    const uint32_t class_index = be_add_named_class(dataset, line, length, error);
    return class_index != BE_NONE && be_instances_add(&dataset->instances, reader->image, class_index, box,
                                                      is_ground_truth ? NAN : numbers[SCORE], 0, error);
}

static bool read_file(void *context, const char *path, const char *name, boxeval_error *error) {
    kitti_reader *reader = context;
    reader->image = be_add_file_image(reader->lines.dataset, path, name, reader->first_image, error);
    return reader->image != BE_NONE && be_read_lines(&reader->lines, path, reader->source, error);
}

bool be_read_kitti(be_dataset *dataset, const be_input *input, const be_options *options,
                   boxeval_error *error) {
    kitti_reader reader = {
        {dataset, options, parse_line, &reader, {}}, input->source, .first_image = dataset->image_count};
    dataset->layout = BE_LAYOUT_XYXY;
    const bool ok = be_read_each_label_file(dataset, input, read_file, &reader, error);
    be_window_free(&reader.lines.text);
    return ok && (!dataset->instances.is_ground_truth || be_expand_ignore_regions(dataset, error));
}
