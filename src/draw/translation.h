/* Replacing the fixed text of plots. Charts format their text in English, and it is matched against a list of
 * keys when it is drawn. In a key, {1} to {4} stand for values. */
#ifndef BE_DRAW_TRANSLATION_H
#define BE_DRAW_TRANSLATION_H

#include <boxeval/common.h>

#include "base/memory.h"

/* Between a title and the class or area range that the plot is restricted to. */
#define BE_TITLE_SCOPE_SEPARATOR " — "

/* Initialize with {}. */
typedef struct be_translations {
    const char **texts; /* for each key, or NULL if no key is replaced; NULL keeps the English text */
} be_translations;

/* Parses "KEY=TEXT". `arena` owns the result. */
[[nodiscard]] bool be_add_translation(be_translations *translations, const char *assignment, be_arena *arena,
                                      boxeval_error *error);
/* Reads one KEY=TEXT from each line that is neither empty nor a # comment. */
[[nodiscard]] bool be_read_translations(be_translations *translations, const char *path, be_arena *arena,
                                        boxeval_error *error);

/* Returns `text`, which may be NULL, or its translation in `arena`. */
const char *be_translate(const be_translations *translations, const char *text, be_arena *arena);

#endif
