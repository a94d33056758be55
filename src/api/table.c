#include "api/table.h"

#include <string.h>

#include "base/error.h"

struct boxeval_table {
    be_report_table core;
    boxeval_column *columns; /* those of `core` that have a key; in its arena */
    size_t column_count;
};

bool be_offer_table(be_table_request *request, const char *name) {
    if (request->offered_count == BE_MAX_TABLES)
        return false;
    request->offered_names[request->offered_count++] = name;
    const bool is_requested = request->name && strcmp(request->name, name) == 0;
    request->is_found |= is_requested;
    return is_requested;
}

const char *be_get_offered_name(be_table_request request, size_t index) {
    return index < request.offered_count ? request.offered_names[index] : NULL;
}

static void set_name_error(const be_table_request *request, boxeval_error *error) {
    char names[512] = "";
    for (size_t i = 0, length = 0; i < request->offered_count && length < sizeof names; i++)
        length += be_format(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                            request->offered_names[i]);
    (void)be_fail_usage(error, "this result has no table named \"%.80s\"; its tables are %s",
                        request->name ? request->name : "", names);
}

static boxeval_column describe_column(const be_column_data *column, be_arena *arena) {
    const size_t count = column->strings.count;
    const char **strings = count ? be_arena_alloc(arena, count, sizeof *strings) : NULL;
    for (size_t i = 0; strings && i < count; i++)
        strings[i] = column->strings.items[i].bytes;
    return (boxeval_column){column->definition.key, column->type, column->values,
                            column->is_null,        strings,      count};
}

boxeval_table *be_release_table(be_table_request request, boxeval_error *error) {
    if (!request.is_found) {
        set_name_error(&request, error);
        return NULL;
    }
    be_report_table *core = &request.table;
    boxeval_column *columns = be_arena_alloc(&core->arena, core->column_count, sizeof *columns);
    size_t column_count = 0;
    for (size_t i = 0; columns && i < core->column_count; i++)
        if (core->columns[i].definition.key)
            columns[column_count++] = describe_column(&core->columns[i], &core->arena);
    boxeval_table *table = core->arena.failed ? NULL : malloc(sizeof *table);
    if (!table) {
        be_report_table_free(core);
        (void)be_fail_memory(error);
        return NULL;
    }
    *table = (boxeval_table){*core, columns, column_count};
    return table;
}

size_t boxeval_table_get_row_count(const boxeval_table *table) {
    return table->core.row_count;
}

size_t boxeval_table_get_column_count(const boxeval_table *table) {
    return table->column_count;
}

const boxeval_column *boxeval_table_get_column(const boxeval_table *table, size_t index) {
    return index < table->column_count ? &table->columns[index] : NULL;
}

const boxeval_column *boxeval_table_find_column(const boxeval_table *table, const char *name) {
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    return NULL;
}

void boxeval_table_free(boxeval_table *table) {
    if (table)
        be_report_table_free(&table->core);
    free(table);
}
