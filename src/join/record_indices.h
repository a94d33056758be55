/* Joining the images that Ultralytics renamed when it converted an NDJSON file. */
#ifndef BE_JOIN_RECORD_INDICES_H
#define BE_JOIN_RECORD_INDICES_H

#include "join/context.h"

/* Replaces `image_map` if the predicted images are named by their records' indices. False after an error. */
[[nodiscard]] bool be_try_record_indices(be_join_context *join);

#endif
