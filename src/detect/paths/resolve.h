/* Resolving the paths in a dataset file, by the rule in docs/yolo-datasets.md. */
#ifndef BE_DETECT_PATHS_RESOLVE_H
#define BE_DETECT_PATHS_RESOLVE_H

#include "base/error.h"
#include "detect/paths/roots.h"
#include "model/yolo_config.h"

typedef struct be_resolver {
    be_arena *arena;
    const be_yolo_config *config;
    const char *file;                                      /* the dataset file, for messages */
    const char *directory;                                 /* of the dataset file */
    const char *root_option;                               /* --root, or NULL */
    bool (*has_labels)(be_arena *arena, const char *path); /* requires a reader of label files */
    be_roots roots;
    bool ignores_path; /* `path` is declared and does not resolve */
} be_resolver;

/* Finds the candidate roots. Set the fields above `roots` first. */
void be_find_roots(be_resolver *resolver);

/* be_match_root for an entry of a split. */
be_path_match be_match_entry(const be_resolver *resolver, const be_root *root, const char *entry);

/* The one root from which every entry of the split resolves. NULL after an error. */
const be_root *be_resolve_split(const be_resolver *resolver, const be_split *split, boxeval_error *error);

/* Whether any entry of any split with a standard name resolves. */
bool be_has_standard_split(const be_resolver *resolver);

#endif
