/* State shared by the COCO reader's source files while one file is read. */
#ifndef BE_FORMATS_COCO_FILE_H
#define BE_FORMATS_COCO_FILE_H

#include "formats/json/list.h"
#include "model/options.h"

typedef struct be_coco_file {
    be_json_reader reader;
    const be_options *options;
    be_dataset *dataset; /* receives the boxes and the notes */
    /* Receives the images and classes. A prediction file that may declare its own uses a private catalog
     * until its end, because its ids are local to the file. Otherwise this is `dataset`. */
    be_dataset *catalog;
    size_t first_row;
    bool has_images, has_categories;
    const char *box_key; /* the key of the box list, if any */
} be_coco_file;

/* The key of a catalog entry: the id, followed by a NUL byte and the name if there is one. */
typedef struct be_coco_key {
    size_t length, id_length;
    char bytes[2 * sizeof(be_json_text)];
} be_coco_key;

/* catalog.c. Leaves `key` empty if `id` or `name` is not a valid string or number. */
void be_coco_make_key(be_json_value id, be_json_value name, be_coco_key *key);
/* Both return a catalog index, adding an undeclared entry if necessary, or BE_NONE on error. `name` is a
 * prediction's file name or class name, or empty. */
uint32_t be_coco_intern_image(be_coco_file *file, be_json_value id, be_json_value name, boxeval_error *error);
uint32_t be_coco_intern_class(be_coco_file *file, be_json_value id, be_json_value name, boxeval_error *error);
/* Moves the catalog's entries to the dataset, and renumbers the file's boxes. */
[[nodiscard]] bool be_coco_merge_catalog(be_coco_file *file, boxeval_error *error);
/* Returns the code for an error of be_coco_intern_class or be_coco_intern_image; BE_CODE_NONE if it is fatal.
 */
be_note_code be_coco_get_id_error_code(const be_coco_file *file);

/* declarations.c and boxes.c. Each reads the list at the reader's offset. */
[[nodiscard]] bool be_coco_read_images(be_coco_file *file, boxeval_error *error);
[[nodiscard]] bool be_coco_read_categories(be_coco_file *file, boxeval_error *error);
[[nodiscard]] bool be_coco_read_boxes(be_coco_file *file, boxeval_error *error);

#endif
