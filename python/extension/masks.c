/* boxeval/masks.h on Python's objects. A call through ctypes takes longer than most of these operations. */
#include <boxeval/boxeval.h>

#include <string.h>

#include "functions.h"

/* The elements of the functions' context, which mask.py provides. */
typedef enum context_index : uint8_t {
    COUNTS_KEY,
    SIZE_KEY,
    FORTRAN_ORDER,
    NORMALIZE_MASK, /* (mask, size) -> the same two in built-in types, or raises */
    RAISE_ERROR,    /* (status, message) */
    MAKE_ARRAY,     /* numpy.empty */
    UINT8,
    UINT32,
    FLOAT64,
} context_index;

/* `masks` points into the bytes of `storage`. Their data is in the elements of the tuple `owners`, so it
 * stays valid without the GIL. */
typedef struct mask_list {
    boxeval_mask *masks;
    size_t count;
    py_object *storage, *owners;
} mask_list;

static py_object *get_member(py_object *context, context_index index) {
    return py.PyTuple_GetItem(context, index);
}

/* Sets `owner` to a new bytes object, whose data is aligned for a double. NULL if memory runs out. */
static void *allocate_bytes(size_t size, py_object **owner) {
    *owner = py.PyBytes_FromStringAndSize(NULL, (ptrdiff_t)size);
    return *owner ? py.PyBytes_AsString(*owner) : NULL;
}

/* The read_ functions return false for any type that is not built in. `owner` may be set even then. */

static bool read_size(py_object *size, boxeval_mask *mask) {
    int64_t height, width;
    if (!size || py_get_length(size) != 2 || !py_read_integer(py_get_element(size, 0), &height) ||
        !py_read_integer(py_get_element(size, 1), &width) || height < 0 || width < 0)
        return false;
    *mask = (boxeval_mask){.height = (size_t)height, .width = (size_t)width};
    return true;
}

static bool read_run_lengths(py_object *counts, boxeval_mask *mask, py_object **owner) {
    const ptrdiff_t count = py_get_length(counts);
    uint32_t *lengths = count < 0 ? NULL : allocate_bytes((size_t)count * sizeof *lengths, owner);
    for (ptrdiff_t i = 0; lengths && i < count; i++) {
        int64_t length;
        if (!py_read_integer(py_get_element(counts, i), &length) || length < 0 || length > UINT32_MAX)
            return false;
        lengths[i] = (uint32_t)length;
    }
    mask->format = BOXEVAL_MASK_RUNS;
    mask->length = (size_t)count;
    return (mask->data = lengths);
}

static bool read_rle(py_object *context, py_object *rle, boxeval_mask *mask, py_object **owner) {
    if (py_get_type(rle) != py.PyDict_Type ||
        !read_size(py.PyDict_GetItem(rle, get_member(context, SIZE_KEY)), mask))
        return false;
    py_object *counts = py.PyDict_GetItem(rle, get_member(context, COUNTS_KEY));
    if (!counts)
        return false;
    ptrdiff_t length = 0;
    if (py_get_type(counts) == py.PyBytes_Type) {
        mask->data = py.PyBytes_AsString(counts);
        length = py.PyBytes_Size(counts);
    } else if (py_get_type(counts) == py.PyUnicode_Type) {
        mask->data = py.PyUnicode_AsUTF8AndSize(counts, &length);
    } else {
        return read_run_lengths(counts, mask, owner);
    }
    mask->format = BOXEVAL_MASK_COMPRESSED_RLE;
    mask->length = (size_t)length;
    py.Py_IncRef(*owner = counts);
    return mask->data;
}

static bool read_polygons(py_object *parts, py_object *size, boxeval_mask *mask, py_object **owner) {
    const ptrdiff_t part_count = py_get_length(parts);
    if (part_count < 0 || !read_size(size, mask))
        return false;
    for (ptrdiff_t i = 0; i < part_count; i++) {
        const ptrdiff_t length = py_get_length(py_get_element(parts, i));
        if (length < 0)
            return false;
        mask->length += (size_t)length;
    }
    mask->format = BOXEVAL_MASK_POLYGONS;
    mask->part_count = (size_t)part_count;
    double *values = allocate_bytes(mask->length * sizeof *values + mask->part_count * sizeof(size_t), owner);
    if (!values)
        return false;
    size_t *part_lengths = (size_t *)(values + mask->length);
    mask->data = values;
    mask->part_lengths = part_lengths;
    for (ptrdiff_t i = 0; i < part_count; values += part_lengths[i++]) {
        py_object *part = py_get_element(parts, i);
        part_lengths[i] = (size_t)py_get_length(part);
        if (!py_read_doubles(part, (ptrdiff_t)part_lengths[i], values))
            return false;
    }
    return true;
}

/* Returns the owner of the mask's data, or NULL. */
static py_object *read_mask(py_object *context, py_object *object, py_object *size, boxeval_mask *mask) {
    py_object *owner = NULL;
    if (read_rle(context, object, mask, &owner) || read_polygons(object, size, mask, &owner))
        return owner;
    py.Py_DecRef(owner);
    return NULL;
}

/* read_mask for any type. NULL with an exception. */
static py_object *convert_mask(py_object *context, py_object *object, py_object *size, boxeval_mask *mask) {
    py_object *owner = read_mask(context, object, size, mask);
    if (owner || py.PyErr_Occurred())
        return owner;
    py_object *pair =
        py.PyObject_CallFunction(get_member(context, NORMALIZE_MASK), size ? "(OO)" : "(O)", object, size);
    owner = pair ? read_mask(context, py_get_element(pair, 0), py_get_element(pair, 1), mask) : NULL;
    py.Py_DecRef(pair);
    return owner;
}

/* `sizes` may be NULL. Call free_mask_list even after a failure. */
static bool convert_masks(py_object *context, py_object *objects, py_object *sizes, mask_list *list) {
    const ptrdiff_t count = py.PySequence_Size(objects);
    list->count = (size_t)count;
    if (count < 0 || !(list->owners = py.PyTuple_New(count)) ||
        !(list->masks = allocate_bytes(list->count * sizeof *list->masks, &list->storage)))
        return false;
    for (ptrdiff_t i = 0; i < count; i++) {
        py_object *object = py.PySequence_GetItem(objects, i),
                  *size = sizes && i < py_get_length(sizes) ? py_get_element(sizes, i) : NULL,
                  *owner = object ? convert_mask(context, object, size, &list->masks[i]) : NULL;
        py.Py_DecRef(object);
        if (!owner || py.PyTuple_SetItem(list->owners, i, owner))
            return false;
    }
    return true;
}

static void free_mask_list(const mask_list *list) {
    py.Py_DecRef(list->storage);
    py.Py_DecRef(list->owners);
}

/* A new array in Fortran order, and its `data`. */
static py_object *make_array(py_object *context, context_index type, int dimension_count, const size_t *shape,
                             void **data) {
    py_object *dimensions = py.PyTuple_New(dimension_count);
    bool ok = dimensions;
    for (int i = 0; ok && i < dimension_count; i++) {
        py_object *length = py.PyLong_FromSize_t(shape[i]);
        ok = length && !py.PyTuple_SetItem(dimensions, i, length);
    }
    py_object *array = ok ? py.PyObject_CallFunctionObjArgs(get_member(context, MAKE_ARRAY), dimensions,
                                                            get_member(context, type),
                                                            get_member(context, FORTRAN_ORDER), NULL)
                          : NULL;
    py.Py_DecRef(dimensions);
    py_buffer buffer;
    if (!array || py.PyObject_GetBuffer(array, &buffer, PY_BUFFER_WRITABLE | PY_BUFFER_STRIDES)) {
        py.Py_DecRef(array);
        return NULL;
    }
    *data = buffer.data;
    py.PyBuffer_Release(&buffer);
    return array;
}

/* Ends a library call that PyEval_SaveThread began. Returns `result` if `ok`, and otherwise raises `error`.
 */
static py_object *finish_call(py_object *context, void *thread, bool ok, const boxeval_error *error,
                              py_object *result) {
    py.PyEval_RestoreThread(thread);
    if (ok)
        return result;
    py.Py_DecRef(result);
    return py.PyObject_CallFunction(get_member(context, RAISE_ERROR), "iy", error->status, error->message);
}

/* The same for a call that returned `text`, which this frees. */
static py_object *finish_text_call(py_object *context, void *thread, char *text, const boxeval_error *error) {
    (void)finish_call(context, thread, text, error, NULL);
    py_object *result = text ? py.PyBytes_FromStringAndSize(text, (ptrdiff_t)strlen(text)) : NULL;
    boxeval_text_free(text);
    return result;
}

static py_object *encode_list(py_object *context, const mask_list *list) {
    boxeval_error error;
    void *thread = py.PyEval_SaveThread();
    return finish_text_call(context, thread, boxeval_encode_masks(list->masks, list->count, NULL, &error),
                            &error);
}

py_object *py_pack_masks(py_object *context, py_object *const *arguments, ptrdiff_t) {
    mask_list list = {};
    py_object *result = convert_masks(context, arguments[0], arguments[1], &list)
                            ? py.Py_BuildValue("OO", list.storage, list.owners)
                            : NULL;
    free_mask_list(&list);
    return result;
}

py_object *py_encode_masks(py_object *context, py_object *const *arguments, ptrdiff_t) {
    mask_list list = {};
    py_object *result =
        convert_masks(context, arguments[0], arguments[1], &list) ? encode_list(context, &list) : NULL;
    free_mask_list(&list);
    return result;
}

py_object *py_encode_bitmaps(py_object *context, py_object *const *arguments, ptrdiff_t) {
    py_buffer array;
    if (py.PyObject_GetBuffer(arguments[0], &array, PY_BUFFER_STRIDES))
        return NULL;
    mask_list list = {.count = (size_t)array.shape[2]};
    list.masks = allocate_bytes(list.count * sizeof *list.masks, &list.storage);
    for (ptrdiff_t i = 0; list.masks && i < array.shape[2]; i++)
        list.masks[i] = (boxeval_mask){.format = BOXEVAL_MASK_BITMAP,
                                       .data = (const char *)array.data + i * array.strides[2],
                                       .height = (size_t)array.shape[0],
                                       .width = (size_t)array.shape[1],
                                       .row_stride = array.strides[0],
                                       .column_stride = array.strides[1]};
    py_object *result = list.masks ? encode_list(context, &list) : NULL;
    free_mask_list(&list);
    py.PyBuffer_Release(&array);
    return result;
}

static py_object *decode_list(py_object *context, const mask_list *list, bool is_single) {
    const size_t shape[3] = {list->count ? list->masks->height : 0, list->count ? list->masks->width : 0,
                             list->count};
    boxeval_error error;
    /* Reports the limit's error instead of allocating an array for an oversized mask. */
    if ((double)shape[0] * (double)shape[1] > UINT32_MAX &&
        !boxeval_measure_masks(list->masks, 1, NULL, NULL, &error))
        return finish_call(context, py.PyEval_SaveThread(), false, &error, NULL);
    void *pixels;
    py_object *array = make_array(context, UINT8, is_single ? 2 : 3, shape, &pixels);
    if (!array)
        return NULL;
    void *thread = py.PyEval_SaveThread();
    return finish_call(context, thread, boxeval_decode_masks(list->masks, list->count, pixels, NULL, &error),
                       &error, array);
}

py_object *py_decode_masks(py_object *context, py_object *const *arguments, ptrdiff_t) {
    mask_list list = {};
    py_object *result = convert_masks(context, arguments[0], NULL, &list)
                            ? decode_list(context, &list, py.PyObject_IsTrue(arguments[1]))
                            : NULL;
    free_mask_list(&list);
    return result;
}

py_object *py_measure_masks(py_object *context, py_object *const *arguments, ptrdiff_t) {
    mask_list list = {};
    void *areas = NULL, *boxes = NULL;
    py_object *area_array = NULL, *box_array = NULL, *result = NULL;
    if (convert_masks(context, arguments[0], NULL, &list) &&
        (area_array = make_array(context, UINT32, 1, (size_t[]){list.count}, &areas)) &&
        (box_array = make_array(context, FLOAT64, 2, (size_t[]){4, list.count}, &boxes)) &&
        (result = py.Py_BuildValue("OO", area_array, box_array))) {
        boxeval_error error;
        void *thread = py.PyEval_SaveThread();
        const bool ok = boxeval_measure_masks(list.masks, list.count, areas, boxes, &error);
        result = finish_call(context, thread, ok, &error, result);
    }
    py.Py_DecRef(area_array);
    py.Py_DecRef(box_array);
    free_mask_list(&list);
    return result;
}

py_object *py_merge_masks(py_object *context, py_object *const *arguments, ptrdiff_t) {
    mask_list list = {};
    py_object *result = NULL;
    if (convert_masks(context, arguments[0], NULL, &list)) {
        const bool intersect = py.PyObject_IsTrue(arguments[1]);
        boxeval_error error;
        void *thread = py.PyEval_SaveThread();
        result = finish_text_call(context, thread,
                                  boxeval_merge_masks(list.masks, list.count, intersect, &error), &error);
    }
    free_mask_list(&list);
    return result;
}

/* The truth values of the first `count` elements of `flags`. NULL with an exception. */
static const uint8_t *convert_flags(py_object *flags, size_t count, py_object **owner) {
    uint8_t *values = allocate_bytes(count, owner);
    for (size_t i = 0; values && i < count; i++) {
        py_object *flag = py.PySequence_GetItem(flags, (ptrdiff_t)i);
        const int value = flag ? py.PyObject_IsTrue(flag) : -1;
        py.Py_DecRef(flag);
        if (value < 0)
            return NULL;
        values[i] = (uint8_t)value;
    }
    return values;
}

py_object *py_compute_mask_ious(py_object *context, py_object *const *arguments, ptrdiff_t) {
    mask_list predictions = {}, objects = {};
    const uint8_t *crowd = NULL;
    void *ious = NULL;
    py_object *crowd_owner = NULL, *result = NULL;
    if (convert_masks(context, arguments[0], NULL, &predictions) &&
        convert_masks(context, arguments[1], NULL, &objects) &&
        (crowd = convert_flags(arguments[2], objects.count, &crowd_owner)) &&
        (result = make_array(context, FLOAT64, 2, (size_t[]){predictions.count, objects.count}, &ious))) {
        boxeval_error error;
        void *thread = py.PyEval_SaveThread();
        const bool ok = boxeval_compute_mask_ious(predictions.masks, predictions.count, objects.masks,
                                                  objects.count, crowd, ious, &error);
        result = finish_call(context, thread, ok, &error, result);
    }
    py.Py_DecRef(crowd_owner);
    free_mask_list(&predictions);
    free_mask_list(&objects);
    return result;
}
