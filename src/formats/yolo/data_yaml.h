/* Parsing a YOLO data.yaml, without accessing the files that it names. */
#ifndef BE_FORMATS_YOLO_DATA_YAML_H
#define BE_FORMATS_YOLO_DATA_YAML_H

#include "base/memory.h"
#include "base/source.h"
#include "model/yolo_config.h"

bool be_is_yaml_path(const char *path);

/* Whether a line of the text starts with one of the keys and then `separator`. */
bool be_has_key_line(const char *text, const char *const *keys, size_t count, char separator);

/* Whether this start of a file has a key that only a data.yaml has. */
bool be_looks_like_data_yaml(const char *text);

/* The arena owns everything in `config`. */
[[nodiscard]] bool be_read_data_yaml(const be_source *source, be_arena *arena, be_yolo_config *config,
                                     boxeval_error *error);

#endif
