/* One stable sort, by an unsigned key. */
#ifndef BE_BASE_SORT_H
#define BE_BASE_SORT_H

#include "base/bytes.h"

typedef struct be_sort_item {
    uint64_t key;
    uint32_t index, payload; /* not compared */
} be_sort_item;

/* Sorts by ascending key; equal keys keep their order. `scratch` has capacity for `count` items, which is at
 * most UINT32_MAX. */
void be_sort(be_sort_item *items, be_sort_item *scratch, size_t count);

/* A key that puts the highest value first. 0.0 and -0.0 tie. */
BE_INLINE uint64_t be_make_descending_key(double value) {
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? bits : bits ^ INT64_MAX;
}

/* The inverse of be_make_descending_key. */
BE_INLINE double be_get_key_value(uint64_t key) {
    const uint64_t bits = key >> 63 ? key : key ^ INT64_MAX;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
