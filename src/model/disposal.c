#include "model/disposal.h"

#include "base/error.h"

bool be_unpack_objects(be_eval_set *eval_set, boxeval_error *error) {
    be_instances *objects = &eval_set->objects;
    if (objects->packing) {
        objects->box = be_arena_adopt(&eval_set->arena, be_copy_unpacked_boxes(objects));
        if (!objects->box)
            return be_fail_memory(error);
        objects->packed_box = NULL;
        objects->packing = BE_PACKING_NONE;
    }
    return true;
}

bool be_unpack_eval_set(be_eval_set *eval_set, boxeval_error *error) {
    return be_unpack_objects(eval_set, error) && be_ensure_unpacked(&eval_set->predictions, error);
}

void be_dispose_of_shapes(be_eval_set *eval_set, be_eval_set *view) {
    be_instances *predictions = &eval_set->predictions;
    const be_instances kept = {
        .count = predictions->count, .score = predictions->score, .class_index = predictions->class_index};
    predictions->score = NULL;
    predictions->class_index = NULL;
    be_instances_free(predictions);
    view->predictions = *predictions = kept;
    eval_set->disposable = NULL;
}

void *be_dispose_of_indices(be_eval_set *eval_set) {
    if (!eval_set)
        return NULL;
    be_instances *objects = &eval_set->objects, *predictions = &eval_set->predictions;
    be_arena_free_block(&eval_set->arena, objects->image);
    be_arena_free_block(&eval_set->arena, objects->source_index);
    free(predictions->source_index);
    void *block = predictions->image;
    objects->image = objects->source_index = predictions->image = predictions->source_index = NULL;
    return block;
}

void *be_dispose_of_boxes(be_eval_set *eval_set) {
    if (!eval_set)
        return NULL;
    be_instances *objects = &eval_set->objects, *predictions = &eval_set->predictions;
    be_arena_free_block(&eval_set->arena, objects->packing ? (void *)objects->packed_box : objects->box);
    void *block = predictions->packing ? (void *)predictions->packed_box : predictions->box;
    eval_set->disposable = NULL;
    objects->box = predictions->box = NULL;
    objects->packed_box = predictions->packed_box = NULL;
    return block;
}
