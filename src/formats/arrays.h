/* Objects or predictions that the caller passes as arrays. */
#ifndef BE_FORMATS_ARRAYS_H
#define BE_FORMATS_ARRAYS_H

#include <boxeval/shapes.h>

#include "model/options.h"

/* Takes an empty dataset that has its `path` and `layout`. The caller frees it even after a failure. */
[[nodiscard]] bool be_read_arrays(be_dataset *dataset, const boxeval_shape_input *input,
                                  const be_options *options, boxeval_error *error);

#endif
