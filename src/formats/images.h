/* Finding the paths and sizes of the ground truth's images. */
#ifndef BE_FORMATS_IMAGES_H
#define BE_FORMATS_IMAGES_H

#include "base/directory.h"
#include "model/options.h"

/* Sets the paths of images that are in or near the directory of the annotations. */
[[nodiscard]] bool be_find_images(be_dataset *ground_truth, const char *directory, boxeval_error *error);

/* Applies --image-sizes. Sizes that are still unknown come from the image headers, or else from
 * --image-size. */
[[nodiscard]] bool be_resolve_image_sizes(be_dataset *ground_truth, const be_options *options,
                                          boxeval_error *error);

/* The images of a directory that have no annotation file. Initialize with {}, and free `paths`. */
typedef struct be_background_images {
    const char **paths; /* the strings belong to the listing */
    size_t count, prefix_length;
} be_background_images;

/* `stems` has those of the annotation files, and receives those of the other images in `files`. */
[[nodiscard]] bool be_find_background_images(be_background_images *backgrounds, const be_listing *files,
                                             be_intern *stems, boxeval_error *error);
/* `description` follows "N images" in the note. */
[[nodiscard]] bool be_add_background_images(be_dataset *ground_truth, const be_background_images *backgrounds,
                                            const char *description, boxeval_error *error);

#endif
