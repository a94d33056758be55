#include "geometry/overlap_table.h"

#include "base/error.h"

bool be_overlap_table_init(be_overlap_table *table, size_t row_count, boxeval_error *error) {
    *table = (be_overlap_table){.rows = be_alloc_zero(row_count, sizeof(be_span))};
    return table->rows || be_fail_memory(error);
}

bool be_overlap_table_add(be_overlap_table *table, uint32_t row, be_overlap_entry entry) {
    if (!(entry.iou > 0 || entry.iof > 0))
        return true;
    if (table->entry_count == BE_MAX_OVERLAP_ENTRIES ||
        !BE_RESERVE(table->entries, table->capacity, table->entry_count + 1))
        return false;
    if (!table->rows[row].count++)
        table->rows[row].first = (uint32_t)table->entry_count;
    table->entries[table->entry_count++] = entry;
    return true;
}

be_overlap_entry be_overlap_table_find(const be_overlap_table *table, uint32_t row, uint32_t object) {
    const be_span span = table->rows[row];
    for (uint32_t index = span.first; index < span.first + span.count; index++)
        if (table->entries[index].object == object)
            return table->entries[index];
    return (be_overlap_entry){.object = object};
}

void be_overlap_table_free(be_overlap_table *table) {
    free(table->rows);
    free(table->entries);
    *table = (be_overlap_table){};
}
