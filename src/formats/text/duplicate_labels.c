#include "formats/text/duplicate_labels.h"

#include <math.h>

#include "base/error.h"

bool be_remove_duplicate_labels(be_row_set *rows, be_instances *instances, size_t first,
                                size_t *dropped_count, boxeval_error *error) {
    if (instances->count > first + 1) {
        rows->count = 0;
        if (!be_add_to_row_set(rows, instances,
                               (be_span){(uint32_t)first, (uint32_t)(instances->count - first)}))
            return be_fail_memory(error);
        be_sort_row_set(rows);
        const be_sort_item *items = rows->items;
        for (size_t i = 1; i < rows->count; i++)
            if (items[i].key == items[i - 1].key &&
                be_is_same_row(instances, items[i].index, items[i - 1].index))
                be_mark_rows(instances, (be_span){items[i].index, 1});
        *dropped_count = be_remove_marked_rows(instances, first);
    }
    for (size_t row = first; row < instances->count; row++)
        instances->area[row] = NAN;
    return true;
}
