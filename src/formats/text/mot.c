#include "formats/text/mot.h"

#include "base/error.h"
#include "base/path.h"
#include "detect/row_format.h"
#include "formats/text/lines.h"
#include "formats/text/mot_sequence.h"

/* SCORE is a flag in labels. MOT15 and results have world coordinates or -1 from CLASS on. */
enum : uint8_t {
    FRAME,
    TRACK,
    LEFT,
    TOP,
    WIDTH,
    HEIGHT,
    SCORE,
    CLASS,
    MAX_NUMBERS = 10
};

/* The classes of MOT16 and later. */
enum : int8_t {
    NO_CLASS = -1,
    PEDESTRIAN = 1,
    NON_MOTORIZED_VEHICLE = 6,
    LAST_CLASS = 13
};
/* A person on a vehicle, a static person, a distractor and a reflection. */
constexpr unsigned DISTRACTOR_CLASSES = 1U << 2 | 1U << 7 | 1U << 8 | 1U << 12;

typedef struct mot_reader {
    be_line_reader lines;
    const be_source *source;
    be_intern sequence_names;
    be_mot_sequence sequence;
    unsigned distractor_classes;
    uint32_t *image_by_frame; /* the index plus one; a cache for the current sequence */
    size_t cached_frame_count, frame_capacity;
    double previous_frame, previous_track;
    size_t track_start_count,
        restart_count; /* steps back to an earlier frame, with a higher track id or not */
    size_t excluded_count, other_class_count;
    uint32_t class_index;
    double class_number; /* of `class_index` */
    bool has_class_numbers;
} mot_reader;

/* Rows of 8 numbers are VisDrone's, and spaces are YOLO's, unless the file's name or the labels say
 * otherwise. */
bool be_is_mot(const be_input *input) {
    double numbers[MAX_NUMBERS];
    const char *row = input->first_text;
    const size_t count = be_scan_row(row, numbers, MAX_NUMBERS);
    if (count <= SCORE || !be_is_integer_in_range(numbers[FRAME], 0, INT32_MAX) ||
        !be_is_integer_in_range(numbers[TRACK], -1, 1e18) || be_is_normalized(numbers + LEFT, 4))
        return false;
    return (be_is_delimited(row, count > CLASS + 1) && count != CLASS + 1) ||
           be_has_mot_name(input->first_text_path, true) || be_has_mot_name(input->first_text_path, false) ||
           (input->ground_truth && input->ground_truth->has_frames);
}

static uint32_t get_frame_image(mot_reader *reader, double number, boxeval_error *error) {
    const size_t frame_count = reader->sequence.frame_count;
    if (!be_is_integer_in_range(number, frame_count != 0,
                                frame_count ? (double)frame_count : BE_MAX_FRAMES)) {
        (void)be_fail(error,
                      frame_count ? "frame %.15g is not among the frames 1 to %zu that seqinfo.ini declares; "
                                    "correct one of them"
                                  : "frame %.15g is not an integer from 0 to %zu; fix or remove the row",
                      number, frame_count ? frame_count : (size_t)BE_MAX_FRAMES);
        return BE_NONE;
    }
    const size_t frame = (size_t)number;
    if (frame < reader->cached_frame_count && reader->image_by_frame[frame])
        return reader->image_by_frame[frame] - 1;
    const uint32_t image =
        be_add_frame(reader->lines.dataset, &reader->sequence, frame, reader->lines.options, error);
    /* The cache grows no faster than the file. */
    if (image == BE_NONE || frame > reader->lines.text.length)
        return image;
    if (!BE_RESERVE(reader->image_by_frame, reader->frame_capacity, frame + 1)) {
        (void)be_fail_memory(error);
        return BE_NONE;
    }
    while (reader->cached_frame_count <= frame)
        reader->image_by_frame[reader->cached_frame_count++] = 0;
    reader->image_by_frame[frame] = image + 1;
    return image;
}

/* World coordinates are not all integers. */
static double get_class_number(const double *numbers, size_t count) {
    const bool is_class = count > CLASS && be_is_integer_in_range(numbers[CLASS], 0, INT32_MAX) &&
                          (count < MAX_NUMBERS || (numbers[CLASS + 1] == trunc(numbers[CLASS + 1]) &&
                                                   numbers[CLASS + 2] == trunc(numbers[CLASS + 2])));
    return is_class ? numbers[CLASS] : NO_CLASS;
}

static bool select_class(mot_reader *reader, double number, boxeval_error *error) {
    be_dataset *dataset = reader->lines.dataset;
    if (number == reader->class_number)
        return true;
    reader->has_class_numbers |= number != NO_CLASS;
    reader->class_index = number == NO_CLASS ? be_add_implicit_class(dataset, "pedestrian", error)
                                             : be_add_numbered_class(dataset, (size_t)number, error);
    reader->class_number = reader->class_index == BE_NONE ? NAN : number;
    return reader->class_index != BE_NONE;
}

/* As in TrackEval: only flagged pedestrians count, and distractors absorb the predictions that match them. */
static bool add_object(mot_reader *reader, uint32_t image, be_box box, double flag, double class_number,
                       boxeval_error *error) {
    be_instances *objects = &reader->lines.dataset->instances;
    const size_t name_count = reader->sequence.class_count;
    if (!be_is_integer_in_range(flag, -1, 1))
        return be_fail(
            error,
            "field 7 is %g, where a MOTChallenge label has a flag of 0 or 1; if these are results, "
            "give the ground truth first",
            flag);
    if (name_count)
        return (be_is_integer_in_range(class_number, 1, (double)name_count) ||
                be_fail(error,
                        "field 8 is not among the classes 1 to %zu of labels.txt; fix the row or the names",
                        name_count)) &&
               select_class(reader, class_number, error) &&
               be_instances_add(objects, image, reader->class_index, box, NAN, flag == 0 ? BE_IGNORE : 0,
                                error);
    if (class_number == 0 || class_number > LAST_CLASS)
        return be_fail(error,
                       "class %.0f is not one of MOTChallenge's, 1 to %d; number other classes from 1, and "
                       "list their names in gt/labels.txt",
                       class_number, LAST_CLASS);
    const bool is_pedestrian = class_number <= PEDESTRIAN,
               is_distractor = !is_pedestrian && reader->distractor_classes >> (unsigned)class_number & 1;
    reader->other_class_count += !is_pedestrian && flag != 0;
    if (!is_distractor && (!is_pedestrian || flag == 0)) {
        reader->excluded_count++;
        return true;
    }
    return select_class(reader, NO_CLASS, error) &&
           be_instances_add(objects, image, reader->class_index, box, NAN, is_distractor ? BE_IGNORE : 0,
                            error);
}

static bool parse_line(void *context, char *line, boxeval_error *error) {
    mot_reader *reader = context;
    be_instances *instances = &reader->lines.dataset->instances;
    double numbers[MAX_NUMBERS];
    const size_t count = be_scan_row(line, numbers, MAX_NUMBERS);
    if (count <= SCORE)
        return be_fail_row(
            line,
            "a MOTChallenge row has frame, id, left, top, width, height, score or flag, and up to 3 more",
            error);
    const uint32_t image = get_frame_image(reader, numbers[FRAME], error);
    if (image == BE_NONE)
        return false;
    if (numbers[FRAME] < reader->previous_frame)
        ++*(numbers[TRACK] > reader->previous_track ? &reader->track_start_count : &reader->restart_count);
    reader->previous_frame = numbers[FRAME];
    reader->previous_track = numbers[TRACK];
    const be_box box = {numbers[LEFT], numbers[TOP], numbers[WIDTH], numbers[HEIGHT]};
    const double class_number = get_class_number(numbers, count);
    reader->lines.dataset->scored_row_count +=
        numbers[SCORE] == -1; /* a tracker's placeholder, and no flag */
    if (instances->is_ground_truth)
        return add_object(reader, image, box, numbers[SCORE], class_number, error);
    return select_class(reader, class_number, error) &&
           be_instances_add(instances, image, reader->class_index, box, numbers[SCORE], 0, error);
}

static bool declare_classes(mot_reader *reader, boxeval_error *error) {
    for (size_t i = 0; i < reader->sequence.class_count; i++) {
        if (!select_class(reader, (double)i + 1, error))
            return false;
        be_class *category = &reader->lines.dataset->classes[reader->class_index];
        const char *name = reader->sequence.class_names[i];
        if (category->name && strcmp(category->name, name) != 0)
            return be_fail(
                error,
                "class %zu is \"%.60s\" in labels.txt, but \"%.60s\" in another sequence; use one list",
                i + 1, name, category->name);
        category->name = name;
    }
    return true;
}

static bool begin_sequence(mot_reader *reader, boxeval_error *error) {
    const be_mot_sequence *sequence = &reader->sequence;
    be_dataset *dataset = reader->lines.dataset;
    const size_t name_count = reader->sequence_names.count;
    const uint32_t index = be_intern_add(&reader->sequence_names, sequence->name, strlen(sequence->name));
    if (index != name_count)
        return index == BE_NONE
                   ? be_fail_memory(error)
                   : be_fail(error,
                             "another file is also of the sequence \"%.80s\"; give a directory with "
                             "one file for each sequence",
                             sequence->name);
    reader->distractor_classes =
        DISTRACTOR_CLASSES |
        (strncmp(sequence->name, "MOT20", strlen("MOT20")) == 0 ? 1U << NON_MOTORIZED_VEHICLE : 0);
    reader->cached_frame_count = 0;
    reader->previous_frame = 0;
    dataset->omits_backgrounds |= dataset->instances.is_ground_truth && !sequence->frame_count;
    for (size_t frame = 1; frame <= sequence->frame_count; frame++)
        if (be_add_frame(dataset, sequence, frame, reader->lines.options, error) == BE_NONE)
            return false;
    return declare_classes(reader, error);
}

static bool read_file(void *context, const char *path, const char *, boxeval_error *error) {
    mot_reader *reader = context;
    return be_read_mot_sequence(&reader->sequence, reader->lines.dataset, path, error) &&
           (begin_sequence(reader, error) || be_fail_at(error, "%s", path)) &&
           be_read_lines(&reader->lines, path, reader->source, error);
}

/* A sequence's directory has both gt.txt and det.txt. */
static bool read_files(mot_reader *reader, const be_input *input, boxeval_error *error) {
    be_dataset *dataset = reader->lines.dataset;
    size_t file_count = 0;
    for (size_t i = 0; input->files && i < input->files->count; i++) {
        const char *path = input->files->paths[i];
        if (be_has_mot_name(path, dataset->instances.is_ground_truth) && ++file_count &&
            !read_file(reader, path, NULL, error))
            return false;
    }
    return file_count || be_read_each_label_file(dataset, input, read_file, reader, error);
}

static bool finish_dataset(const mot_reader *reader, const char *path, boxeval_error *error) {
    be_dataset *dataset = reader->lines.dataset;
    dataset->layout = BE_LAYOUT_XYWH;
    dataset->has_frames = dataset->is_line_based = true;
    dataset->is_ordered_by_track = reader->track_start_count && !reader->restart_count;
    dataset->has_removed_records |= reader->excluded_count != 0;
    dataset->class_id_kind = reader->has_class_numbers ? BE_CLASS_ID_COCO : BE_CLASS_ID_NONE;
    dataset->classes_declared = reader->has_class_numbers && dataset->instances.is_ground_truth;
    be_add_note(
        &dataset->notes, BE_CODE_MOT_ROWS_EXCLUDED, reader->excluded_count,
        "excluded %zu label%s with the flag 0, or of a class that is neither pedestrian nor distractor, as "
        "MOTChallenge does",
        reader->excluded_count, be_pluralize(reader->excluded_count));
    be_add_note(
        &dataset->notes, BE_CODE_OBJECTS_OF_UNLISTED_CLASSES, reader->other_class_count,
        "%zu label%s the flag 1 and a class other than 1, which MOTChallenge does not score; to score "
        "every class, list their names in gt/labels.txt",
        reader->other_class_count, reader->other_class_count == 1 ? " has" : "s have");
    return !(reader->has_class_numbers && dataset->has_implicit_class) ||
           be_fail(error, "%s: only some %s", path,
                   dataset->instances.is_ground_truth
                       ? "sequences have a labels.txt; give it to all or none"
                       : "rows have a class in field 8; give it to all or none");
}

bool be_read_mot(be_dataset *dataset, const be_input *input, const be_options *options,
                 boxeval_error *error) {
    mot_reader reader = {{dataset, options, parse_line, &reader, {}}, input->source, .class_number = NAN};
    dataset->counts_scores = true;
    const bool ok = read_files(&reader, input, error) && finish_dataset(&reader, input->path, error);
    be_window_free(&reader.lines.text);
    be_intern_free(&reader.sequence_names);
    free(reader.image_by_frame);
    return ok;
}
