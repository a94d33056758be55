/* The part of CPython's stable ABI that the extension uses. The package passes the address of each symbol on
 * import, so the build needs neither Python's headers nor its library, and serves every version. */
#ifndef BOXEVAL_PYTHON_CPYTHON_H
#define BOXEVAL_PYTHON_CPYTHON_H

#include <stddef.h>
#include <stdint.h>

typedef struct py_object py_object;

/* Py_buffer */
typedef struct py_buffer {
    void *data;
    py_object *owner;
    ptrdiff_t size, item_size;
    int is_read_only, dimension_count;
    char *format;
    ptrdiff_t *shape, *strides, *suboffsets;
    void *internal;
} py_buffer;

/* Flags of PyObject_GetBuffer */
enum : int {
    PY_BUFFER_WRITABLE = 0x01,
    PY_BUFFER_FORMAT = 0x04,
    PY_BUFFER_SHAPE = 0x08,
    PY_BUFFER_STRIDES = 0x18,
};

/* A METH_FASTCALL function. `context` is the tuple that it was bound to. Only the package calls these
 * functions, so they do not check `argument_count`. */
typedef py_object *py_function(py_object *context, py_object *const *arguments, ptrdiff_t argument_count);

/* PyMethodDef */
typedef struct py_method {
    const char *name;
    py_function *function;
    int flags;
    const char *documentation;
} py_method;

/* clang-format off */
#define PY_SYMBOLS(FUNCTION, OBJECT)                                                                         \
    FUNCTION(void, Py_IncRef, py_object *)                                                                   \
    FUNCTION(void, Py_DecRef, py_object *)                                                                   \
    FUNCTION(py_object *, Py_BuildValue, const char *, ...)                                                  \
    FUNCTION(py_object *, PyBool_FromLong, long)                                                             \
    FUNCTION(void, PyBuffer_Release, py_buffer *)                                                            \
    FUNCTION(char *, PyBytes_AsString, py_object *)                                                          \
    FUNCTION(py_object *, PyBytes_FromStringAndSize, const char *, ptrdiff_t)                                \
    FUNCTION(ptrdiff_t, PyBytes_Size, py_object *)                                                           \
    FUNCTION(py_object *, PyCFunction_NewEx, const py_method *, py_object *, py_object *)                    \
    FUNCTION(py_object *, PyDict_GetItem, py_object *, py_object *)                                          \
    FUNCTION(py_object *, PyDict_GetItemWithError, py_object *, py_object *)                                 \
    FUNCTION(int, PyDict_Next, py_object *, ptrdiff_t *, py_object **, py_object **)                         \
    FUNCTION(void, PyErr_Clear, void)                                                                        \
    FUNCTION(py_object *, PyErr_Occurred, void)                                                              \
    FUNCTION(void, PyEval_RestoreThread, void *)                                                             \
    FUNCTION(void *, PyEval_SaveThread, void)                                                                \
    FUNCTION(double, PyFloat_AsDouble, py_object *)                                                          \
    FUNCTION(py_object *, PyList_GetItem, py_object *, ptrdiff_t)                                            \
    FUNCTION(ptrdiff_t, PyList_Size, py_object *)                                                            \
    FUNCTION(long long, PyLong_AsLongLong, py_object *)                                                      \
    FUNCTION(py_object *, PyLong_FromSize_t, size_t)                                                         \
    FUNCTION(py_object *, PyNumber_Index, py_object *)                                                       \
    FUNCTION(py_object *, PyObject_CallFunction, py_object *, const char *, ...)                             \
    FUNCTION(py_object *, PyObject_CallFunctionObjArgs, py_object *, ...)                                    \
    FUNCTION(int, PyObject_GetBuffer, py_object *, py_buffer *, int)                                         \
    FUNCTION(py_object *, PyObject_GetItem, py_object *, py_object *)                                        \
    FUNCTION(int, PyObject_IsTrue, py_object *)                                                              \
    FUNCTION(py_object *, PySequence_GetItem, py_object *, ptrdiff_t)                                        \
    FUNCTION(ptrdiff_t, PySequence_Size, py_object *)                                                        \
    FUNCTION(py_object *, PyTuple_GetItem, py_object *, ptrdiff_t)                                           \
    FUNCTION(py_object *, PyTuple_New, ptrdiff_t)                                                            \
    FUNCTION(int, PyTuple_SetItem, py_object *, ptrdiff_t, py_object *)                                      \
    FUNCTION(ptrdiff_t, PyTuple_Size, py_object *)                                                           \
    FUNCTION(const char *, PyUnicode_AsUTF8AndSize, py_object *, ptrdiff_t *)                                \
    OBJECT(PyBool_Type) OBJECT(PyBytes_Type) OBJECT(PyDict_Type) OBJECT(PyFloat_Type) OBJECT(PyList_Type)    \
    OBJECT(PyLong_Type) OBJECT(PyTuple_Type) OBJECT(PyUnicode_Type)
/* clang-format on */

#define PY_DECLARE_FUNCTION(result, name, ...) typeof(result(__VA_ARGS__)) *name;
#define PY_DECLARE_OBJECT(name) py_object *name;

typedef struct py_symbols {
    size_t type_offset; /* of an object's `ob_type`, which differs in a free-threaded build */
    /* Of a float's `ob_fval` and a list's `ob_item`, which are outside the stable ABI: 0 unless the package
     * has verified them. */
    size_t float_offset, items_offset;
    PY_SYMBOLS(PY_DECLARE_FUNCTION, PY_DECLARE_OBJECT)
} py_symbols;

/* Set on import. The addresses are the same for every interpreter of a process. */
extern py_symbols py;

static inline py_object *py_get_type(const py_object *object) {
    return *(py_object *const *)((const char *)object + py.type_offset);
}

/* Objects that are created in sequence mostly have ascending addresses. */
static inline void py_prefetch_successors(const py_object *object) {
    __builtin_prefetch((const char *)object + 2048);
}

/* The following functions accept only exact built-in types. They run no Python code, so a borrowed reference
 * stays valid across them, and they set no exception. */

/* -1 unless `object` is a list or a tuple. */
static inline ptrdiff_t py_get_length(py_object *object) {
    const py_object *type = py_get_type(object);
    return type == py.PyList_Type    ? py.PyList_Size(object)
           : type == py.PyTuple_Type ? py.PyTuple_Size(object)
                                     : -1;
}

/* A borrowed reference. `index` is below py_get_length. */
static inline py_object *py_get_element(py_object *sequence, ptrdiff_t index) {
    if (py_get_type(sequence) != py.PyList_Type)
        return py.PyTuple_GetItem(sequence, index);
    return py.items_offset ? (*(py_object * *const *)((const char *)sequence + py.items_offset))[index]
                           : py.PyList_GetItem(sequence, index);
}

static inline bool py_read_integer(py_object *object, int64_t *value) {
    const py_object *type = py_get_type(object);
    if (type != py.PyLong_Type && type != py.PyBool_Type)
        return false;
    *value = py.PyLong_AsLongLong(object);
    if (*value != -1 || !py.PyErr_Occurred())
        return true;
    py.PyErr_Clear();
    return false;
}

static inline bool py_read_double(py_object *object, double *value) {
    py_prefetch_successors(object);
    if (py_get_type(object) == py.PyFloat_Type) {
        *value = py.float_offset ? *(const double *)((const char *)object + py.float_offset)
                                 : py.PyFloat_AsDouble(object);
        return true;
    }
    int64_t integer = 0;
    const bool ok = py_read_integer(object, &integer);
    *value = (double)integer;
    return ok;
}

/* False unless `sequence` has `count` numbers. */
static inline bool py_read_doubles(py_object *sequence, ptrdiff_t count, double *values) {
    bool ok = py_get_length(sequence) == count;
    for (ptrdiff_t i = 0; ok && i < count; i++)
        ok = py_read_double(py_get_element(sequence, i), &values[i]);
    return ok;
}

#endif
