/* Prints every result table, for the allocation failure tests. Exits as the command does. */
#include <stdio.h>

#include "support/results.h"

int main(void) {
    boxeval_error error;
    result_set results;
    bool ok = compute_results(&results, &array_inputs, &error);
    for (result_kind kind = 0; kind < RESULT_KIND_COUNT; kind++) {
        const char *name;
        for (size_t index = 0; ok && (name = get_table_name(&results, kind, index)); index++) {
            char *text = format_table(get_table(&results, kind, name, &error), &error);
            ok = text && printf("%s\n%s", name, text) > 0;
            boxeval_text_free(text);
        }
    }
    free_results(&results);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return ok ? 0 : 2;
}
