/* Reading a dataset file in either syntax: data.yaml, or Darknet's obj.data. */
#ifndef BE_FORMATS_YOLO_CONFIG_H
#define BE_FORMATS_YOLO_CONFIG_H

#include "formats/reader.h"
#include "formats/yolo/data_yaml.h"

be_probe be_is_yolo_config;

/* The usual names of a dataset file. */
#define BE_CONFIG_NAME_COUNT 3
extern const char *const be_config_names[BE_CONFIG_NAME_COUNT];

/* Reads a YAML file, or by any other extension a Darknet file. The arena owns everything in `config`. */
[[nodiscard]] bool be_read_config_file(const char *path, be_arena *arena, be_yolo_config *config,
                                       boxeval_error *error);
/* The same for an open file, whose content can also show that it is YAML. */
[[nodiscard]] bool be_read_config(const be_input *input, be_arena *arena, be_yolo_config *config,
                                  boxeval_error *error);

#endif
