#include "formats/text/darknet_log.h"

#include "base/ascii.h"
#include "base/error.h"
#include "formats/text/lines.h"

#define IMAGE_SUFFIX ": Predicted in "
#define PROMPT "Enter Image Path: "

typedef struct log_reader {
    be_line_reader lines;
    uint32_t image;
    be_box box;
    bool has_box; /* on the current image */
} log_reader;

/* The table of a large network's layers fills the head of a log. */
bool be_is_darknet_log(const be_input *input) {
    static const char *const markers[] = {IMAGE_SUFFIX,
                                          "(left_x:", "net.optimized_memory = ", "layer   filters  size"};
    for (size_t i = 0; i < BE_COUNT(markers); i++)
        if (strstr(input->head, markers[i]))
            return true;
    return false;
}

static bool begin_image(log_reader *reader, const char *name, const char *end, boxeval_error *error) {
    while (strncmp(name, PROMPT, strlen(PROMPT)) == 0 && name + strlen(PROMPT) <= end)
        name = be_skip_blanks(name + strlen(PROMPT));
    reader->has_box = false;
    reader->image = BE_NONE;
    return (name < end || be_fail(error, "the image path is missing; fix the line")) &&
           (reader->image = be_add_image(reader->lines.dataset, name, (size_t)(end - name), error)) !=
               BE_NONE;
}

BE_INLINE bool scan_field(const char **cursor, const char *key, double *value) {
    *cursor = be_skip_blanks(*cursor);
    if (strncmp(*cursor, key, strlen(key)) != 0)
        return false;
    *cursor = be_scan_double(be_skip_blanks(*cursor + strlen(key)), value);
    return *cursor && isfinite(*value);
}

static bool scan_box(const char *cursor, be_box *box) {
    return scan_field(&cursor, "(left_x:", &box->x) && scan_field(&cursor, "top_y:", &box->y) &&
           scan_field(&cursor, "width:", &box->w) && scan_field(&cursor, "height:", &box->h) &&
           *cursor == ')' && !*be_skip_blanks(cursor + 1);
}

/* For a line that starts with "NAME: PERCENT%", the text after it. Otherwise NULL. */
static const char *scan_score(const char *line, size_t *name_length, double *percent) {
    for (const char *colon = strchr(line + 1, ':'); colon; colon = strchr(colon + 1, ':')) {
        const char *end =
            colon[1] == ' ' && be_is_digit(colon[2]) ? be_scan_double(colon + 2, percent) : NULL;
        *name_length = (size_t)(colon - line);
        if (end && *end == '%' && isfinite(*percent))
            return be_skip_blanks(end + 1);
    }
    return NULL;
}

/* Darknet also prints its configuration and timings, which are skipped. */
static bool parse_other_line(log_reader *reader, const char *line, boxeval_error *error) {
    const char *end = strstr(line, IMAGE_SUFFIX);
    if (end)
        return begin_image(reader, line, end, error);
    return !(strstr(line, "(left_x") || strstr(line, "top_y:")) ||
           be_fail(error,
                   "the line is not of the form \"NAME: 90%% (left_x: 1 top_y: 2 width: 3 height: 4)\"; "
                   "fix or remove it");
}

static bool parse_line(void *context, char *line, boxeval_error *error) {
    log_reader *reader = context;
    be_dataset *dataset = reader->lines.dataset;
    size_t name_length;
    double percent;
    const char *rest = scan_score(line, &name_length, &percent);
    if (!rest || (*rest && *rest != '('))
        return parse_other_line(reader, line, error);
    if (*rest && !scan_box(rest, &reader->box))
        return be_fail(error,
                       "the box is not of the form \"(left_x: 1 top_y: 2 width: 3 height: 4)\"; fix or "
                       "remove the line");
    if (reader->image == BE_NONE)
        return be_fail(error, "no line \"IMAGE: Predicted in\" precedes the detection, as in the log of a "
                              "video; run `darknet detector test` on a list of images");
    /* Older versions print the further classes of a box without repeating it. */
    reader->has_box |= *rest != '\0';
    if (!reader->has_box)
        return be_fail(error, "the detection has no box; run Darknet again with -ext_output");
    const uint32_t class_index = be_add_named_class(dataset, line, name_length, error);
    return class_index != BE_NONE && be_instances_add(&dataset->instances, reader->image, class_index,
                                                      reader->box, percent / 100, 0, error);
}

bool be_read_darknet_log(be_dataset *dataset, const be_input *input, const be_options *options,
                         boxeval_error *error) {
    if (dataset->instances.is_ground_truth)
        return be_fail(error, "%s: this is a log of Darknet's predictions; give the ground truth first",
                       input->path);
    log_reader reader = {{dataset, options, parse_line, &reader, {}}, .image = BE_NONE};
    dataset->layout = BE_LAYOUT_XYWH;
    dataset->is_line_based = true;
    const bool ok = be_read_lines(&reader.lines, input->path, input->source, error);
    be_window_free(&reader.lines.text);
    return ok &&
           (reader.image != BE_NONE ||
            be_fail(error,
                    "%s: the Darknet log has no line \"IMAGE: Predicted in\"; give the output of `darknet "
                    "detector test -ext_output` on a list of images",
                    input->path));
}
