#include "model/row_set.h"

bool be_add_to_row_set(be_row_set *set, const be_instances *instances, be_span rows) {
    if (!BE_RESERVE(set->items, set->capacity, 2 * (set->count + rows.count))) /* half is for the sort */
        return false;
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
        const be_box box = be_get_box(instances, row);
        set->items[set->count++] = (be_sort_item){
            .key = be_hash(&box, sizeof box) ^
                   be_mix_bits(be_make_descending_key(instances->score[row]) + instances->class_index[row]),
            .index = row};
    }
    return true;
}

void be_sort_row_set(be_row_set *set) {
    be_sort(set->items, set->items + set->count, set->count);
}

void be_mark_rows(be_instances *instances, be_span rows) {
    for (size_t i = 0; i < rows.count; i++)
        instances->image[rows.first + i] = BE_NONE;
}

size_t be_remove_marked_rows(be_instances *instances, size_t first_row) {
    size_t end = first_row;
    for (size_t row = first_row; row < instances->count; row++) {
        if (instances->image[row] == BE_NONE)
            continue;
        be_move_box(instances, end, row);
        instances->score[end] = instances->score[row];
        instances->image[end] = instances->image[row];
        instances->class_index[end] = instances->class_index[row];
        if (instances->is_ground_truth)
            instances->flags[end] = instances->flags[row];
        be_move_row_shapes(instances, end++, row);
    }
    const size_t removed_count = instances->count - end;
    instances->count = end;
    be_truncate_shapes(instances, end);
    return removed_count;
}

size_t be_remove_marked_records(be_dataset *dataset, size_t first_row) {
    be_truncate_row_blocks(&dataset->blocks, first_row);
    size_t row = first_row, marked_count = 0;
    for (size_t i = 0; i < dataset->source_file_count; i++) {
        for (; row < dataset->source_files[i].first_row; row++)
            marked_count += dataset->instances.image[row] == BE_NONE;
        dataset->source_files[i].first_row -= marked_count;
    }
    const size_t removed_count = be_remove_marked_rows(&dataset->instances, first_row);
    dataset->has_removed_records |= removed_count != 0;
    return removed_count;
}
