#include "support/eval_sets.h"

#include <criterion/criterion.h>

#include "protocols/protocols.h"
#include "support/test_utils.h"

be_eval_set make_empty_eval_set(size_t image_count) {
    be_eval_set eval_set = {.image_count = image_count,
                            .class_count = TEST_CLASS_COUNT,
                            .objects.is_ground_truth = true,
                            .sizes_known = true};
    eval_set.images = be_arena_alloc_zero(&eval_set.arena, image_count, sizeof *eval_set.images);
    eval_set.classes = be_arena_alloc_zero(&eval_set.arena, TEST_CLASS_COUNT, sizeof *eval_set.classes);
    eval_set.object_rows = be_arena_alloc_zero(&eval_set.arena, image_count, sizeof(be_span));
    eval_set.prediction_rows = be_arena_alloc_zero(&eval_set.arena, image_count, sizeof(be_span));
    eval_set.class_lists = be_arena_alloc_zero(&eval_set.arena, TEST_CLASS_COUNT, sizeof(uint32_t));
    cr_assert(!eval_set.arena.failed);
    for (uint32_t c = 0; c < TEST_CLASS_COUNT; c++) {
        eval_set.classes[c] = (be_class){.name = "thing", .frequency = "fccr"[c]};
        eval_set.class_lists[c] = c;
    }
    for (size_t i = 0; i < image_count; i++)
        eval_set.images[i] = (be_image){.name = "same name.jpg", .is_declared = true};
    return eval_set;
}

void add_instance(be_instances *instances, be_span *rows, uint32_t image, uint32_t class_index, be_box box,
                  double value, uint8_t flags) {
    boxeval_error error;
    if (!be_instances_add(instances, image, class_index, box, value, flags, &error))
        cr_assert_fail("%s", error.message);
    rows[image].count++;
    rows[image].first = (uint32_t)instances->count - rows[image].count;
}

static void copy_rows(be_instances *target, be_span *target_rows, uint32_t image, const be_instances *source,
                      be_span rows) {
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        add_instance(target, target_rows, image, source->class_index[row], source->box[row],
                     source->score[row], source->flags ? source->flags[row] : 0);
}

void copy_image(be_eval_set *target, uint32_t target_image, const be_eval_set *source, size_t source_image) {
    target->images[target_image] = source->images[source_image];
    copy_rows(&target->objects, target->object_rows, target_image, &source->objects,
              be_get_object_rows(source, source_image));
    copy_rows(&target->predictions, target->prediction_rows, target_image, &source->predictions,
              be_get_prediction_rows(source, source_image));
}

static be_box generate_box(uint64_t *random) {
    const double x = 8 * (double)generate_random_index(random, 8),
                 y = 8 * (double)generate_random_index(random, 8);
    const double width = 16 * (double)generate_random_index(random, 10);
    return (be_box){x, y, width, 16 * (double)(1 + generate_random_index(random, 8))};
}

static void generate_objects(be_eval_set *eval_set, uint32_t image, size_t max_class_size, uint64_t *random) {
    be_box box = generate_box(random);
    for (uint32_t c = 0; c < TEST_CLASS_COUNT; c++)
        for (size_t remaining = generate_random_index(random, max_class_size + 1); remaining; remaining--) {
            if (generate_random_index(random, 4))
                box = generate_box(random);
            else /* a duplicate or near-duplicate of the previous object */
                box.x += (double)generate_random_index(random, 2);
            const uint8_t flags =
                generate_random_index(random, 4) ? 0 : 1 << generate_random_index(random, 4);
            add_instance(&eval_set->objects, eval_set->object_rows, image, c, box, box.w * box.h * 0.75,
                         flags);
        }
}

static void generate_predictions(be_eval_set *eval_set, uint32_t image, uint64_t *random) {
    const be_span objects = be_get_object_rows(eval_set, image);
    double score = 1;
    for (size_t remaining = generate_random_index(random, 3 * objects.count + 4); remaining; remaining--) {
        be_box box = generate_box(random);
        uint32_t class_index = (uint32_t)generate_random_index(random, TEST_CLASS_COUNT);
        if (objects.count && generate_random_index(random, 4)) {
            const size_t row = objects.first + generate_random_index(random, objects.count);
            box = eval_set->objects.box[row];
            box.h += generate_random_index(random, 2) ? 8 * (double)generate_random_index(random, 6) : 0;
            if (generate_random_index(random, 4))
                class_index = eval_set->objects.class_index[row];
        }
        score *= generate_random_index(random, 2) ? 0.875 : 1;
        add_instance(&eval_set->predictions, eval_set->prediction_rows, image, class_index, box, score, 0);
    }
}

be_eval_set generate_eval_set(uint64_t seed, size_t image_count, size_t max_class_size) {
    be_eval_set eval_set = make_empty_eval_set(image_count);
    for (uint32_t image = 0; image < image_count; image++) {
        eval_set.images[image].negative_classes =
            (be_span){0, (uint32_t)generate_random_index(&seed, TEST_CLASS_COUNT)};
        eval_set.images[image].not_exhaustive_classes = (be_span){1, !generate_random_index(&seed, 3)};
        generate_objects(&eval_set, image, max_class_size, &seed);
    }
    /* The predictions' images may come in any order. */
    for (uint32_t image = (uint32_t)image_count; image--;)
        generate_predictions(&eval_set, image, &seed);
    return eval_set;
}

be_eval_params get_test_params(size_t protocol_index) {
    static const char *const protocols[TEST_PROTOCOL_COUNT] = {"coco",
                                                               "lvis",
                                                               "voc",
                                                               "voc07",
                                                               "ultralytics",
                                                               "ultralytics@8.4.190",
                                                               "ultralytics@8.4.176",
                                                               "ultralytics@8.4.175",
                                                               "yolov5@7.0"};
    be_eval_params params;
    boxeval_error error;
    cr_assert(be_get_protocol_params(&params, protocols[protocol_index], &be_bbox_iou_type, &error), "%s",
              error.message);
    return params;
}

be_iou_view *make_iou_view(const be_iou_type *iou_type, const be_eval_set *eval_set) {
    boxeval_error error;
    be_iou_view *view = be_iou_view_new(eval_set, iou_type, &(be_geometry_params){},
                                        &(be_options){.runtime.threads = 3}, &error);
    cr_assert(view && be_compute_overlaps(view, &error), "%s", error.message);
    return view;
}
