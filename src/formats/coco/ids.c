#include "formats/coco/ids.h"

#define PREFETCH_ROWS 16
#define MAX_CACHED_KEYS 2048 /* the slots of more classes exceed the L1 cache */

/* Followed by the id and the name as they were written, and by their key in the catalog. */
typedef struct entry_lengths {
    size_t id, name, key;
} entry_lengths;

typedef struct entry {
    be_json_value id, name, key;
} entry;

static entry get_entry(const be_coco_ids *ids, size_t offset) {
    entry_lengths lengths;
    memcpy(&lengths, ids->entries.bytes + offset, sizeof lengths);
    const char *id = ids->entries.bytes + offset + sizeof lengths, *name = id + lengths.id;
    return (entry){{id, lengths.id}, {name, lengths.name}, {name + lengths.name, lengths.key}};
}

static bool are_equal(be_json_value a, be_json_value b) {
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

/* An image's records are usually consecutive, and then share an entry. */
static bool equals_last_entry(const be_coco_ids *ids, be_json_value id, be_json_value name) {
    if (!ids->entries.length)
        return false;
    const entry last = get_entry(ids, ids->last_entry);
    return are_equal(last.id, id) && are_equal(last.name, name);
}

bool be_coco_ids_set_long(be_coco_ids *ids, size_t row, be_json_value id, be_json_value name) {
    if (ids->entries.failed)
        return false;
    if (!equals_last_entry(ids, id, name)) {
        be_coco_key key;
        be_coco_make_key(id, name, &key);
        if (!key.length)
            return false;
        ids->last_entry = ids->entries.length;
        be_string_append_bytes(&ids->entries, &(entry_lengths){id.length, name.length, key.length},
                               sizeof(entry_lengths));
        be_string_append_bytes(&ids->entries, id.bytes, id.length);
        be_string_append_bytes(&ids->entries, name.bytes, name.length);
        be_string_append_bytes(&ids->entries, key.bytes, key.length);
    }
    ids->codes[row] = (uint64_t)ids->last_entry << 8;
    return !ids->entries.failed;
}

static uint32_t resolve_slow_path(const be_coco_ids *ids, const uint64_t *code, be_coco_file *file,
                                  bool is_image) {
    entry decoded = {.id = {(const char *)code, strnlen((const char *)code, sizeof *code)}};
    if (!decoded.id.length) {
        decoded = get_entry(ids, *code >> 8);
        const be_intern *keys = is_image ? &file->catalog->image_keys : &file->catalog->class_keys;
        const uint32_t index = be_intern_find(keys, decoded.key.bytes, decoded.key.length);
        if (index != BE_NONE)
            return index;
    }
    boxeval_error ignored_error;
    return is_image ? be_coco_intern_image(file, decoded.id, decoded.name, &ignored_error)
                    : be_coco_intern_class(file, decoded.id, decoded.name, &ignored_error);
}

/* Sets `index` for the rows from `row` that have `code`, and returns the row after them. */
BE_INLINE size_t fill_run(uint32_t *restrict indices, const uint64_t *restrict codes, size_t row,
                          size_t count, uint64_t code, uint32_t index) {
    constexpr size_t step = 8;
    for (; row + step <= count && codes[row] == code; row += step) {
        uint64_t differences = 0;
        for (size_t i = 0; i < step; i++) {
            differences |= codes[row + i] ^ code;
            indices[row + i] = index; /* a row after the run is overwritten later */
        }
        if (differences)
            break;
    }
    while (row < count && codes[row] == code)
        indices[row++] = index;
    return row;
}

/* Resolves rows from `row` until one is not a short id in `keys`, and returns that row. The copy of `keys`
 * stays in registers. */
BE_INLINE size_t resolve_known_ids(be_intern keys, const uint64_t *codes, size_t row, size_t count,
                                   bool are_images, uint32_t *indices) {
    while (row < count) {
        const uint64_t code = codes[row];
        const uint32_t index = !(uint8_t)code ? BE_NONE
                               : are_images   ? be_intern_find_word_in_large_set(&keys, code)
                                              : be_intern_find_word(&keys, code);
        if (BE_UNLIKELY(index == BE_NONE))
            break;
        if ((are_images || keys.count > MAX_CACHED_KEYS) && row + PREFETCH_ROWS < count)
            be_intern_prefetch(&keys, codes[row + PREFETCH_ROWS]);
        indices[row++] = index;
        /* Classes change too often for this comparison to save time. */
        if (are_images)
            row = fill_run(indices, codes, row, count, code, index);
    }
    return row;
}

bool be_coco_ids_resolve(const be_coco_ids *ids, size_t count, be_coco_file *file, bool are_images,
                         uint32_t *indices) {
    const uint64_t *codes = ids->codes;
    for (size_t row = 0;;) {
        row = are_images ? resolve_known_ids(file->catalog->image_keys, codes, row, count, true, indices)
                         : resolve_known_ids(file->catalog->class_keys, codes, row, count, false, indices);
        if (row == count)
            return true;
        const uint64_t code = codes[row];
        const uint32_t index = resolve_slow_path(ids, &code, file, are_images);
        if (index == BE_NONE)
            return false;
        row = fill_run(indices, codes, row, count, code, index);
    }
}

void be_coco_ids_free(be_coco_ids *ids) {
    free(ids->codes);
    be_string_free(&ids->entries);
}
