/* Pairing a YOLO dataset's images with their label files. */
#ifndef BE_FORMATS_YOLO_LABEL_PAIRS_H
#define BE_FORMATS_YOLO_LABEL_PAIRS_H

#include "base/directory.h"
#include "detect/paths/label_paths.h"
#include "detect/paths/split_guard.h"
#include "formats/text/row_reader.h"

typedef struct be_label_pair {
    const char *image; /* the actual or expected path; without an extension if only the label file is known */
    const char *label; /* NULL for a background image */
    bool image_exists; /* the image is there */
} be_label_pair;

/* Initialize with {}. */
typedef struct be_label_pairs {
    be_label_pair *items;
    size_t count, capacity;
    bool keeps_orphan_labels; /* an orphan label file counts as an image, even if other images exist */
    bool omits_backgrounds;   /* some directory had no images at all */
    bool has_label_directory;
    be_examples orphan_labels;  /* among other images */
    be_examples missing_images; /* listed, but with neither image nor label file */
    be_examples skipped_lines;  /* of lists, which are not paths of images */
    be_arena arena;
} be_label_pairs;

/* Also fails if the arena has. */
[[nodiscard]] bool be_add_pair(be_label_pairs *pairs, be_label_pair pair, boxeval_error *error);

/* Adds the files of a directory of images and of its directory of labels, which may be one listing.
 * `image_directory` need not exist. */
[[nodiscard]] bool be_pair_directories(be_label_pairs *pairs, const char *image_directory,
                                       const be_listing *images, const be_listing *labels,
                                       boxeval_error *error);
/* The pair for one image path. `scratch` owns the temporary paths. */
be_label_pair be_pair_image(be_label_pairs *pairs, be_arena *scratch, const char *image);
/* Adds the images in the first `max_lines` lines of a list, which is an entry of the guard's split. */
[[nodiscard]] bool be_pair_list(be_label_pairs *pairs, const char *list, be_split_guard *guard,
                                size_t max_lines, boxeval_error *error);

/* Adds the images to the dataset, then their labels. */
[[nodiscard]] bool be_read_pairs(be_dataset *ground_truth, const be_label_pairs *pairs, be_row_format format,
                                 const be_options *options, boxeval_error *error);
void be_label_pairs_free(be_label_pairs *pairs);

#endif
