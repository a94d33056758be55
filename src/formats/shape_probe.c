#include "formats/shape_probe.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "formats/yolo/run_task.h"
#include "model/shapes.h"

/* Exports of boxes alone write null, [] or [[]]. */
static bool has_nonempty_member(const char *json, const char *quoted_key) {
    const char *key = strstr(json, quoted_key);
    if (!key)
        return false;
    const char *value = key + strlen(quoted_key);
    value += strspn(value, ":[ \t\r\n");
    return *value == '{' || *value == '-' || be_is_digit(*value);
}

static unsigned probe_json(const char *json) {
    return (has_nonempty_member(json, "\"segmentation\"") ? 1U << BE_SHAPE_MASK : 0) |
           (has_nonempty_member(json, "\"keypoints\"") ? 1U << BE_SHAPE_KEYPOINTS : 0);
}

static unsigned probe_gzip_file(const char *path) {
    boxeval_error ignored_error;
    be_source source;
    if (!be_source_open_streaming(&source, path, &ignored_error))
        return 0;
    be_window head = {};
    const bool is_loaded = be_window_load(&head, &source, 0, BE_HEAD_BYTES, &ignored_error);
    const unsigned kinds = is_loaded ? probe_json(head.bytes) : 0;
    be_window_free(&head);
    be_source_close(&source);
    return kinds;
}

/* The reader reports a file that cannot be read. An alias of a descriptor may share its offset. */
static unsigned probe_file(const char *path) {
    const int descriptor =
        be_path_is_file(path) && !be_os_is_descriptor_path(path) ? be_os_open(path, BE_OPEN_READ) : -1;
    if (descriptor < 0)
        return 0;
    char head[BE_HEAD_BYTES + 1];
    const ptrdiff_t length = be_os_read(descriptor, head, BE_HEAD_BYTES);
    be_os_close(descriptor);
    head[BE_MAX(length, 0)] = '\0';
    return strncmp(head, "\x1f\x8b", 2) == 0 ? probe_gzip_file(path) : probe_json(head);
}

static bool probe_run_directory(const char *path, unsigned *kinds, boxeval_error *error) {
    char *json_path = be_path_join(path, "predictions.json");
    if (!json_path)
        return be_fail_memory(error);
    *kinds = probe_file(json_path);
    free(json_path);
    be_yolo_task task = BE_TASK_UNKNOWN;
    if (!*kinds && !be_find_run_task(&(be_input){.path = path}, &task, error))
        return false;
    *kinds |= task == BE_TASK_SEGMENT ? 1U << BE_SHAPE_MASK
              : task == BE_TASK_POSE  ? 1U << BE_SHAPE_KEYPOINTS
                                      : 0;
    return true;
}

bool be_probe_shape_kinds(const boxeval_shape_input *predictions, unsigned *kinds, boxeval_error *error) {
    const boxeval_input *input = &predictions->input;
    *kinds = (predictions->masks ? 1U << BE_SHAPE_MASK : 0) |
             (predictions->keypoints ? 1U << BE_SHAPE_KEYPOINTS : 0);
    if (input->json) {
        char head[BE_HEAD_BYTES + 1] = {};
        memcpy(head, input->json, BE_MIN(input->json_size, BE_HEAD_BYTES));
        *kinds = probe_json(head);
    } else if (input->paths && input->path_count && strcmp(*input->paths, "-") != 0) {
        if (be_path_is_directory(*input->paths))
            return probe_run_directory(*input->paths, kinds, error);
        *kinds = probe_file(*input->paths);
    }
    return true;
}
