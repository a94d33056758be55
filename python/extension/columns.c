/* Reads the numbers of Python's dictionaries and lists into C-contiguous arrays of float64 or int64. */
#include <math.h>

#include "functions.h"

constexpr int OUTPUT_FLAGS = PY_BUFFER_WRITABLE | PY_BUFFER_FORMAT | PY_BUFFER_SHAPE;
constexpr ptrdiff_t MAX_COLUMNS = 8;
/* Every pointer leads to a cache miss. Each step is taken for a block of records, so that the misses overlap.
 */
constexpr ptrdiff_t BLOCK_ROWS = 32;
constexpr size_t CACHE_LINE_BYTES = 64;
constexpr size_t TABLE_CACHE_LINES = 3;

static bool has_doubles(const py_buffer *array) {
    return array->format[0] == 'd';
}

/* The convert_ functions also accept other types, such as NumPy's, so they may run Python code and set an
 * exception. The caller owns a reference to `object`. */

static bool convert_double(py_object *object, double *value) {
    *value = py.PyFloat_AsDouble(object);
    return *value != -1 || !py.PyErr_Occurred();
}

static bool convert_integer(py_object *object, int64_t *value) {
    py_object *integer = py.PyNumber_Index(object);
    *value = integer ? py.PyLong_AsLongLong(integer) : -1;
    py.Py_DecRef(integer);
    return *value != -1 || !py.PyErr_Occurred();
}

static bool convert_doubles(py_object *object, ptrdiff_t count, double *values) {
    bool ok = py.PySequence_Size(object) == count;
    for (ptrdiff_t i = 0; ok && i < count; i++) {
        py_object *element = py.PySequence_GetItem(object, i);
        ok = element && convert_double(element, &values[i]);
        py.Py_DecRef(element);
    }
    return ok;
}

static bool convert_row(py_object *object, const py_buffer *array, ptrdiff_t row) {
    if (!has_doubles(array))
        return convert_integer(object, (int64_t *)array->data + row);
    if (array->dimension_count == 1)
        return convert_double(object, (double *)array->data + row);
    return convert_doubles(object, array->shape[1], (double *)array->data + row * array->shape[1]);
}

static bool read_row(py_object *object, const py_buffer *array, ptrdiff_t row) {
    if (!has_doubles(array))
        return py_read_integer(object, (int64_t *)array->data + row);
    if (array->dimension_count == 1)
        return py_read_double(object, (double *)array->data + row);
    return py_read_doubles(object, array->shape[1], (double *)array->data + row * array->shape[1]);
}

/* Prefetches the start of a dictionary's table, `ma_keys`. With another layout, this has no effect. */
static void prefetch_table(const py_object *record) {
    if (py_get_type(record) != py.PyDict_Type)
        return;
    const char *table = ((const char *const *)((const char *)record + py.type_offset))[3];
    for (size_t line = 0; line < TABLE_CACHE_LINES; line++)
        __builtin_prefetch(table + line * CACHE_LINE_BYTES);
}

/* Built-in types need no reference count, whose update would have every object written back to memory. */
static bool read_block(py_object *const *records, ptrdiff_t count, py_object *key, const py_buffer *array,
                       ptrdiff_t first_row) {
    py_object *values[BLOCK_ROWS];
    for (ptrdiff_t i = 0; i < count; i++) {
        if (py_get_type(records[i]) != py.PyDict_Type ||
            !(values[i] = py.PyDict_GetItemWithError(records[i], key)))
            return false;
        __builtin_prefetch(values[i]);
        py_prefetch_successors(values[i]);
    }
    bool ok = true;
    for (ptrdiff_t i = 0; ok && i < count; i++)
        ok = read_row(values[i], array, first_row + i);
    return ok;
}

static bool convert_block(py_object *const *records, ptrdiff_t count, py_object *key, const py_buffer *array,
                          ptrdiff_t first_row) {
    if (read_block(records, count, key, array, first_row))
        return true;
    bool ok = !py.PyErr_Occurred();
    for (ptrdiff_t i = 0; ok && i < count; i++) {
        py_object *value = py.PyObject_GetItem(records[i], key);
        ok = value && convert_row(value, array, first_row + i);
        py.Py_DecRef(value);
    }
    return ok;
}

py_object *py_read_columns(py_object *, py_object *const *arguments, ptrdiff_t) {
    const ptrdiff_t column_count = py_get_length(arguments[1]);
    py_object *keys[MAX_COLUMNS] = {};
    py_buffer arrays[MAX_COLUMNS] = {};
    bool ok = column_count > 0 && column_count <= MAX_COLUMNS;
    for (ptrdiff_t i = 0; ok && i < column_count; i++) {
        keys[i] = py_get_element(arguments[1], i);
        ok = !py.PyObject_GetBuffer(py_get_element(arguments[2], i), &arrays[i], OUTPUT_FLAGS);
    }
    for (ptrdiff_t row = 0; ok && row < arrays[0].shape[0]; row += BLOCK_ROWS) {
        const ptrdiff_t remaining = arrays[0].shape[0] - row,
                        count = remaining < BLOCK_ROWS ? remaining : BLOCK_ROWS;
        py_object *records[BLOCK_ROWS] = {};
        for (ptrdiff_t i = 0; ok && i < count; i++)
            ok = (records[i] = py.PySequence_GetItem(arguments[0], row + i));
        for (ptrdiff_t i = 0; ok && i < count; i++) {
            prefetch_table(records[i]);
            py_prefetch_successors(records[i]);
        }
        for (ptrdiff_t i = 0; ok && i < column_count; i++)
            ok = convert_block(records, count, keys[i], &arrays[i], row);
        for (ptrdiff_t i = 0; i < count; i++)
            py.Py_DecRef(records[i]);
    }
    for (ptrdiff_t i = 0; i < MAX_COLUMNS; i++)
        py.PyBuffer_Release(&arrays[i]);
    return py.PyErr_Occurred() ? NULL : py.PyBool_FromLong(ok);
}

py_object *py_prefetch_members(py_object *, py_object *const *arguments, ptrdiff_t) {
    py_object *value;
    const ptrdiff_t count = py_get_length(arguments[0]);
    for (ptrdiff_t i = 0; i < count; i++)
        prefetch_table(py_get_element(arguments[0], i));
    for (ptrdiff_t i = 0; i < count; i++)
        for (ptrdiff_t position = 0;
             py.PyDict_Next(py_get_element(arguments[0], i), &position, NULL, &value);)
            __builtin_prefetch(value);
    py.Py_IncRef(arguments[0]);
    return arguments[0];
}

/* Labels are floats where they come from one array with the boxes. */
static bool read_integral_number(py_object *object, int64_t *value) {
    if (py_read_integer(object, value))
        return true;
    double number;
    if (!py_read_double(object, &number) || !(fabs(number) < 0x1p63))
        return false;
    *value = (int64_t)number;
    return (double)*value == number;
}

/* Reads the `length` elements of `list`, which is along `axis` of `array`, and advances `offset`. */
static bool read_elements(py_object *list, ptrdiff_t length, const py_buffer *array, int axis,
                          ptrdiff_t *offset) {
    bool ok = py_get_length(list) == length;
    if (axis + 1 < array->dimension_count) {
        for (ptrdiff_t i = 0; ok && i < length; i++)
            ok = read_elements(py_get_element(list, i), array->shape[axis + 1], array, axis + 1, offset);
        return ok;
    }
    const ptrdiff_t start = *offset;
    *offset += length;
    if (has_doubles(array))
        return py_read_doubles(list, length, (double *)array->data + start);
    for (ptrdiff_t i = 0; ok && i < length; i++)
        ok = read_integral_number(py_get_element(list, i), (int64_t *)array->data + start + i);
    return ok;
}

py_object *py_concatenate_lists(py_object *, py_object *const *arguments, ptrdiff_t) {
    py_buffer array;
    if (py.PyObject_GetBuffer(arguments[1], &array, OUTPUT_FLAGS))
        return NULL;
    const ptrdiff_t list_count = py_get_length(arguments[0]);
    ptrdiff_t remaining_rows = array.shape[0], offset = 0;
    bool ok = array.item_size == sizeof(int64_t);
    for (ptrdiff_t i = 0; ok && i < list_count; i++) {
        py_object *list = py_get_element(arguments[0], i);
        const ptrdiff_t length = py_get_length(list);
        ok = length >= 0 && length <= remaining_rows && read_elements(list, length, &array, 0, &offset);
        remaining_rows -= length;
    }
    py.PyBuffer_Release(&array);
    return py.PyBool_FromLong(ok && !remaining_rows);
}
