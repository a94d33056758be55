/* Names for the models of a comparison or the runs of a ranking. The caller frees each label, also on
 * failure. */
#ifndef CLI_LABELS_H
#define CLI_LABELS_H

#include <boxeval/common.h>

/* Splits `list`, the value of --labels, at commas. */
bool cli_split_labels(char **labels, const char *list, size_t count, boxeval_error *error);

#endif
