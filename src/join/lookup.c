#include "join/lookup.h"

void be_lookup_add(be_lookup *lookup, const char *key, uint32_t value) {
    if (!key)
        return;
    const size_t key_count = lookup->keys.count;
    const uint32_t index = BE_RESERVE(lookup->values, lookup->capacity, key_count + 1)
                               ? be_intern_add(&lookup->keys, key, strlen(key))
                               : BE_NONE;
    if (index == BE_NONE)
        lookup->failed = true;
    else
        lookup->values[index] = index == key_count || lookup->values[index] == value ? value : BE_AMBIGUOUS;
}

uint32_t be_lookup_find(const be_lookup *lookup, const char *key) {
    const uint32_t index = key ? be_intern_find(&lookup->keys, key, strlen(key)) : BE_NONE;
    return index == BE_NONE ? BE_NONE : lookup->values[index];
}

void be_lookup_free(be_lookup *lookup) {
    be_intern_free(&lookup->keys);
    free(lookup->values);
    *lookup = (be_lookup){};
}
