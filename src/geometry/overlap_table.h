/* A sparse table of overlaps, with one row for each query instance and one entry for each object of its image
 * that it overlaps. A pair without an entry has an overlap of 0. */
#ifndef BE_GEOMETRY_OVERLAP_TABLE_H
#define BE_GEOMETRY_OVERLAP_TABLE_H

#include "model/dataset.h"

constexpr uint32_t BE_MAX_OVERLAP_ENTRIES = UINT32_MAX;

typedef struct be_overlap_entry {
    double iou;
    double iof; /* the intersection over the query's area, which replaces the IoU against a crowd */
    uint32_t object;
} be_overlap_entry;

typedef struct be_overlap_table {
    be_span *rows; /* of `entries`, for each query */
    be_overlap_entry *entries;
    size_t entry_count, capacity;
} be_overlap_table;

/* Creates `row_count` empty rows. The caller frees `table` even on failure. */
[[nodiscard]] bool be_overlap_table_init(be_overlap_table *table, size_t row_count, boxeval_error *error);
/* Stores `entry` unless both of its overlaps are 0. The entries of one `row` must be added consecutively,
 * each object at most once. False if memory runs out or `table` is full. */
[[nodiscard]] bool be_overlap_table_add(be_overlap_table *table, uint32_t row, be_overlap_entry entry);
be_overlap_entry be_overlap_table_find(const be_overlap_table *table, uint32_t row, uint32_t object);
void be_overlap_table_free(be_overlap_table *table);

#endif
