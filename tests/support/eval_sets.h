/* Evaluation sets built in memory. */
#ifndef BE_TESTS_SUPPORT_EVAL_SETS_H
#define BE_TESTS_SUPPORT_EVAL_SETS_H

#include "geometry/iou_view.h"
#include "metrics/params.h"

constexpr size_t TEST_CLASS_COUNT = 4;

/* `class_lists` is the sequence of class indices. */
be_eval_set make_empty_eval_set(size_t image_count);
/* Appends one row to `image`, whose span is in `rows`. `value` is the score or the area. */
void add_instance(be_instances *instances, be_span *rows, uint32_t image, uint32_t class_index, be_box box,
                  double value, uint8_t flags);
/* Appends the rows of `source_image` to `target` as `target_image`. */
void copy_image(be_eval_set *target, uint32_t target_image, const be_eval_set *source, size_t source_image);

/* Boxes lie on a coarse grid, so that overlaps tie and equal thresholds exactly; scores tie too. An image has
 * up to `max_class_size` objects of each class. */
be_eval_set generate_eval_set(uint64_t seed, size_t image_count, size_t max_class_size);

/* Every protocol and rule set whose matching or confusion matrix differs. */
constexpr size_t TEST_PROTOCOL_COUNT = 9;
be_eval_params get_test_params(size_t protocol_index);

/* With its tables. The caller frees it. */
be_iou_view *make_iou_view(const be_iou_type *iou_type, const be_eval_set *eval_set);

#endif
