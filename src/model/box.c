#include "model/box.h"

const be_layout_info be_layouts[BE_LAYOUT_COUNT] = {
    [BE_LAYOUT_AUTO] = {"auto", "any layout", BE_LAYOUT_AUTO, false},
    [BE_LAYOUT_XYWH] = {"xywh", "left, top, width, height in pixels", BE_LAYOUT_XYWH, false},
    [BE_LAYOUT_XYXY] = {"xyxy", "xyxy corners in pixels", BE_LAYOUT_XYXY, false},
    [BE_LAYOUT_CXCYWH] = {"cxcywh", "center and size in pixels", BE_LAYOUT_CXCYWH, false},
    [BE_LAYOUT_XYWHN] = {"xywhn", "left, top, width, height normalized to 0..1", BE_LAYOUT_XYWH, true},
    [BE_LAYOUT_XYXYN] = {"xyxyn", "xyxy corners normalized to 0..1", BE_LAYOUT_XYXY, true},
    [BE_LAYOUT_CXCYWHN] = {"cxcywhn", "center and size normalized to 0..1", BE_LAYOUT_CXCYWH, true},
};

be_box be_convert_box(be_box numbers, be_layout layout, double width, double height) {
    be_box box = numbers;
    if (be_layouts[layout].pixel_layout == BE_LAYOUT_XYXY) {
        box.w -= box.x;
        box.h -= box.y;
    } else if (be_layouts[layout].pixel_layout == BE_LAYOUT_CXCYWH) {
        box.x -= box.w / 2;
        box.y -= box.h / 2;
    }
    if (be_layouts[layout].is_normalized)
        box = (be_box){box.x * width, box.y * height, box.w * width, box.h * height};
    return box;
}
