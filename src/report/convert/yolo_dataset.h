/* The files of a YOLO dataset other than its labels: data.yaml, and links to the images or their sizes. */
#ifndef BE_REPORT_CONVERT_YOLO_DATASET_H
#define BE_REPORT_CONVERT_YOLO_DATASET_H

#include "report/convert/export.h"

/* "train", "val" or "test". */
const char *be_get_yolo_split(const be_export *export);
[[nodiscard]] bool be_add_yolo_dataset_files(be_export *export, const be_output_directory *directory,
                                             boxeval_error *error);

#endif
