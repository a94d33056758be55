/* The names of splits, and whether directories or columns with such names divide a dataset. */
#ifndef BE_DETECT_SPLITS_H
#define BE_DETECT_SPLITS_H

#include <stddef.h>
#include <stdint.h>

/* The standard keys of a dataset file, validation's first. */
#define BE_SPLIT_COUNT 6
extern const char *const be_split_names[BE_SPLIT_COUNT];

/* Whether a split is the requested one, which is validation if NULL. "val", "valid" and "validation" are
 * synonyms. */
bool be_is_requested_split(const char *name, const char *requested);

/* The kind of split that a word denotes ("val" for "Validation"), or NULL. Kinds compare by address. */
const char *be_find_split_word(const char *word, size_t length);
/* Whether `name` is "train", "val" or a synonym. */
bool be_is_train_or_val(const char *name);
/* The kind of the first such word in a name, as in "val2017", "valset" or "obj_train_data", or NULL. */
const char *be_find_split_kind(const char *name, size_t length);
/* Whether `name` is the requested split's, or contains it as a word. */
bool be_refers_to_split(const char *name, const char *requested);

typedef enum be_name_evidence : uint8_t {
    BE_NAME_UNRELATED,
    BE_NAME_CONTAINS, /* "val2017" for "val" */
    BE_NAME_SYNONYM,  /* "valid" or "Val" for "val" */
    BE_NAME_EXACT,
} be_name_evidence;

/* The first of the names with the strongest evidence. Initialize with {}. */
typedef struct be_split_choice {
    size_t index, match_count;
    be_name_evidence evidence;
} be_split_choice;

/* Compares the name at `index` with `requested`. NULL requests validation, with no exact spelling. */
void be_compare_split_name(be_split_choice *choice, const char *name, size_t index, const char *requested);

/* The kinds of split among several names. Initialize with {}. */
typedef struct be_split_kinds {
    const char *first;
    bool has_several;
} be_split_kinds;

/* `kind` may be NULL. */
void be_add_split_kind(be_split_kinds *kinds, const char *kind);

/* Of the subdirectories of one directory. */
typedef struct be_directory_statistics {
    be_split_kinds kinds;
    bool has_split_word; /* a name is a split's, and does not merely contain one */
    bool has_validation, has_data;
} be_directory_statistics;

bool be_has_split_directories(const be_directory_statistics *children, const char *parent_name,
                              bool is_requested);

/* Of the values of one column. */
typedef struct be_split_column {
    size_t column;
    bool has_suggestive_name; /* it has one of BE_SPLIT_COLUMN_WORDS */
    be_split_kinds kinds;
    bool has_other_value, has_requested_value;
} be_split_column;

/* A column with one of these names is the split column regardless of its values. */
#define BE_DECLARED_SPLIT_COLUMN "split|data_split|dataset_split|split_name"
/* With one of these words, one split's name among the values is enough. Other columns need two, since "train"
 * is also a vehicle. */
#define BE_SPLIT_COLUMN_WORDS "split|subset|set|partition|dataset|phase|stage|usage|fold"

/* False once the column is known to contain numbers, so that it need not be read further. */
bool be_add_split_value(be_split_column *column, const char *value, const char *requested);

/* Each may be BE_NO_COLUMN. */
typedef struct be_split_column_choice {
    size_t column;
    size_t conflicting_column; /* it also has several splits */
} be_split_column_choice;

be_split_column_choice be_choose_split_column(const be_split_column *columns, size_t count);

#endif
