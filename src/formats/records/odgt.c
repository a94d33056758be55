/* CrowdHuman's labels and results. The benchmark scores the full-body box of one class. */
#include "formats/records/fields.h"
#include "formats/records/record_formats.h"
#include "model/ignore_regions.h"

#define CLASS_NAME "person"

enum {
    FULL_BOX,
    BOX,
    SCORE,
    TAG,
    EXTRA,
    IGNORE
};
static const be_json_schema schema = {
    {{"fbox", 4}, {"box", 4}, {"score", 1}, {"tag", 0}, {"extra", BE_JSON_INLINE_OBJECT}, {"ignore", 1}}};

static bool get_flags(be_record_reader *reader, const be_json_record *record, uint8_t *flags) {
    const be_json_value tag = be_json_get_field(record, TAG);
    double ignore = 0;
    const bool is_number = be_json_get_number(record, IGNORE, &ignore);
    *flags = ignore != 0 || (tag.length && !be_json_equals(tag, "\"" CLASS_NAME "\""))
                 ? BE_IGNORE_REGION_FLAGS
                 : 0;
    return is_number ||
           be_get_flag(reader, "ignore", be_json_get_field(record, IGNORE), BE_IGNORE_REGION_FLAGS, flags);
}

static bool read_box(be_record_reader *reader, const be_json_record *record) {
    const bool is_ground_truth = be_is_ground_truth(reader);
    be_box box;
    double score;
    uint8_t flags = 0;
    reader->dataset->has_implicit_class = !is_ground_truth;
    return be_get_box_array(reader, &schema, record, is_ground_truth ? FULL_BOX : BOX, &box) &&
           be_get_score(reader, &schema, record, SCORE, &score) &&
           (!is_ground_truth || get_flags(reader, record, &flags)) &&
           be_add_record_row(
               reader, be_add_named_class(reader->dataset, CLASS_NAME, strlen(CLASS_NAME), reader->error),
               box, score, flags);
}

const be_record_format be_odgt_format = {
    .name = "odgt",
    .title = "CrowdHuman's .odgt",
    .signature = "gtboxes|dtboxes",
    .name_keys = "ID",
    .ground_truth_keys = "gtboxes",
    .prediction_keys = "dtboxes",
    .layout = BE_LAYOUT_XYWH,
    .schema = &schema,
    .read_box = read_box,
};
