/* Transposes 64 rows of 128 bits. For kernels. */
#ifndef BE_BASE_BIT_MATRIX_H
#define BE_BASE_BIT_MATRIX_H

#include <stddef.h>

#include "base/bytes.h"

constexpr size_t BE_HALF_WORD_BITS = 32;

/* A row of eight 32x32 bit matrices. */
typedef uint32_t be_matrix_vector __attribute__((vector_size(32)));
typedef uint32_t be_bit_row __attribute__((vector_size(16)));

typedef union be_bit_columns {
    be_matrix_vector vectors[BE_HALF_WORD_BITS];
    uint64_t words[BE_HALF_WORD_BITS][2][2];
} be_bit_columns;

/* Row i is the first 16 bytes of one of `elements`, whose uint32_t index is `index_offset` bytes into item i
 * of `items`. */
typedef struct be_bit_rows {
    const void *elements;
    size_t element_size;
    const void *items;
    size_t item_size, index_offset;
} be_bit_rows;

BE_INLINE be_bit_row be_load_bit_row(be_bit_rows rows, size_t row) {
    uint32_t index;
    memcpy(&index, (const char *)rows.items + row * rows.item_size + rows.index_offset, sizeof index);
    be_bit_row bits;
    memcpy(&bits, (const char *)rows.elements + index * rows.element_size, sizeof bits);
    return bits;
}

/* Transposes the blocks of `size` x `size` bits within each matrix of twice that size. */
BE_INLINE void be_swap_bit_blocks(be_matrix_vector *rows, size_t row_count, size_t size, unsigned shift) {
    const uint32_t mask = UINT32_MAX / ((UINT32_C(1) << shift) + 1);
#pragma GCC unroll 8
    for (size_t i = 0; i < row_count; i++) {
        if (i & size)
            continue;
        const be_matrix_vector difference = (rows[i] >> shift ^ rows[i + size]) & mask;
        rows[i] ^= difference << shift;
        rows[i + size] ^= difference;
    }
}

/* Each of the two passes works on as many vectors as fit in registers. */
BE_INLINE void be_transpose_bit_rows(be_bit_columns *columns, be_bit_rows rows) {
    be_matrix_vector *vectors = columns->vectors;
    for (size_t first = 0; first < 8; first++) {
        be_matrix_vector group[4];
        for (size_t i = 0; i < 4; i++)
            group[i] = __builtin_shufflevector(be_load_bit_row(rows, first + 8 * i),
                                               be_load_bit_row(rows, first + 8 * i + BE_HALF_WORD_BITS), 0, 4,
                                               2, 6, 1, 5, 3, 7);
        be_swap_bit_blocks(group, 4, 2, 16);
        be_swap_bit_blocks(group, 4, 1, 8);
        for (size_t i = 0; i < 4; i++)
            vectors[first + 8 * i] = group[i];
    }
    for (be_matrix_vector *group = vectors; group < vectors + BE_HALF_WORD_BITS; group += 8) {
        be_swap_bit_blocks(group, 8, 4, 4);
        be_swap_bit_blocks(group, 8, 2, 2);
        be_swap_bit_blocks(group, 8, 1, 1);
    }
}

/* Bit i of the result is bit `bit` of the 64-bit word `word` (0 or 1) of row i. */
BE_INLINE uint64_t be_get_bit_column(const be_bit_columns *columns, size_t word, size_t bit) {
    return columns->words[bit % BE_HALF_WORD_BITS][bit / BE_HALF_WORD_BITS][word];
}

#endif
