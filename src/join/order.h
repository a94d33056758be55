/* The order of an evaluation set's images and classes. It breaks ties between equal scores, so it is that of
 * pycocotools. */
#ifndef BE_JOIN_ORDER_H
#define BE_JOIN_ORDER_H

#include "model/dataset.h"

typedef enum be_order_scope : uint8_t {
    BE_ORDER_DECLARED, /* undeclared records get the rank BE_NONE */
    BE_ORDER_ALL,      /* images are ordered by label, not by id */
} be_order_scope;

/* Both return the rank of each record in an array from the arena, or NULL if memory runs out. */
uint32_t *be_order_images(be_arena *arena, const be_image *images, size_t count, be_order_scope scope);
uint32_t *be_order_classes(be_arena *arena, const be_class *classes, size_t count, be_order_scope scope);

#endif
