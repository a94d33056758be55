/* Comparing the image sizes that the two inputs declare. */
#ifndef BE_JOIN_SIZES_H
#define BE_JOIN_SIZES_H

#include "join/context.h"

/* Rejects predictions in pixels that declare another image size than the ground truth. */
[[nodiscard]] bool be_check_declared_sizes(be_join_context *join);

#endif
