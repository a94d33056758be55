/* Finding an image by id, or by any of the ways that tools write its file name. */
#ifndef BE_JOIN_IMAGE_FINDER_H
#define BE_JOIN_IMAGE_FINDER_H

#include "join/lookup.h"
#include "model/dataset.h"

#define BE_IMAGE_TABLE_COUNT 9

/* Start with `images` and `count` set. Tables are built when first needed. `failed` is set if memory ran
 * out. */
typedef struct be_image_finder {
    const be_image *images;
    size_t count;
    bool directories_given; /* a name without a directory is in the root directory */
    bool failed;
    bool is_built[BE_IMAGE_TABLE_COUNT];
    be_lookup tables[BE_IMAGE_TABLE_COUNT];
} be_image_finder;

typedef struct be_image_match {
    uint32_t image;         /* or BE_AMBIGUOUS or BE_NONE */
    uint32_t suffix_length; /* the length of the matching suffix */
} be_image_match;

be_image_match be_find_image_id(be_image_finder *finder, const char *id);
/* By the name of `query`, else its stem, else its id taken as a stem. */
be_image_match be_find_image_file(be_image_finder *finder, const be_image *query);
/* By user input: an id, a file name or a stem. May return BE_AMBIGUOUS or BE_NONE. */
uint32_t be_find_typed_image(be_image_finder *finder, const char *entry);
/* Whether two names differ at most in separators, case and Unicode normalization. */
bool be_is_same_file_name(be_image_finder *finder, const char *a, const char *b);
void be_image_finder_free(be_image_finder *finder);

/* Whether the image's file is named after its id, ignoring leading zeros. */
bool be_is_named_by_id(const be_image *image);
/* The name without its directories and extension, case-folded. The caller frees it. */
char *be_make_short_name(const be_image *image);

#endif
