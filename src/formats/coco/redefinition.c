#include "formats/coco/redefinition.h"

#include "base/error.h"

#define FIX_HINT "so the boxes with that id cannot be assigned; renumber the ids, as when merging datasets"

static bool check_names(const char *record_name, const char *id, const char *first, const char *second,
                        boxeval_error *error) {
    return !first || !second || strcmp(first, second) == 0 ||
           be_fail(error, "the %s id %.80s is both \"%.200s\" and \"%.200s\", " FIX_HINT, record_name, id,
                   first, second);
}

bool be_coco_check_image_redefinition(const be_image *entry, const be_image *image, boxeval_error *error) {
    if (!check_names("image", entry->id, entry->name, image->name, error))
        return false;
    return !be_has_image_size(entry) || !be_has_image_size(image) ||
           (entry->width == image->width && entry->height == image->height) ||
           be_fail(error, "the image id %.80s has both the size %gx%g and %gx%g, " FIX_HINT, entry->id,
                   entry->width, entry->height, image->width, image->height);
}

bool be_coco_check_class_redefinition(const be_class *entry, const char *name, boxeval_error *error) {
    return check_names("category", entry->id, entry->name, name, error);
}
