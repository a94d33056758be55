/* A class hierarchy in Open Images' JSON: nested objects with `LabelName` and a list `Subcategory`. The root
 * is not a class. A class may occur several times; its ancestors are those of all its occurrences. */
#ifndef BE_FORMATS_HIERARCHY_H
#define BE_FORMATS_HIERARCHY_H

#include "base/streams.h"
#include "model/dataset.h"

typedef struct be_class_relatives {
    uint32_t *nodes; /* distinct */
    size_t count, capacity;
} be_class_relatives;

typedef struct be_hierarchy_node {
    be_class_relatives ancestors, descendants;
} be_hierarchy_node;

/* Initialize with {}. */
typedef struct be_hierarchy {
    be_intern names; /* of the nodes */
    be_hierarchy_node *nodes;
    size_t node_capacity;
} be_hierarchy;

/* The caller frees `hierarchy` even on failure. */
[[nodiscard]] bool be_read_hierarchy(be_hierarchy *hierarchy, const char *path, const be_stream *streams,
                                     boxeval_error *error);
void be_hierarchy_free(be_hierarchy *hierarchy);

#endif
