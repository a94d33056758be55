/* Comparing and removing a dataset's rows, before the join has interpreted their numbers. */
#ifndef BE_MODEL_ROW_SET_H
#define BE_MODEL_ROW_SET_H

#include "base/sort.h"
#include "model/dataset.h"

/* Compares class, box, shapes and score (or area), but not the image. */
static inline bool be_is_same_row(const be_instances *instances, size_t a, size_t b) {
    return instances->score[a] == instances->score[b] &&
           instances->class_index[a] == instances->class_index[b] &&
           be_are_boxes_equal(be_get_box(instances, a), be_get_box(instances, b)) &&
           be_have_same_shapes(instances, a, b);
}

/* Rows to be sorted so that equal ones are adjacent. Initialize with {}, and free `items` at the end. */
typedef struct be_row_set {
    be_sort_item *items; /* `index` is the row */
    size_t count, capacity;
} be_row_set;

/* False if memory runs out. */
bool be_add_to_row_set(be_row_set *set, const be_instances *instances, be_span rows);
/* Equal rows keep their order. */
void be_sort_row_set(be_row_set *set);

void be_mark_rows(be_instances *instances, be_span rows);
/* Removes the marked rows among those from `first_row` to the last, and returns how many there were. */
size_t be_remove_marked_rows(be_instances *instances, size_t first_row);
/* The same for a dataset, whose `source_files` are updated to match. */
size_t be_remove_marked_records(be_dataset *dataset, size_t first_row);

#endif
