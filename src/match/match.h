/* The matcher: assigns predictions to objects, per image and in descending score order. */
#ifndef BE_MATCH_MATCH_H
#define BE_MATCH_MATCH_H

#include "match/match_store.h"

/* Fills `store`, which borrows from `eval_set`. The caller frees `store` even on failure. */
[[nodiscard]] bool be_match_instances(be_match_store *store, const be_eval_set *eval_set,
                                      const be_match_params *params, const be_runtime *runtime,
                                      boxeval_error *error);

/* The first step of be_match_instances: allocates the results, uninitialized. False if memory runs out. */
[[nodiscard]] bool be_init_match_store(be_match_store *store, const be_eval_set *eval_set,
                                       const be_match_params *params, unsigned thread_count);

#endif
