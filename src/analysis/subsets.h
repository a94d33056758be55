/* The subsets of images that --slice or --group-by names: by directory, by a field of the image records, or
 * by a table. */
#ifndef BE_ANALYSIS_SUBSETS_H
#define BE_ANALYSIS_SUBSETS_H

#include "base/sort.h"
#include "model/eval_set.h"
#include "model/options.h"
#include "options/slicing.h"

typedef struct be_subsets {
    be_intern names;
    /* One item for each image in each of its subsets. `index` is the image, and `payload` is the index in
     * `names`, or BE_NONE for an image without a subset. Sorted by name, with BE_NONE last, then by image. */
    be_sort_item *members;
    size_t member_count, capacity;
    size_t max_count; /* of names */
} be_subsets;

/* The caller frees `subsets` even on failure. */
[[nodiscard]] bool be_find_subsets(be_subsets *subsets, const be_eval_set *eval_set,
                                   const be_options *options, be_notes *notes, boxeval_error *error);
/* The same for --group-by or, without it, for the images' declared sequences. */
[[nodiscard]] bool be_find_group_subsets(be_subsets *subsets, const be_image *images, size_t image_count,
                                         const be_options *options, be_notes *notes, boxeval_error *error);
void be_subsets_free(be_subsets *subsets);

#endif
