/* Streaming JSON with one record for each image: a list, JSON Lines, or a directory of files. A format reads
 * the members of a record. Its rows get their image when the record ends, since the name may come last. */
#ifndef BE_FORMATS_RECORDS_RECORDS_H
#define BE_FORMATS_RECORDS_RECORDS_H

#include "formats/json/reader.h"
#include "formats/reader.h"

typedef struct be_record_reader be_record_reader;

/* Adds at most one row. Its error has no location, and in lint mode reading continues. */
typedef bool be_box_reader(be_record_reader *reader, const be_json_record *box);

/* A function that returns false has set `reader->error`. */
typedef struct be_record_format {
    const char *name, *title;
    /* Alternatives separated by '|', each with key paths separated by '&': "a&a/b|c". Arrays add no level,
     * and
     * "*" stands for any top-level key. The head of the file has every path of one alternative. */
    const char *signature;
    const char *name_keys; /* the members that may name the image, separated by '|'; NULL for none */
    const char *id_key;    /* the member with the id of the image; NULL for none */
    /* Like `name_keys`, for the member with the boxes, which each record must have. NULL if the format does
     * not have that input, and "" if `read_member` finds the boxes. */
    const char *ground_truth_keys, *prediction_keys;
    bool is_named_by_file; /* in a directory, the JSON file's name takes precedence over the record's */
    be_layout layout;
    be_class_id_kind class_id_kind;
    size_t state_size;
    const be_json_schema *schema; /* of a box */
    be_box_reader *read_box;      /* NULL if `read_member` reads the boxes */
    /* The rest may be NULL. This one must consume the value, whose first byte is `first`. */
    bool (*read_member)(be_record_reader *reader, const char *key, char first);
    void (*begin_record)(be_record_reader *reader);
    bool (*end_record)(be_record_reader *reader);                /* before the image is added */
    bool (*end_image)(be_record_reader *reader, uint32_t image); /* after it is added */
    bool (*finish)(be_record_reader *reader);
    void (*release)(void *state);
} be_record_format;

typedef struct be_image_record {
    size_t offset, first_row;
    double width, height; /* 0 if unknown */
    bool is_excluded;     /* its rows are discarded, and it adds no image */
    bool has_split, has_boxes, is_id_text;
    be_string_buffer name, id, group, sequence;
} be_image_record;

struct be_record_reader {
    be_json_reader json;
    const be_record_format *format;
    const be_input *input;
    const be_options *options;
    be_dataset *dataset;
    boxeval_error *error;
    void *state; /* the format's; starts zeroed */
    be_image_record record;
    const char *split;         /* NULL if every record is read */
    const char *file_name;     /* below the directory; NULL if the file's name does not identify an image */
    size_t record_count;       /* in this file */
    be_intern image_ids;       /* of the ground truth */
    uint32_t *class_by_number; /* the index plus one */
    double *numbers;           /* see be_append_numbers */
    size_t number_count, number_capacity;
};

[[nodiscard]] bool be_read_records(be_dataset *dataset, const be_input *input, const be_record_format *format,
                                   bool has_splits, const be_options *options, boxeval_error *error);

/* Whether a directory's file is one that be_read_records reads. */
bool be_is_record_file(const char *path);
/* Whether `key` is one of `keys`, which are separated by '|'. */
bool be_is_listed_key(const char *key, const char *keys);

/* Reads the image's name, size and split, and the fields that the options request. Skips other members. */
[[nodiscard]] bool be_read_other_member(be_record_reader *reader, const char *key);
/* Reads a number, bare or in quotes, that is positive; any other value gives 0. */
[[nodiscard]] bool be_read_image_side(be_record_reader *reader, double *side);
/* be_json_read_object, for the format's own function. Skips a value that is not an object. */
[[nodiscard]] bool be_read_nested_object(be_record_reader *reader, char first,
                                         bool (*read_member)(be_record_reader *, const char *, char));

/* Reads the value of `key`: a list of objects, or null. */
[[nodiscard]] bool be_read_boxes(be_record_reader *reader, const char *key, char first,
                                 const be_json_schema *schema, be_box_reader *read_box);

/* Gives `reader->error` the location `offset`. Returns true if it was recorded, and reading may continue. */
[[nodiscard]] bool be_reject_record(be_record_reader *reader, size_t offset);
/* Discards the rows from `first_row` on. */
void be_discard_rows(be_record_reader *reader, size_t first_row);

#endif
