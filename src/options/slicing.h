/* The kinds of value that --slice and --group-by take. */
#ifndef BE_OPTIONS_SLICING_H
#define BE_OPTIONS_SLICING_H

typedef enum be_slice_kind {
    BE_SLICE_DIRECTORY,
    BE_SLICE_FIELD,
    BE_SLICE_TABLE,
} be_slice_kind;

/* Classifies a value of --slice. A field must be retained when the ground truth is read. */
be_slice_kind be_get_slice_kind(const char *value);

#endif
