/* The image or class ids of a chunk buffer's rows. Worker threads must not access the catalog, so each id is
 * stored here in the form that is fastest to look up. */
#ifndef BE_FORMATS_COCO_IDS_H
#define BE_FORMATS_COCO_IDS_H

#include "formats/coco/file.h"

/* Initialize with {}. */
typedef struct be_coco_ids {
    /* One per row. An id of up to eight digits is stored as its text. Any other has a low byte of 0, and its
     * offset in `entries` in the higher bytes. */
    uint64_t *codes;
    be_string_buffer entries;
    size_t last_entry;
} be_coco_ids;

bool be_coco_ids_set_long(be_coco_ids *ids, size_t row, be_json_value id, be_json_value name);

/* `id` is in padded text, and `name` is a file name, a class name or empty. Returns false if they are invalid
 * or allocation fails. */
BE_INLINE bool be_coco_ids_set(be_coco_ids *ids, size_t row, be_json_value id, be_json_value name) {
    const uint64_t word = id.length ? be_load_word(id.bytes) : 0;
    if (BE_UNLIKELY(name.length || !id.length || be_count_leading_digits(word) != id.length))
        return be_coco_ids_set_long(ids, row, id, name);
    ids->codes[row] = word & UINT64_MAX >> (64 - 8 * id.length);
    return true;
}

/* The same for the `words` of a batch's column, without names. Returns false if any needs be_coco_ids_set. */
BE_INLINE bool be_coco_ids_set_words(be_coco_ids *ids, size_t first_row, const uint64_t *words,
                                     size_t count) {
    uint64_t *codes = ids->codes + first_row, borrows = 0;
    for (size_t i = 0; i < count; i++) {
        codes[i] = words[i];
        borrows |= words[i] - 1; /* ASCII text never sets the top bit */
    }
    return !(borrows >> 63);
}

/* Sets each row's index in the catalog, which grows in row order. Returns false at the first invalid id. */
bool be_coco_ids_resolve(const be_coco_ids *ids, size_t count, be_coco_file *file, bool are_images,
                         uint32_t *indices);

void be_coco_ids_free(be_coco_ids *ids);

#endif
