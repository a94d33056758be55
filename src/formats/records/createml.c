/* Apple's Create ML annotations, with the default anchor and units: the center of the box, in pixels. */
#include "formats/records/fields.h"
#include "formats/records/record_formats.h"

enum {
    BOX,
    COORDINATES = 4,
    LABEL,
    CONFIDENCE,
    SCORE
};
static const be_json_schema schema = {{{"x", 1},
                                       {"y", 1},
                                       {"width", 1},
                                       {"height", 1},
                                       {"coordinates", BE_JSON_INLINE_OBJECT},
                                       {"label", 0},
                                       {"confidence", 1},
                                       {"score", 1}}};

static bool read_box(be_record_reader *reader, const be_json_record *record) {
    be_box box;
    double score;
    return be_get_box_fields(reader, &schema, record, BOX, &box) &&
           be_get_score(reader, &schema, record, record->present >> SCORE & 1 ? SCORE : CONFIDENCE, &score) &&
           be_add_record_row(reader, be_get_named_class(reader, "label", be_json_get_field(record, LABEL)),
                             box, score, 0);
}

const be_record_format be_createml_format = {
    .name = "createml",
    .title = "Create ML JSON",
    .signature = "annotations/coordinates|annotation/coordinates|imagefilename|image&annotations",
    .name_keys = "image|imagefilename|imageFilename",
    .ground_truth_keys = "annotations|annotation",
    .prediction_keys = "annotations|annotation",
    .layout = BE_LAYOUT_CXCYWH,
    .schema = &schema,
    .read_box = read_box,
};
