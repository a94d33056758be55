/* Annotation ids and areas that do not affect these results, but change pycocotools' results. */
#ifndef BE_FORMATS_COCO_ID_CHECK_H
#define BE_FORMATS_COCO_ID_CHECK_H

#include "base/notes.h"
#include "formats/json/record.h"

/* Initialize with {}, and free `ids` at the end. */
typedef struct be_coco_id_check {
    uint64_t *ids; /* a small integer's value, or else a hash */
    size_t count, capacity;
    /* Most files number their annotations in order. `ids` follows this many, from `first_id`. */
    size_t consecutive_count;
    uint64_t first_id;
    bool has_gap;
    size_t nan_area_count;
} be_coco_id_check;

/* Each returns false on allocation failure. `id` is in padded text, or empty. */
bool be_coco_id_check_add(be_coco_id_check *check, be_json_value id, bool area_is_nan);
bool be_coco_id_check_add_batch(be_coco_id_check *check, const be_json_batch *batch, unsigned field);
bool be_coco_id_check_append(be_coco_id_check *check, const be_coco_id_check *other);
bool be_coco_id_check_report(const be_coco_id_check *check, be_notes *notes);

#endif
