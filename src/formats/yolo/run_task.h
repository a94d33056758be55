/* The task of an Ultralytics run, which its text dumps do not state. */
#ifndef BE_FORMATS_YOLO_RUN_TASK_H
#define BE_FORMATS_YOLO_RUN_TASK_H

#include "detect/row_format.h"
#include "formats/reader.h"

/* `input` is a directory of dumps, or one dump. Fails only if memory runs out. */
[[nodiscard]] bool be_find_run_task(const be_input *input, be_yolo_task *task, boxeval_error *error);

#endif
