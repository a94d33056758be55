#include "options/slicing.h"

#include <string.h>

#include "base/path.h"

be_slice_kind be_get_slice_kind(const char *value) {
    if (strcmp(value, "folder") == 0)
        return BE_SLICE_DIRECTORY;
    const bool is_file = be_path_has_extension(value, ".csv") || be_path_has_extension(value, ".tsv") ||
                         be_path_has_extension(value, ".txt") || be_path_has_extension(value, ".gz") ||
                         be_get_basename(value) != value || strcmp(value, "-") == 0;
    return is_file ? BE_SLICE_TABLE : BE_SLICE_FIELD;
}
