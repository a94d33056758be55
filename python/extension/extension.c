/* What _extension.py calls through ctypes, once, to create the built-in functions. */
#include <string.h>

#include "functions.h"

#define EXPORT [[gnu::visibility("default")]]
#define APPEND_FUNCTION(result, name, ...) #name " "
#define APPEND_OBJECT(name) #name " "

/* The names of the members of py_symbols after the offsets, separated by spaces. */
EXPORT const char *boxeval_python_get_symbol_names(void);
EXPORT void boxeval_python_set_symbols(const py_symbols *symbols);
/* A new built-in function; None if there is none of that `name`. The caller holds the GIL. */
EXPORT py_object *boxeval_python_bind_function(const char *name, py_object *context);

py_symbols py;

constexpr int FASTCALL = 0x80;

static const py_method methods[] = {
    {"read_columns", py_read_columns, FASTCALL, NULL},
    {"prefetch_members", py_prefetch_members, FASTCALL, NULL},
    {"concatenate_lists", py_concatenate_lists, FASTCALL, NULL},
    {"has_non_integer_member", py_has_non_integer_member, FASTCALL, NULL},
    {"pack_masks", py_pack_masks, FASTCALL, NULL},
    {"encode_masks", py_encode_masks, FASTCALL, NULL},
    {"encode_bitmaps", py_encode_bitmaps, FASTCALL, NULL},
    {"decode_masks", py_decode_masks, FASTCALL, NULL},
    {"measure_masks", py_measure_masks, FASTCALL, NULL},
    {"merge_masks", py_merge_masks, FASTCALL, NULL},
    {"compute_mask_ious", py_compute_mask_ious, FASTCALL, NULL},
};

const char *boxeval_python_get_symbol_names(void) {
    return PY_SYMBOLS(APPEND_FUNCTION, APPEND_OBJECT);
}

void boxeval_python_set_symbols(const py_symbols *symbols) {
    py = *symbols;
}

py_object *boxeval_python_bind_function(const char *name, py_object *context) {
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        if (!strcmp(methods[i].name, name))
            return py.PyCFunction_NewEx(&methods[i], context, NULL);
    return py.Py_BuildValue("");
}
