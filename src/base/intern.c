#include "base/intern.h"

#include "base/partial_word.h"

BE_INLINE uint64_t load_first_word(const char *bytes, size_t length) {
    return length ? be_load_partial_word(bytes, BE_MIN(length, 8)) : 0;
}

uint64_t be_hash(const void *bytes, size_t length) {
    uint64_t hash = be_mix_bits(length + 1);
    for (size_t offset = 0; offset < length; offset += 8)
        hash = be_mix_bits(hash ^ load_first_word((const char *)bytes + offset, length - offset));
    return hash;
}

static uint64_t compute_code(const char *bytes, size_t length) {
    return length <= 8 ? load_first_word(bytes, length) : be_hash(bytes, length);
}

/* The slot that contains the string, or the empty slot for it. */
static be_intern_slot *probe_slot(const be_intern *set, uint64_t code, const char *bytes, size_t length) {
    for (size_t index = be_intern_get_home_slot(set, code);; index = (index + 1) & set->slot_mask) {
        be_intern_slot *slot = &set->slots[index];
        if (!slot->index_plus_one ||
            (slot->code == code && slot->length == length &&
             (length <= 8 || memcmp(set->items[slot->index_plus_one - 1].bytes, bytes, length) == 0)))
            return slot;
    }
}

static bool grow_slots(be_intern *set) {
    be_intern_slot *old_slots = set->slots;
    const size_t old_count = old_slots ? set->slot_mask + 1 : 0, count = old_slots ? 2 * old_count : 256;
    be_intern_slot *slots = be_alloc_zero(count, sizeof *slots);
    if (!slots)
        return false;
    set->slots = slots;
    set->slot_mask = count - 1;
    for (size_t i = 0; i < old_count; i++)
        if (old_slots[i].index_plus_one)
            *probe_slot(set, old_slots[i].code, set->items[old_slots[i].index_plus_one - 1].bytes,
                        old_slots[i].length) = old_slots[i];
    free(old_slots);
    return true;
}

uint32_t be_intern_add(be_intern *set, const char *bytes, size_t length) {
    /* Small sets are probed once per record, so they are kept nearly free of collisions. */
    const size_t min_slots = set->count * (set->count < 512 ? 8 : 2);
    if ((!set->slots || min_slots > set->slot_mask) && !grow_slots(set))
        return BE_NONE;
    const uint64_t code = compute_code(bytes, length);
    be_intern_slot *slot = probe_slot(set, code, bytes, length);
    if (!slot->index_plus_one) {
        const char *copy = be_arena_copy_string(&set->arena, bytes, length);
        if (!copy || length > UINT32_MAX || !BE_RESERVE(set->items, set->capacity, set->count + 1))
            return BE_NONE;
        set->items[set->count++] = (be_interned){copy, length};
        *slot = (be_intern_slot){code, (uint32_t)length, (uint32_t)set->count};
    }
    return slot->index_plus_one - 1;
}

uint32_t be_intern_find(const be_intern *set, const char *bytes, size_t length) {
    return set->slots ? probe_slot(set, compute_code(bytes, length), bytes, length)->index_plus_one - 1
                      : BE_NONE;
}

void be_intern_free_table(be_intern *set) {
    free(set->items);
    free(set->slots);
    *set = (be_intern){.arena = set->arena};
}

void be_intern_free(be_intern *set) {
    be_intern_free_table(set);
    be_arena_free(&set->arena);
}
