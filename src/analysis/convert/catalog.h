/* How converted files identify images and classes. Labels and predictions that are converted with one ground
 * truth get the same ids, indices and file names. */
#ifndef BE_ANALYSIS_CONVERT_CATALOG_H
#define BE_ANALYSIS_CONVERT_CATALOG_H

#include "model/options.h"

typedef struct be_catalog_id {
    const char *value; /* NULL for a class that has only a name, without a ground truth */
    bool is_text;
} be_catalog_id;

/* Each array is parallel to the evaluation set's images or classes. */
typedef struct be_catalog {
    const be_eval_set *eval_set;
    bool has_ground_truth; /* false if predictions supplied their own images and classes */
    be_catalog_id *image_ids, *class_ids;
    bool has_new_image_ids, has_new_class_ids; /* the input has none, or has class indices from 0 */
    uint32_t *class_indices;
    uint32_t class_index_count;
    size_t listed_class_count; /* the later classes are those that only predictions have */
    const char **file_names;   /* with an image extension */
    size_t assumed_extension_count;
    /* Set by be_make_output_stems: distinct relative paths without an extension, which stay in a directory.
     */
    const char **stems;
    be_arena arena;
} be_catalog;

/* `gt_class_count` is from before --merge and --classes. The caller frees `catalog->arena`, even after an
 * error. */
[[nodiscard]] bool be_make_catalog(be_catalog *catalog, const be_eval_set *eval_set, size_t gt_class_count,
                                   bool has_ground_truth, boxeval_error *error);
[[nodiscard]] bool be_make_output_stems(be_catalog *catalog, boxeval_error *error);

#endif
