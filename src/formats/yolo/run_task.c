#include "formats/yolo/run_task.h"

#include "base/error.h"
#include "base/path.h"

static be_yolo_task parse_task(const char *name, size_t length) {
    static const char *const names[] = {
        [BE_TASK_SEGMENT] = "segment", [BE_TASK_POSE] = "pose", [BE_TASK_OBB] = "obb"};
    for (size_t task = BE_TASK_SEGMENT; task < BE_COUNT(names); task++)
        if (strlen(names[task]) == length && strncmp(name, names[task], length) == 0)
            return (be_yolo_task)task;
    return BE_TASK_UNKNOWN;
}

/* The start of a file, or "" if it cannot be read. */
static const char *load_head(be_window *head, be_arena *arena, const char *directory, const char *name) {
    const char *path = be_make_child_path(arena, directory, name);
    boxeval_error error = {};
    be_source source;
    bool ok = be_path_is_file(path) && be_source_open(&source, path, &error);
    if (ok) {
        ok = be_window_load(head, &source, 0, BE_HEAD_BYTES, &error);
        be_source_close(&source);
    }
    arena->failed |= error.status == BOXEVAL_ERROR_MEMORY;
    return ok ? head->bytes : "";
}

static be_yolo_task read_args_task(const char *text) {
    for (const char *line = text; *line; line += strspn(line, "\r\n")) {
        if (strncmp(line, "task:", strlen("task:")) == 0) {
            const char *value = line + strlen("task:") + strspn(line + strlen("task:"), " \t\"'");
            return parse_task(value, strcspn(value, " \t\"'\r\n"));
        }
        line += strcspn(line, "\r\n");
    }
    return BE_TASK_UNKNOWN;
}

static be_yolo_task find_task(be_window *head, be_arena *arena, const char *run) {
    const be_yolo_task task = read_args_task(load_head(head, arena, run, "args.yaml"));
    if (task)
        return task;
    const char *json = load_head(head, arena, run, "predictions.json");
    if (strstr(json, "\"rbox\"") || be_path_is_directory(be_make_child_path(arena, run, "predictions_txt")))
        return BE_TASK_OBB;
    if (strstr(json, "\"segmentation\""))
        return BE_TASK_SEGMENT;
    /* Ultralytics writes to runs/TASK/NAME. */
    const char *parent = be_get_parent_path(arena, run), *name = be_get_basename(parent);
    return strcmp(be_get_basename(be_get_parent_path(arena, parent)), "runs") == 0
               ? parse_task(name, strlen(name))
               : BE_TASK_UNKNOWN;
}

bool be_find_run_task(const be_input *input, be_yolo_task *task, boxeval_error *error) {
    be_arena arena = {};
    be_window head = {};
    const char *path = be_get_real_path(&arena, input->path);
    const char *directory = input->source ? be_get_parent_path(&arena, path) : path;
    *task =
        find_task(&head, &arena,
                  strcmp(be_get_basename(directory), "labels") == 0 ? be_get_parent_path(&arena, directory)
                                                                    : directory);
    const bool ok = !arena.failed || be_fail_memory(error);
    be_window_free(&head);
    be_arena_free(&arena);
    return ok;
}
