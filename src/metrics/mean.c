#include "metrics/mean.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

#define BLOCK_SIZE 128
#define ACCUMULATOR_COUNT 8

/* The unread values of the current column, and the source of further columns. */
typedef struct cursor {
    const double *values;
    size_t count;
    be_column_reader *reader;
} cursor;

static double sum_block(const double *values, size_t count) {
    double sums[ACCUMULATOR_COUNT] = {};
    size_t index = 0;
    for (; index + ACCUMULATOR_COUNT <= count; index += ACCUMULATOR_COUNT)
        for (size_t i = 0; i < ACCUMULATOR_COUNT; i++)
            sums[i] += values[index + i];
    double sum = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    for (; index < count; index++)
        sum += values[index];
    return sum;
}

static const double *read_values(cursor *position, size_t count) {
    position->count -= count;
    position->values += count;
    return position->values - count;
}

static double sum_block_across_columns(cursor *position, size_t count) {
    double values[BLOCK_SIZE];
    for (size_t index = 0; index < count;) {
        if (!position->count) {
            position->values = be_read_column(position->reader);
            position->count = position->reader->row_count;
        }
        const size_t read_count = BE_MIN(position->count, count - index);
        memcpy(values + index, read_values(position, read_count), read_count * sizeof *values);
        index += read_count;
    }
    return sum_block(values, count);
}

static size_t get_first_half(size_t count) {
    return count / 2 / ACCUMULATOR_COUNT * ACCUMULATOR_COUNT;
}

static double sum_pairwise(cursor *position, size_t count) {
    if (count <= BLOCK_SIZE)
        return count <= position->count || !position->reader ? sum_block(read_values(position, count), count)
                                                             : sum_block_across_columns(position, count);
    const size_t half = get_first_half(count);
    const double first_sum = sum_pairwise(position, half);
    return first_sum + sum_pairwise(position, count - half);
}

static double sum_runs(const be_value_run **runs, size_t first, size_t count) {
    if (count > BLOCK_SIZE) {
        const size_t half = get_first_half(count);
        const double first_sum = sum_runs(runs, first, half);
        return first_sum + sum_runs(runs, first + half, count - half);
    }
    if (be_get_run_value(runs, first) == 0 && (*runs)->end >= first + count)
        return 0;
    double values[BLOCK_SIZE];
    be_decode_runs(*runs, first, count, values);
    return sum_block(values, count);
}

double be_compute_run_mean(const be_value_run *runs, size_t first, size_t count) {
    return count ? sum_runs(&runs, first, count) / (double)count : NAN;
}

double be_compute_column_major_mean(be_column_reader *reader) {
    const size_t count = reader->row_count * reader->width;
    return count ? sum_pairwise(&(cursor){.reader = reader}, count) / (double)count : NAN;
}

double be_compute_mean(const double *values, size_t count) {
    return count ? sum_pairwise(&(cursor){values, count, NULL}, count) / (double)count : NAN;
}
