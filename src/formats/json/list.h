/* Reading a long list of records on several threads.
 *
 * The text is split into chunks. Each is parsed speculatively, from a candidate record start, into a buffer.
 * Buffers are committed in order, each only if the previous chunk ended where it began. Any other chunk,
 * including one with errors, is parsed again serially, so results and messages never depend on the thread
 * count. */
#ifndef BE_FORMATS_JSON_LIST_H
#define BE_FORMATS_JSON_LIST_H

#include "base/error_list.h"
#include "formats/json/reader.h"
#include "formats/json/record.h"

typedef struct be_json_chunk_callbacks {
    size_t buffer_size; /* a buffer starts zeroed and is reused for many chunks */
    void (*clear)(void *buffer, void *context);
    /* Returns false for a record that needs `read_record`. */
    bool (*add)(void *buffer, const be_json_record *record);
    bool (*add_batch)(void *buffer, const be_json_batch *batch); /* the same for several records */
    /* Returns false, having added no record, if they need `read_record`. `remaining_chunks` estimates how
     * many more buffers of this size the rest of the file would fill. */
    bool (*commit)(void *buffer, void *context, double remaining_chunks);
    void (*release)(void *buffer);
    void (*between_chunks)(void *context); /* see be_pipeline */
} be_json_chunk_callbacks;

typedef struct be_json_list {
    const char *record_name; /* the term for a record in messages */
    const be_json_schema *schema;
    /* After an error confined to this record, sets `*code` to its code in `error_list`. */
    bool (*read_record)(void *context, const be_json_record *record, be_note_code *code,
                        boxeval_error *error);
    const be_json_chunk_callbacks *chunk_callbacks; /* NULL: `read_record` gets every record */
    unsigned unbatched_fields;                      /* a bit for each field that `add_batch` cannot read */
    void *context;
    be_error_list *error_list;
} be_json_list;

/* Reads the array whose bracket is next or, if a brace is next, JSON Lines to the end of the file. */
[[nodiscard]] bool be_json_read_list(be_json_reader *reader, const be_json_list *list, boxeval_error *error);

/* For a list with `chunk_callbacks` that takes the rest of the input. */
unsigned be_json_choose_thread_count(const be_json_reader *reader);

#endif
