/* Records in one file nearly always differ only in their values. Their pattern is the text between those. */
#ifndef BE_FORMATS_JSON_PATTERN_H
#define BE_FORMATS_JSON_PATTERN_H

#include "formats/json/record.h"

#define BE_JSON_LITERAL_BYTES 32
#define BE_JSON_MAX_STEPS 96

typedef enum be_json_step_kind {
    BE_STEP_NUMBER,
    BE_STEP_VALUE,
    BE_STEP_CONTINUATION, /* a literal that continues in the next step */
    BE_STEP_END,
} be_json_step_kind;

/* A literal, and what follows it. */
typedef struct be_json_step {
    const char *literal; /* in the pattern's source record */
    void *target;        /* a double or a be_json_value in the record */
    uint32_t mask;       /* a bit for each byte of the literal */
    uint32_t length;
    be_json_step_kind kind;
    bool reloads_mask;
} be_json_step;

typedef struct be_json_pattern {
    be_json_step steps[BE_JSON_MAX_STEPS];
    size_t count;              /* over BE_JSON_MAX_STEPS if the record did not fit */
    const char *literal_start; /* while building: the start of the next literal */
    const char *mask_start;    /* while building: where the mask was last loaded, or NULL */
    bool includes_constants;   /* while building: the values of constant fields are part of the literals */
    be_json_record *record;
    const void *list_target; /* of the schema's BE_JSON_NUMBER_LIST field, or NULL */
    size_t triple_length;    /* of a list whose third values are not read, or 0 */
    const char *next_record; /* after the pattern's source record */
} be_json_pattern;

/* Passes to `state->visit_batch` the records from `state->cursor` that have `pattern`, up to the first that
 * does not or that is near `state->limit`. It may pass none. Returns false if a batch is rejected. */
typedef bool be_json_batch_scanner(be_json_scan_state *state, const be_json_pattern *pattern);
BE_DECLARE_KERNEL(be_json_batch_scanner, be_json_scan_batches);

/* Converts the array at `cursor` into the record's `list`. Returns its end, or NULL if that fails.
 * `has_lookbehind` is whether BE_JSON_LOOKBEHIND_BYTES before `cursor` are readable. */
typedef const char *be_json_list_converter(be_json_record *record, const char *cursor, size_t triple_length,
                                           bool has_lookbehind);
BE_DECLARE_KERNEL(be_json_list_converter, be_json_convert_list);

#endif
