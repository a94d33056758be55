/* Recursive image lookup in a user-specified directory, by the names that the join accepts. */
#ifndef BE_REPORT_IMAGES_IMAGE_DIRECTORY_H
#define BE_REPORT_IMAGES_IMAGE_DIRECTORY_H

#include "base/directory.h"
#include "join/image_finder.h"
#include "model/eval_set.h"

/* Start from {}, and free it also on failure. `files.failed` indicates that memory ran out. */
typedef struct be_image_directory {
    be_listing listing;
    be_image_finder files;
    be_image_finder dataset_images; /* those of the latest lookup's evaluation set */
} be_image_directory;

/* If `path` is NULL, lookups give the paths that were found with the ground truth. */
[[nodiscard]] bool be_open_image_directory(be_image_directory *directory, const char *path,
                                           boxeval_error *error);
void be_image_directory_free(be_image_directory *directory);

/* The path of an image of `eval_set`. NULL if there is none, or if the name is ambiguous: boxes on the wrong
 * image are worse than none. */
const char *be_find_image_in_directory(be_image_directory *directory, const be_eval_set *eval_set,
                                       uint32_t image);

#endif
