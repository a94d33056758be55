#include "match/pair_batch.h"

#define PADDING_COUNT 8 /* at least the lanes of the widest be_doubles */

bool be_grow_pair_batch(be_pair_batch *batch, size_t count) {
    be_pair_batch_free(batch);
    const size_t capacity = count + count / 2 + BE_PAIR_BATCH_SIZE;
    batch->queries = be_alloc(capacity + PADDING_COUNT, sizeof *batch->queries);
    batch->pairs = be_alloc(capacity + PADDING_COUNT, sizeof *batch->pairs);
    batch->overlaps = be_alloc(capacity + PADDING_COUNT, sizeof *batch->overlaps);
    batch->capacity = batch->queries && batch->pairs && batch->overlaps ? capacity : 0;
    return batch->capacity;
}

void be_pair_batch_free(be_pair_batch *batch) {
    free(batch->queries);
    free(batch->pairs);
    free(batch->overlaps);
}
