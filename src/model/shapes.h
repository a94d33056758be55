/* Masks, keypoints and rotated boxes: variable-length records beside an input's boxes. A record keeps the
 * coordinates of its file, never moves, and is addressed by its row's source index. */
#ifndef BE_MODEL_SHAPES_H
#define BE_MODEL_SHAPES_H

#include "base/memory.h"
#include "base/parallel.h"
#include "model/instances.h"

typedef enum be_shape_kind : uint8_t {
    BE_SHAPE_MASK,
    BE_SHAPE_KEYPOINTS,
    BE_SHAPE_QUAD,
    BE_SHAPE_KIND_COUNT,
    BE_SHAPE_NONE = BE_SHAPE_KIND_COUNT,
} be_shape_kind;

enum be_shape_flag : uint8_t {
    BE_SHAPE_INVALID = 1,       /* the record is a be_invalid_shape */
    BE_SHAPE_NORMALIZED = 2,    /* x and y are fractions of the image's width and height */
    BE_SHAPE_REPLACES_BOX = 4,  /* the file has no box for this row, which has the shape's bounds instead */
    BE_SHAPE_ROTATED = 8,       /* the file declares a quad to be a rotated box, so the IoU type is obb */
    BE_SHAPE_SUMMARY = 16,      /* a mask without its pixels; see geometry/mask/summary.h */
    BE_SHAPE_HAS_ODD_PART = 32, /* the unpaired last coordinate of a polygon was dropped */
    BE_SHAPE_MAY_BE_EMPTY = 32, /* of a quad: without it, its bounds have a positive size */
    BE_SHAPE_UNIT_ASSUMED = 64, /* a rotated box from a field that other tools use for radians or a score */
    BE_SHAPE_HAS_ZERO_POINT = 128, /* a keypoint is at 0, 0 */
    BE_SHAPE_LARGE_ANGLE = 128,    /* of a rotated box: its angle in radians exceeds a full turn */
};

/* The first member of every record. Records are compared and hashed by their bytes, so none has padding. */
typedef struct be_shape {
    uint32_t size; /* of the whole record */
    uint8_t flags;
    uint8_t encoding; /* a be_mask_encoding or be_keypoint_encoding */
    uint16_t packing; /* of a rotated box: a be_box_packing */
} be_shape;

/* A malformed shape is an error only for an IoU type that reads it. */
typedef struct be_invalid_shape {
    be_shape shape;
    char message[];
} be_invalid_shape;

typedef enum be_mask_encoding : uint8_t {
    BE_MASK_POLYGONS, /* a be_polygons, rasterized as by pycocotools */
    BE_MASK_CONTOUR,  /* a be_polygons whose vertices are the indices of border pixels */
    BE_MASK_RLE,
} be_mask_encoding;

/* The mask is the union of the parts. Each part in `values` is its vertex count, then x and y of each. */
typedef struct be_polygons {
    be_shape shape;
    double values[];
} be_polygons;

/* Each point in `values` is x and y, and in ground truth also its visibility. A prediction's may be stored as
 * floats, so read those with be_get_keypoint_value. */
typedef struct be_keypoints {
    be_shape shape;
    uint32_t count;
    uint32_t declared_count; /* COCO's num_keypoints, or BE_NONE */
    double values[];
} be_keypoints;

/* A quadrilateral in either winding. Read it through model/quad.h, which has a second record of this kind. */
typedef struct be_quad {
    be_shape shape;
    double corners[4][2];
} be_quad;

typedef struct be_shape_column {
    const be_shape **records; /* NULL for a row without this shape, as for every row from `count` on */
    size_t count, capacity;
    /* The flags that be_add_shape was given for some record, and those that it was not given for some. They
     * save passes over the records. */
    uint8_t present_flags, absent_flags;
} be_shape_column;

struct be_shapes {
    be_shape_column columns[BE_SHAPE_KIND_COUNT];
    be_arena arena;
    char *free_space; /* the unused end of the newest block */
    size_t free_size, block_size;
    /* Both are set by be_transfer_shapes: the next block, which a reader may prefault in the target; and the
     * bytes added to a thread's buffer since that call. */
    char *spare_block;
    size_t spare_size, added_size;
};

/* NULL if the row has no shape of this kind. */
static inline const be_shape *be_get_shape(const be_instances *instances, be_shape_kind kind, size_t row) {
    if (!instances->shapes)
        return NULL;
    const be_shape_column *column = &instances->shapes->columns[kind];
    const size_t index = be_get_source_index(instances, row);
    return index < column->count ? column->records[index] : NULL;
}

/* False only if no record of this kind was added with one of `flags`. */
static inline bool be_may_have_shape_flag(const be_instances *instances, be_shape_kind kind, uint8_t flags) {
    return instances->shapes && (instances->shapes->columns[kind].present_flags & flags);
}

/* Rows are sorted and records are not, so a loop over rows would wait for memory at each of them. Prefetches
 * the first `size` bytes of the record at `row`, which may be out of range, and a later row's pointer. */
static inline void be_prefetch_shape(const be_instances *instances, be_shape_kind kind, size_t row,
                                     size_t size) {
    constexpr size_t pointer_distance = 16;
    if (instances->shapes && row + pointer_distance < instances->count) {
        const be_shape_column *column = &instances->shapes->columns[kind];
        const size_t index = be_get_source_index(instances, row + pointer_distance);
        if (index < column->count)
            __builtin_prefetch((const void *)&column->records[index]);
    }
    const uintptr_t address = row < instances->count ? (uintptr_t)be_get_shape(instances, kind, row) : 0;
    for (size_t offset = 0; address && offset < size + BE_CACHE_LINE - alignof(double);
         offset += BE_CACHE_LINE)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be past the record
        __builtin_prefetch((const void *)(address + BE_MIN(offset, size - 1)));
}

constexpr size_t BE_SHAPE_PREFETCH_ROWS = 4;
constexpr size_t BE_TYPICAL_SHAPE_SIZE = 512;

/* For readers, whose rows have not moved; `row` may be the next one to be added. Each returns NULL or false
 * if memory runs out. */

/* A record of `size` bytes, aligned for doubles, of which only the be_shape is initialized. */
[[nodiscard]] void *be_add_shape(be_instances *instances, be_shape_kind kind, size_t row, size_t size,
                                 uint8_t flags);
[[nodiscard]] bool be_add_invalid_shape(be_instances *instances, be_shape_kind kind, size_t row,
                                        const char *message);
/* Discards the shapes of every row from `row_count` on. */
void be_truncate_shapes(be_instances *instances, size_t row_count);
/* For compacting in place: `to` is at most `from`. */
void be_move_row_shapes(be_instances *instances, size_t to, size_t from);
/* Gives `row_count` rows of a thread's buffer `source` to `target`, from `target_row` on. `target` takes over
 * the memory of all records, so it must outlive the buffer's later ones too. */
[[nodiscard]] bool be_transfer_shapes(be_instances *target, size_t target_row, be_instances *source,
                                      size_t source_row, size_t row_count);

bool be_have_same_shapes(const be_instances *instances, size_t row, size_t other_row);
void be_shapes_free(be_shapes *shapes);

/* Whether rows have the bounds of such a shape in place of a box, judged by the first and the last. */
bool be_has_shape_boxes(const be_instances *instances, be_shape_kind kind);

/* The same for the file's first record alone, by which pycocotools chooses the area of every result. */
bool be_replaces_first_box(const be_instances *instances, be_shape_kind kind);

/* The lowest source index that has a shape of this kind, or BE_NONE. */
uint32_t be_find_first_shape(const be_instances *instances, be_shape_kind kind);

#endif
