/* A set of byte strings that numbers them 0, 1, 2... in order of first appearance. */
#ifndef BE_BASE_INTERN_H
#define BE_BASE_INTERN_H

#include "base/bytes.h"
#include "base/memory.h"

typedef struct be_interned {
    const char *bytes; /* NUL-terminated; its address is stable until the set is freed */
    size_t length;
} be_interned;

typedef struct be_intern_slot {
    uint64_t code; /* up to 8 bytes: the bytes themselves; more: their hash */
    uint32_t length;
    uint32_t index_plus_one; /* 0 in an empty slot */
} be_intern_slot;

/* Initialize with {}. */
typedef struct be_intern {
    be_interned *items;
    size_t count, capacity;
    be_intern_slot *slots;
    size_t slot_mask;
    be_arena arena;
} be_intern;

/* The index of the string, which is added if new. BE_NONE if memory runs out. */
uint32_t be_intern_add(be_intern *set, const char *bytes, size_t length);
/* The index of the string, or BE_NONE. */
uint32_t be_intern_find(const be_intern *set, const char *bytes, size_t length);
/* Empties the set, but its strings stay valid until it is freed. */
void be_intern_free_table(be_intern *set);
void be_intern_free(be_intern *set);

/* A well-mixed hash that is the same in every release: fingerprints depend on it. */
uint64_t be_hash(const void *bytes, size_t length);

BE_INLINE uint64_t be_mix_bits(uint64_t value) {
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

BE_INLINE size_t be_intern_get_home_slot(const be_intern *set, uint64_t code) {
    return (size_t)((code ^ code >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 32) & set->slot_mask;
}

/* be_intern_find for up to eight bytes in a word, zero-padded, in a set where no string ends in NUL.
 */
BE_INLINE uint32_t be_intern_find_word(const be_intern *set, uint64_t word) {
    if (!set->slots)
        return BE_NONE;
    for (size_t index = be_intern_get_home_slot(set, word);; index = (index + 1) & set->slot_mask) {
        const be_intern_slot *slot = &set->slots[index];
        if (BE_LIKELY(slot->code == word && slot->length <= 8) || !slot->index_plus_one)
            return slot->index_plus_one - 1;
    }
}

/* The same. In a large set the home slot often has another string, which a branch could not predict. */
BE_INLINE uint32_t be_intern_find_word_in_large_set(const be_intern *set, uint64_t word) {
    if (!set->slots)
        return BE_NONE;
    const size_t home = be_intern_get_home_slot(set, word);
    const be_intern_slot *slot = &set->slots[(home + (set->slots[home].code != word)) & set->slot_mask];
    return BE_LIKELY(slot->code == word && slot->length <= 8) ? slot->index_plus_one - 1
                                                              : be_intern_find_word(set, word);
}

/* Hides the cache miss of a later be_intern_find_word. */
BE_INLINE void be_intern_prefetch(const be_intern *set, uint64_t word) {
    if (set->slots)
        __builtin_prefetch(&set->slots[be_intern_get_home_slot(set, word)]);
}

/* be_intern_add for padded text. Ids are short and usually present, and cost one probe here. */
BE_INLINE uint32_t be_intern_add_padded(be_intern *set, const char *bytes, size_t length) {
    if (BE_LIKELY(length <= 8 && set->slots)) {
        const uint64_t code = be_load_word(bytes) & be_mask_low_bits(8 * length);
        const be_intern_slot *slot = &set->slots[be_intern_get_home_slot(set, code)];
        if (BE_LIKELY(slot->code == code && slot->length == length && slot->index_plus_one))
            return slot->index_plus_one - 1;
    }
    return be_intern_add(set, bytes, length);
}

#endif
