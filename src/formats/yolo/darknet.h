/* Darknet's obj.data: `key = value` lines that name the lists of images and of classes. */
#ifndef BE_FORMATS_YOLO_DARKNET_H
#define BE_FORMATS_YOLO_DARKNET_H

#include "formats/yolo/data_yaml.h"

bool be_looks_like_darknet_data(const char *text);

/* The arena owns everything in `config`. */
[[nodiscard]] bool be_read_darknet_data(const be_source *source, be_arena *arena, be_yolo_config *config,
                                        boxeval_error *error);

#endif
