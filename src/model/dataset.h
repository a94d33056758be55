/* The ground truth or the predictions as read from their files, with its own images, classes and units.
 * Readers fill it in file order and validate only syntax; the join interprets the ids and coordinates. */
#ifndef BE_MODEL_DATASET_H
#define BE_MODEL_DATASET_H

#include "base/intern.h"
#include "base/notes.h"
#include "model/keypoints.h"
#include "model/row_blocks.h"

/* A reader sets the fields that its format provides, and at least one of id, name and stem. */
typedef struct be_image {
    const char *id;   /* an integer in plain digits, or any text */
    const char *name; /* the image's file name, with any directories that the dataset includes */
    /* Where only a label file is known: its path below the directory, without the extension. */
    const char *stem;
    const char *path;  /* where the image was found on this machine */
    const char *group; /* the value of the field that options->image_field names, as text */
    /* The value of options->group_field; without --group-by, the video or sequence that the file declares. */
    const char *sequence;
    double width, height; /* 0 if unknown */
    be_span negative_classes,
        not_exhaustive_classes; /* LVIS: in `class_lists`, classes known absent and not fully annotated */
    uint32_t position;          /* in a JSON file's list of images; otherwise 0 */
    bool has_class_lists;       /* LVIS: the record has "neg_category_ids", even if that is empty */
    bool has_zero_size;         /* COCO: the record states a width or height of 0 */
    bool id_is_text;            /* written in quotes, so ordered as text */
    bool is_declared;           /* part of the ground truth, or described by the predictions' own list */
} be_image;

/* A reader sets the id, the name or both. */
typedef struct be_class {
    const char *id; /* as for images; a YOLO class index is an id */
    const char *name;
    /* The keypoints' count, names and edges if the class declares names of its own; otherwise NULL. */
    const be_skeleton *skeleton;
    bool has_mixed_skeletons; /* merged from classes that name different keypoints */
    char frequency;           /* LVIS: 'r', 'c' or 'f'; otherwise 0 */
    bool id_is_text;
    bool is_declared;      /* declared, or seen where the format declares no list */
    bool is_unscored;      /* of predictions: dropped unless the class mapping gives it a target */
    bool is_supercategory; /* COCO: listed first, and another's supercategory, as Roboflow's class 0 is */
} be_class;

typedef enum be_class_id_kind {
    BE_CLASS_ID_NONE,  /* classes have names alone */
    BE_CLASS_ID_COCO,  /* category ids, chosen by whoever wrote the file */
    BE_CLASS_ID_INDEX, /* positions in a list of names, from 0 */
} be_class_id_kind;

typedef enum be_score_column {
    BE_SCORE_AUTO, /* not declared: detected from the values */
    BE_SCORE_FIRST,
    BE_SCORE_LAST,
} be_score_column;

/* The rows from one file. */
typedef struct be_source_file {
    const char *path;
    size_t first_row;
    size_t first_line; /* if not 0, the rows are consecutive lines from this one */
} be_source_file;

/* Initialize with {} for predictions, or with {.instances.is_ground_truth = true}. */
typedef struct be_dataset {
    const char *path;          /* as the user passed it; the first of several shards */
    const char *format;        /* the reader's name */
    const char *resolved_path; /* the file or directory that the boxes were read from, if not `path` */
    const char *split;         /* the split that was read; NULL if the data has none */
    /* Every split that has data, each as --split takes it. Filled in even if reading `split` fails. */
    const char **split_names;
    size_t split_name_count, split_name_capacity;
    be_examples missing_splits; /* the train and val splits that are declared and have no data */
    be_instances instances;
    be_row_blocks blocks; /* of predictions, until the join; may lack the last rows */
    be_image *images;
    be_class *classes;
    size_t image_count, class_count;

    be_skeleton skeleton;

    be_layout layout;
    /* Text rows have five numbers. They are stored as if the score came last, and the join rotates them if it
     * comes first. */
    bool score_may_be_first;
    be_score_column score_column; /* of such rows: as the format declares */
    be_class_id_kind class_id_kind;
    size_t
        keypoint_value_count; /* the numbers after the box in a pose row, from `kpt_shape`; 0 if undeclared */
    bool classes_declared;    /* the files list every class, so a prediction of another is an error */
    /* The files name only images that contain objects, so a prediction on another is on a background
     * image. */
    bool omits_backgrounds;
    bool lacks_class_column;    /* a table whose rows all have the one class "object" */
    bool may_have_names_as_ids; /* its class ids are the integers of a table column that usually has names */
    bool has_class_name_header; /* the header of that column contains "name" */
    bool has_implicit_class;  /* the format has no classes, so the one class pairs with the other input's only
                                 one */
    bool has_frames;          /* the images are named SEQUENCE/FRAME, and are joined by those */
    bool is_ordered_by_track; /* so a frame's rows are spread over the file, without being a second run */
    bool has_image_labels;    /* Open Images: `negative_classes` lists each image's verified classes */
    bool has_removed_records; /* records were removed, so row and record numbers differ */
    unsigned deferred_shapes; /* those of be_options.deferred_shapes that were skipped */
    bool is_line_based;       /* a second run can be appended to the last file, as to JSON Lines or a log */

    /* Of a ground truth whose reader sets `counts_scores`: the rows with a score, which is not stored. */
    size_t scored_row_count;
    bool counts_scores;

    /* The last `copy_count` objects are copies for other classes. This has the original row of each. */
    uint32_t *original_rows;
    size_t copy_count, copy_capacity, region_copy_count;

    uint32_t *class_lists;
    size_t class_list_count, class_list_capacity;
    be_notes notes;
    be_arena arena; /* owns the strings above */
    be_intern image_keys, class_keys;
    be_source_file *source_files;
    const char **input_files; /* files that were read, other than `source_files` and the images */
    size_t input_file_count, input_file_capacity;
    size_t source_file_count, source_file_capacity, image_capacity, class_capacity;
} be_dataset;

/* The index of the image or class with the reader's `key`. A new key adds a zeroed record, to be filled in;
 * the dataset's terminated copy of the key is image_keys.items[index].bytes or the same in class_keys.
 * BE_NONE after an error: a limit was exceeded, or memory ran out. */
uint32_t be_dataset_intern_image(be_dataset *dataset, const char *key, size_t length, boxeval_error *error);
uint32_t be_dataset_intern_class(be_dataset *dataset, const char *key, size_t length, boxeval_error *error);

/* A copy that lives as long as the dataset. NULL after an error: the text is too long or not UTF-8. */
const char *be_dataset_copy_name(be_dataset *dataset, const char *bytes, size_t length, boxeval_error *error);

/* Appends a copy of an object for another class. Only further copies may be added after it. */
[[nodiscard]] bool be_dataset_copy_object(be_dataset *dataset, size_t row, uint32_t class_index,
                                          boxeval_error *error);

static inline size_t be_get_original_row(const be_dataset *dataset, size_t row) {
    const size_t first_copy = dataset->instances.count - dataset->copy_count;
    return row < first_copy ? row : dataset->original_rows[row - first_copy];
}

/* Records `path` as the source of the rows that are added next. */
[[nodiscard]] bool be_dataset_begin_source_file(be_dataset *dataset, const char *path, boxeval_error *error);
/* Records a file that was read and is not in `source_files`, so that no output overwrites it. */
[[nodiscard]] bool be_dataset_add_input_file(be_dataset *dataset, const char *path, boxeval_error *error);
/* Adds a copy of the name to `split_names`, unless it is already present. */
[[nodiscard]] bool be_dataset_add_split_name(be_dataset *dataset, const char *name, boxeval_error *error);
/* Prefixes the error's message with the row's file and, if known, its record number. Returns false. */
[[nodiscard]] bool be_dataset_fail_at(const be_dataset *dataset, size_t row, boxeval_error *error);
/* For a note, which names no path: replaces a path from be_dataset_fail_at with the input's role. */
void be_remove_error_path(const be_dataset *dataset, boxeval_error *error);

void be_dataset_free(be_dataset *dataset);

static inline bool be_has_image_size(const be_image *image) {
    return image->width > 0 && image->height > 0;
}

/* The display name for a message or a report. */
const char *be_get_image_label(const be_image *image);
const char *be_get_class_label(const be_class *category);

#endif
