/* Masks that were encoded in the wrong order or at the wrong scale, as their boxes and the objects show. */
#ifndef BE_DETECT_MASK_ERRORS_H
#define BE_DETECT_MASK_ERRORS_H

#include "detect/export_errors.h"

typedef enum be_mask_fault : uint8_t {
    BE_MASKS_RESIZED, /* assumed if no other reading fits */
    BE_MASKS_ROW_MAJOR,
    BE_MASKS_TRANSPOSED, /* the size is [width, height] too */
} be_mask_fault;

/* Of RLE masks in records that have a box. */
typedef struct be_mask_box_agreement {
    size_t checked_count;
    size_t outside_count; /* reach well outside their box; 0 unless that is frequent */
    size_t far_count;     /* of those, the ones that do not enclose their box either */
    be_mask_fault fault;
} be_mask_box_agreement;

typedef struct be_mask_errors {
    be_mask_box_agreement boxes;
    enum : uint8_t {
        BE_MASK_OVERLAP_NORMAL,
        BE_MASK_OVERLAP_ROW_MAJOR, /* `count` masks are far more plausible as row-major runs */
        BE_MASK_OVERLAP_FAR,       /* `count` masks are far from their own boxes */
        BE_MASK_OVERLAP_MISSING,   /* only `count` masks overlap the object that their box matches */
    } overlap;
    size_t count, checked_count;
} be_mask_errors;

be_mask_box_agreement be_check_object_masks(const be_eval_set *eval_set);
/* Checks a sample. Masks that cannot be decoded are skipped. */
be_mask_errors be_check_predicted_masks(const be_eval_set *eval_set);

/* For normalized objects that were scaled to the size of the predicted masks: the predictions that fit an
 * object better if the image fills only a part of their height or width. None unless they are decisive.
 */
be_sample_finding be_detect_padded_masks(const be_eval_set *eval_set);

#endif
