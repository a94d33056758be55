#include "labels.h"

#include <stdlib.h>
#include <string.h>

#include "cli.h"

bool cli_split_labels(char **labels, const char *list, size_t count, boxeval_error *error) {
    for (size_t i = 0; i < count; i++) {
        list += strspn(list, " ");
        const size_t length = strcspn(list, ",");
        if (!length || (list[length] == ',') != (i + 1 < count))
            return cli_fail(error, "--labels needs %zu comma-separated names, one for each model", count);
        labels[i] = strndup(list, length);
        if (!labels[i])
            return cli_fail(error, "out of memory");
        for (size_t j = 0; j < i; j++)
            if (strcmp(labels[j], labels[i]) == 0)
                return cli_fail(error, "--labels has \"%.80s\" twice; give each model its own name",
                                labels[i]);
        list += length + 1;
    }
    return true;
}
