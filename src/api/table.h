/* A result's tables are listed once, in a function that offers each to a request:
 *
 *     if (be_offer_table(&request, "notes"))
 *         request.table = be_make_note_table(notes);
 *
 * That collects the names, and builds only the requested table. */
#ifndef BE_API_TABLE_H
#define BE_API_TABLE_H

#include "report/writers/table.h"

constexpr size_t BE_MAX_TABLES = 16; /* of one result */

/* Initialize with {.name = name}; a NULL name requests no table. */
typedef struct be_table_request {
    const char *name;
    const char *offered_names[BE_MAX_TABLES];
    size_t offered_count;
    bool is_found;
    be_report_table table;
} be_table_request;

/* Returns true if the caller has to set `request->table`. */
[[nodiscard]] bool be_offer_table(be_table_request *request, const char *name);
/* NULL if `index` is out of range. */
const char *be_get_offered_name(be_table_request request, size_t index);
/* Takes ownership of `request.table`. NULL after an error. */
boxeval_table *be_release_table(be_table_request request, boxeval_error *error);

#endif
