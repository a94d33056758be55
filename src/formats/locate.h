/* Finding, in a directory that the user named, the file or directory that contains the boxes. */
#ifndef BE_FORMATS_LOCATE_H
#define BE_FORMATS_LOCATE_H

#include "base/directory.h"
#include "model/options.h"

/* Initialize with {.path = path}. */
typedef struct be_location {
    const char *path;
    bool is_directory;
    be_listing files; /* all below a directory */
    be_arena arena;
} be_location;

/* Moves the location to a dataset file, a split, a run's predictions, or a directory's only annotation file.
 * Sets dataset->split if it enters a split's directory. */
[[nodiscard]] bool be_locate_input(be_location *location, be_dataset *dataset, const be_options *options,
                                   boxeval_error *error);
void be_location_free(be_location *location);

#endif
