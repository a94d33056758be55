/* Finding a class of the evaluation set by id or name. */
#ifndef BE_JOIN_CLASS_FINDER_H
#define BE_JOIN_CLASS_FINDER_H

#include "join/context.h"
#include "join/lookup.h"

typedef struct be_class_finder {
    be_lookup ids, names;
    /* These two are built for the first name that is not that of exactly one class. Exports such as
     * Roboflow's repeat a name on an empty parent class, so classes with objects come first. */
    be_lookup used_names, folded_names;
    const be_class *classes;
    size_t pending_count; /* of `classes`, until then */
    bool *has_objects;
    bool failed;
} be_class_finder;

/* Indexes the current classes of the evaluation set. Close it even after an error. */
bool be_class_finder_open(be_class_finder *finder, be_join_context *join);
/* The same after the join. Start from {.has_objects = ...}. */
void be_class_finder_index(be_class_finder *finder, const be_eval_set *eval_set);
/* False, with the error set, if memory ran out at any point. */
[[nodiscard]] bool be_class_finder_close(be_class_finder *finder, boxeval_error *error);

/* Both return a class, BE_AMBIGUOUS or BE_NONE. */
uint32_t be_find_class_name(be_class_finder *finder, const char *name);
/* By user input: a name, or else an id, which "id:" may precede. */
uint32_t be_find_class(be_class_finder *finder, const char *text);
/* The text that be_find_class resolves to `index`: the name, unless that is ambiguous or has one of
 * `separators`. NULL if the evaluation set's arena fails. */
const char *be_format_class_entry(be_class_finder *finder, be_eval_set *eval_set, uint32_t index,
                                  const char *separators);

#endif
