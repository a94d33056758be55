#include "formats/records/record_formats.h"

#include "base/error.h"

constexpr size_t MAX_PROBED_FILES = 3;
constexpr size_t MAX_PATH_DEPTH = 2;

/* The first format whose signature matches reads the input. */
static const be_record_format *const formats[] = {
    &be_odgt_format,     &be_darknet_format,  &be_label_studio_format, &be_labelme_format,
    &be_roboflow_format, &be_createml_format, &be_hugging_face_format, &be_ndjson_format,
};

/* COCO files may have any further keys, so these take precedence. */
static const char coco_signature[] =
    "images|bbox|category_id|segmentation|keypoints|obb|"
    "annotations/bbox|results/bbox|predictions/bbox|detections/bbox|"
    "annotations/image_id|results/image_id|predictions/image_id|detections/image_id";

/* The distinct key paths in the head of a file. Paths that do not fit are omitted. */
typedef struct key_paths {
    be_json_value keys[256][MAX_PATH_DEPTH]; /* without quotes; the second is empty at the top level */
    size_t count;
} key_paths;

static bool is_equal(be_json_value a, be_json_value b) {
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static bool has_path(const key_paths *paths, be_json_value parent, be_json_value child) {
    const bool has_any_parent = be_json_equals(parent, "*");
    for (size_t i = 0; i < paths->count; i++)
        if (is_equal(paths->keys[i][1], child) && (has_any_parent || is_equal(paths->keys[i][0], parent)))
            return true;
    return false;
}

/* `head` may be truncated or malformed: the reader reports syntax errors. */
static void collect_key_paths(key_paths *paths, const char *head) {
    be_json_value parent = {"", 0};
    size_t depth = 0;
    paths->count = 0;
    for (const char *cursor = head; *cursor && paths->count < BE_COUNT(paths->keys); cursor++) {
        depth += (size_t)((*cursor == '{') - (*cursor == '}'));
        if (*cursor != '"')
            continue;
        const char *start = ++cursor;
        while (*cursor && *cursor != '"')
            cursor += 1 + (*cursor == '\\' && cursor[1]);
        if (!*cursor)
            return;
        if (depth < 1 || depth > MAX_PATH_DEPTH || *be_json_skip_space(cursor + 1) != ':')
            continue;
        const be_json_value key = {start, (size_t)(cursor - start)},
                            child = depth == 1 ? (be_json_value){"", 0} : key;
        parent = depth == 1 ? key : parent;
        if (!has_path(paths, parent, child)) {
            paths->keys[paths->count][0] = parent;
            paths->keys[paths->count++][1] = child;
        }
    }
}

static bool matches_signature(const key_paths *paths, const char *signature) {
    bool matches = true;
    for (const char *cursor = signature;; cursor++) {
        const be_json_value parent = {cursor, strcspn(cursor, "/&|")};
        cursor += parent.length + (cursor[parent.length] == '/');
        const be_json_value child = {cursor, strcspn(cursor, "&|")};
        cursor += child.length;
        matches = matches && has_path(paths, parent, child);
        if (*cursor == '&')
            continue;
        if (matches || !*cursor)
            return matches;
        matches = true;
    }
}

typedef struct format_match {
    const be_record_format *format; /* NULL if none matches */
    bool has_splits;
} format_match;

static format_match match_head(const char *head) {
    if (*head != '{' && *head != '[')
        return (format_match){};
    key_paths paths;
    collect_key_paths(&paths, head);
    for (size_t i = 0; i < BE_COUNT(formats); i++)
        if (matches_signature(&paths, formats[i]->signature) && !matches_signature(&paths, coco_signature))
            return (format_match){formats[i],
                                  formats[i] == &be_ndjson_format || matches_signature(&paths, "split")};
    return (format_match){};
}

/* Fails only if memory runs out. The reader reports other errors. */
static bool match_directory(const be_listing *files, format_match *match, boxeval_error *error) {
    be_window text = {};
    bool ok = true;
    *match = (format_match){};
    for (size_t i = 0, count = 0; ok && !match->format && i < files->count && count < MAX_PROBED_FILES; i++) {
        if (!be_is_record_file(files->paths[i]))
            continue;
        count++;
        if (be_load_small_file(&text, files->paths[i], error))
            *match = match_head(be_json_skip_space(text.bytes));
        else
            ok = error->status != BOXEVAL_ERROR_MEMORY;
    }
    be_window_free(&text);
    return ok;
}

bool be_is_record_file_format(const be_input *input) {
    return match_head(input->head).format;
}

bool be_is_record_directory(const be_input *input) {
    format_match match;
    return input->files && (!match_directory(input->files, &match, input->probe_error) || match.format);
}

bool be_read_record_format(be_dataset *dataset, const be_input *input, const be_options *options,
                           boxeval_error *error) {
    format_match match = match_head(input->head);
    if (input->files && !match_directory(input->files, &match, error))
        return false;
    if (!match.format) /* the probe ran out of memory */
        return be_fail_memory(error);
    const bool is_ground_truth = dataset->instances.is_ground_truth;
    if (is_ground_truth ? !match.format->ground_truth_keys : !match.format->prediction_keys)
        return be_fail(error,
                       "%s: this is %s, which has only %s; give the ground truth first, then the predictions",
                       input->source ? input->source->name : input->path, match.format->title,
                       is_ground_truth ? "predictions" : "labels");
    return be_read_records(dataset, input, match.format, match.has_splits, options, error);
}
