/* Selecting the XML files of one split of a Pascal VOC dataset, by the lists in its ImageSets directory, or
 * by its train.txt and val.txt. */
#ifndef BE_FORMATS_XML_IMAGE_SETS_H
#define BE_FORMATS_XML_IMAGE_SETS_H

#include "formats/images.h"
#include "formats/reader.h"

typedef struct be_voc_files {
    const char **paths; /* the strings belong to the input's listing */
    size_t count;
    size_t prefix;     /* the bytes of each path before its part below the annotation directory */
    be_listing images; /* in JPEGImages */
    be_background_images backgrounds;
} be_voc_files;

/* Selects every XML file of the input directory if it contains predictions or has no image sets. Sets the
 * dataset's split and split names. Free `files` even after a failure. */
[[nodiscard]] bool be_select_voc_files(be_voc_files *files, be_dataset *dataset, const be_input *input,
                                       const be_options *options, boxeval_error *error);
void be_free_voc_files(be_voc_files *files);

#endif
