/* The arrays of pycocotools' COCOeval.eval. */
#ifndef BE_API_COCO_ARRAYS_H
#define BE_API_COCO_ARRAYS_H

#include <boxeval/curves.h>

#include "metrics/evaluation.h"

/* Accumulates at each of `max_dets`. Reads what be_evaluate_filtered does of `evaluation`, and its params. */
boxeval_coco_arrays *be_make_coco_arrays(const be_evaluation *evaluation, const uint32_t *max_dets,
                                         size_t max_dets_count, boxeval_error *error);

#endif
