/* The built-in functions of the extension, with their Python signatures. */
#ifndef BOXEVAL_PYTHON_FUNCTIONS_H
#define BOXEVAL_PYTHON_FUNCTIONS_H

#include "cpython.h"

/* (records, keys, arrays) -> bool. Writes records[i][keys[k]] to arrays[k][i]. Raises what the lookup or the
 * conversion raises, and returns False for a sequence of another length than the array's rows. */
py_function py_read_columns;
/* (records) -> records. Prefetches the values of a list of dictionaries. */
py_function py_prefetch_members;
/* (lists, array) -> bool. Writes the elements of all `lists` to consecutive rows of `array`. False unless
 * they are nested lists or tuples of built-in numbers, with exactly the array's shape. */
py_function py_concatenate_lists;
/* (buffer, quoted key as bytes) -> bool. Whether JSON text has that key with a value other than an integer.
 */
py_function py_has_non_integer_member;

/* The functions of boxeval/masks.h. An element of `masks` is an RLE or, where `sizes` is a list with the
 * height and width of each element, a list of polygons. RLE strings are returned as bytes. */
py_function py_pack_masks;        /* (masks, sizes) -> the boxeval_mask array as bytes, and its owner */
py_function py_encode_masks;      /* (masks, sizes) -> a string and "\n" for each mask */
py_function py_encode_bitmaps;    /* (array of (height, width, n) bytes) -> the same */
py_function py_decode_masks;      /* (masks, is_single) -> array */
py_function py_measure_masks;     /* (masks) -> areas, boxes as (4, n) */
py_function py_merge_masks;       /* (masks, intersect) -> string */
py_function py_compute_mask_ious; /* (predictions, objects, crowd flags) -> array */

#endif
