/* Scanning consecutive records, which are objects in a list, for the fields that a schema names. */
#ifndef BE_FORMATS_JSON_RECORD_H
#define BE_FORMATS_JSON_RECORD_H

#include "formats/json/values.h"

#define BE_JSON_MAX_FIELDS 24
#define BE_JSON_MAX_NUMBERS 8
#define BE_JSON_MAX_LIST_NUMBERS 512
/* The `number_count` of an array of any length. A schema has at most one such field. Adding n declares
 * that the third values are not read if the array has n numbers, so they may be left unconverted. */
#define BE_JSON_NUMBER_LIST (BE_JSON_MAX_NUMBERS + 1)
/* The `number_count` of an object whose members are scanned as if they were the record's own. */
#define BE_JSON_INLINE_OBJECT (~0U)
/* Flags that may be added to any other `number_count`, except in a scan with `visit_batch`. */
#define BE_JSON_PAIRS (1U << 30) /* the array's numbers are in nested arrays of two */
#define BE_JSON_CONSTANT                                                                                     \
    (1U << 31) /* a hint that all records of a list have one value, to compare and not parse */

typedef struct be_json_field {
    const char *key;       /* NULL disables the field */
    unsigned number_count; /* to convert while scanning: 0, 1 for a number, or the array length */
} be_json_field;

typedef struct be_json_schema {
    be_json_field fields[BE_JSON_MAX_FIELDS];
} be_json_schema;

/* A field that contains the numbers its schema specifies, bare or quoted, is in `numbers`; any other is in
 * `values`. For a duplicate key, the last value wins. */
typedef struct be_json_record {
    const char *start;
    unsigned present, converted; /* a bit for each field */
    be_json_value values[BE_JSON_MAX_FIELDS + 1];
    double numbers[BE_JSON_MAX_FIELDS][BE_JSON_MAX_NUMBERS];
    /* If the BE_JSON_NUMBER_LIST field is an array, which is also in `values`: its numbers. The count is 0 if
     * it has other elements, or too many. */
    size_t list_count;
    double list[BE_JSON_MAX_LIST_NUMBERS];
} be_json_record;

BE_INLINE bool be_json_is_converted(const be_json_record *record, unsigned field) {
    return record->converted >> field & 1;
}

/* Returns an unconverted field; empty if it is absent or null. */
BE_INLINE be_json_value be_json_get_field(const be_json_record *record, unsigned field) {
    const be_json_value value = record->values[field];
    return value.length && value.bytes[0] != 'n' ? value : (be_json_value){"", 0};
}

/* Returns whether the field is a number, whether or not the scan converted it. */
BE_INLINE bool be_json_get_number(const be_json_record *record, unsigned field, double *number) {
    if (!be_json_is_converted(record, field))
        return be_json_to_double(be_json_get_field(record, field), number);
    *number = record->numbers[field][0];
    return true;
}

#define BE_JSON_BATCH_SIZE 64
#define BE_JSON_MAX_COLUMNS 16

/* One value of each record in a batch. */
typedef struct be_json_column {
    union {
        double numbers[BE_JSON_BATCH_SIZE]; /* if converted */
        /* Otherwise the zero-padded text of an integer of up to eight digits, or 0 for any other value. */
        uint64_t words[BE_JSON_BATCH_SIZE];
    };
    int64_t starts[BE_JSON_BATCH_SIZE], ends[BE_JSON_BATCH_SIZE]; /* offsets from the batch's `text` */
} be_json_column;

/* Consecutive records that differ only in their values. */
typedef struct be_json_batch {
    size_t count;
    const char *text;
    double max_magnitude; /* an upper bound of the converted numbers' absolute values */
    /* NULL for an absent field. The columns of a converted array are consecutive. */
    const be_json_column *fields[BE_JSON_MAX_FIELDS];
    be_json_column columns[BE_JSON_MAX_COLUMNS];
} be_json_batch;

/* As be_json_get_field. */
BE_INLINE be_json_value be_json_get_batch_field(const be_json_batch *batch, unsigned field, size_t row) {
    const be_json_column *column = batch->fields[field];
    return column && batch->text[column->starts[row]] != 'n'
               ? (be_json_value){batch->text + column->starts[row],
                                 (size_t)(column->ends[row] - column->starts[row])}
               : (be_json_value){"", 0};
}

typedef enum be_json_scan_status {
    BE_JSON_PAUSED,    /* at the limit */
    BE_JSON_CLOSED,    /* after the list's end */
    BE_JSON_REJECTED,  /* by `visit` */
    BE_JSON_MALFORMED, /* or incomplete: see `syntax_error` */
} be_json_scan_status;

typedef struct be_json_scan_state {
    const be_json_schema *schema;
    bool (*visit)(void *context, const be_json_record *record);
    /* Optional: takes the place of `visit` for runs of records that have none of `unbatched_fields`, and
     * whose fields are converted wherever the schema asks for it. */
    bool (*visit_batch)(void *context, const be_json_batch *batch);
    unsigned unbatched_fields; /* a bit for each */
    void *context;
    bool is_json_lines;   /* JSON Lines, not an array */
    unsigned depth;       /* arrays and objects around each record */
    const char *cursor;   /* the next record; advanced by the scan */
    const char *limit;    /* the scan pauses after a record whose closing brace is here or later */
    const char *file_end; /* NULL unless the text includes the end of the file */
    size_t count;         /* records visited; incremented by the scan */
    be_json_syntax_error syntax_error;
} be_json_scan_state;

typedef be_json_scan_status be_json_scanner(be_json_scan_state *state);
BE_DECLARE_KERNEL(be_json_scanner, be_json_scan);

#endif
