/* A map from a string to the index of the one image or class that has it. */
#ifndef BE_JOIN_LOOKUP_H
#define BE_JOIN_LOOKUP_H

#include "base/intern.h"

#define BE_AMBIGUOUS (BE_NONE - 1) /* multiple records have the key */

/* Start from {}. `failed` is set if memory ran out. */
typedef struct be_lookup {
    be_intern keys;
    uint32_t *values;
    size_t capacity;
    bool failed;
} be_lookup;

/* Both ignore a NULL key. */
void be_lookup_add(be_lookup *lookup, const char *key, uint32_t value);
/* The index, BE_AMBIGUOUS or BE_NONE. */
uint32_t be_lookup_find(const be_lookup *lookup, const char *key);
void be_lookup_free(be_lookup *lookup);

static inline bool be_is_valid_index(uint32_t value) {
    return value < BE_AMBIGUOUS;
}

/* `count` indices that are all BE_NONE, or NULL if memory runs out. */
static inline uint32_t *be_new_index_map(be_arena *arena, size_t count) {
    uint32_t *map = be_arena_alloc(arena, count, sizeof *map);
    return map ? memset(map, 0xff, count * sizeof *map) : NULL;
}

static inline bool be_is_digits(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

#endif
