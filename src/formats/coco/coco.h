/* COCO and LVIS datasets and results: a JSON object, a JSON array or JSON Lines. */
#ifndef BE_FORMATS_COCO_COCO_H
#define BE_FORMATS_COCO_COCO_H

#include "base/source.h"
#include "model/options.h"

/* Adds the source's objects or predictions, according to dataset->instances.is_ground_truth. */
[[nodiscard]] bool be_read_coco(be_dataset *dataset, const be_source *source, const be_options *options,
                                boxeval_error *error);

/* As be_read_coco, with an explicit chunk size, so that tests can put a boundary anywhere. */
[[nodiscard]] bool be_read_coco_in_chunks(be_dataset *dataset, const be_source *source,
                                          const be_options *options, size_t chunk_bytes,
                                          boxeval_error *error);

#endif
