/* A YOLO dataset, from its data.yaml or Darknet's obj.data. */
#ifndef BE_FORMATS_YOLO_YOLO_H
#define BE_FORMATS_YOLO_YOLO_H

#include "formats/yolo/config.h"

be_reader be_read_yolo;
/* Reads ground truth from a directory of label files, with the class names that are near it. */
be_reader be_read_label_directory;

#endif
