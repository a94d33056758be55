/* The content of a YOLO dataset file: data.yaml, or Darknet's obj.data. */
#ifndef BE_MODEL_YOLO_CONFIG_H
#define BE_MODEL_YOLO_CONFIG_H

#include "model/keypoints.h"

typedef struct be_class_list {
    const char **names; /* NULL where only the count is known */
    size_t count;       /* 0 where nothing is known */
} be_class_list;

typedef struct be_split {
    const char *name;
    const char **entries; /* normalized paths of directories, image lists or images */
    size_t count;         /* at least 1 */
    bool is_standard;     /* one of be_split_names. Any other key is a split only if it leads to data. */
} be_split;

typedef struct be_class_keypoints {
    size_t class_number;
    const char *const *names; /* one for each keypoint of `kpt_shape` */
} be_class_keypoints;

typedef struct be_yolo_config {
    const char *path;       /* the `path` key, normalized, or NULL */
    const char *names_path; /* Darknet: the `names` key, normalized, or NULL */
    bool is_darknet;
    bool has_validation_key; /* even with an empty value */
    be_class_list classes;
    be_skeleton skeleton;                              /* from `kpt_shape` and the keys that depend on it */
    bool has_invalid_sigmas, has_invalid_flip_indices; /* the skeleton then lacks them */
    be_class_keypoints *class_keypoints;               /* from `kpt_names`, if its lists differ */
    size_t class_keypoint_count;
    be_split *splits; /* the standard ones first */
    size_t split_count;
} be_yolo_config;

#endif
