/* A box, and its coordinate layouts. */
#ifndef BE_MODEL_BOX_H
#define BE_MODEL_BOX_H

/* Left, top, width and height in pixels. Until the join, the four numbers as read from the file. */
typedef struct be_box {
    double x, y, w, h;
} be_box;

typedef enum be_layout {
    BE_LAYOUT_AUTO, /* not declared: detected from the values */
    BE_LAYOUT_XYWH,
    BE_LAYOUT_XYXY,
    BE_LAYOUT_CXCYWH,
    BE_LAYOUT_XYWHN, /* the same three, normalized by the image's width and height */
    BE_LAYOUT_XYXYN,
    BE_LAYOUT_CXCYWHN,
    BE_LAYOUT_COUNT,
} be_layout;

typedef struct be_layout_info {
    const char *name, *description;
    be_layout pixel_layout; /* the layout in pixels */
    bool is_normalized;
} be_layout_info;

extern const be_layout_info be_layouts[BE_LAYOUT_COUNT];

/* Four numbers in `layout` as a box. Normalized layouts are scaled by the width and height. */
be_box be_convert_box(be_box numbers, be_layout layout, double width, double height);

static inline bool be_are_boxes_equal(be_box a, be_box b) {
    return a.x == b.x && a.y == b.y && a.w == b.w && a.h == b.h;
}

/* The intersection area, in pycocotools' order of operations. */
static inline double be_compute_intersection(const be_box *a, const be_box *b) {
    const double a_right = a->x + a->w, b_right = b->x + b->w, a_bottom = a->y + a->h, b_bottom = b->y + b->h;
    const double w = (a_right < b_right ? a_right : b_right) - (a->x > b->x ? a->x : b->x);
    const double h = (a_bottom < b_bottom ? a_bottom : b_bottom) - (a->y > b->y ? a->y : b->y);
    return w > 0 && h > 0 ? w * h : 0;
}

static inline double be_compute_iou(const be_box *a, const be_box *b) {
    const double intersection = be_compute_intersection(a, b);
    return intersection > 0 ? intersection / (a->w * a->h + b->w * b->h - intersection) : 0;
}

#endif
