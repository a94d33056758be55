/* End to end: the input bytes select a small dataset and options for every analysis and renderer. */
#include "fuzz/analyses.h"
#include "fuzz/byte_stream.h"

/* The fields that give a record its geometry. */
typedef enum record_form : uint8_t {
    BOX_ALONE,
    BOX_AND_POLYGON,
    POLYGON_ALONE,
    BOX_AND_ROTATED_BOX,
    ROTATED_BOX_ALONE,
    RECORD_FORM_COUNT
} record_form;

typedef struct ground_truth {
    record_form object_form, prediction_form;
    unsigned image_count, class_count, object_count;
    double boxes[32][4];
    unsigned image[32], category[32];
} ground_truth;

static void add_box(be_string_buffer *json, size_t index, unsigned image, unsigned category,
                    const double box[4], record_form form) {
    be_string_appendf(json, "%s{\"image_id\":%u,\"category_id\":%u", index ? "," : "", image + 1,
                      category + 1);
    if (form != POLYGON_ALONE && form != ROTATED_BOX_ALONE)
        be_string_appendf(json, ",\"bbox\":[%.17g,%.17g,%.17g,%.17g]", box[0], box[1], box[2], box[3]);
    if (form == BOX_AND_POLYGON || form == POLYGON_ALONE)
        be_string_appendf(json, ",\"segmentation\":[[%.17g,%.17g,%.17g,%.17g,%.17g,%.17g]]", box[0], box[1],
                          box[0] + box[2], box[1], box[0], box[1] + box[3]);
    else if (form != BOX_ALONE)
        be_string_appendf(json, ",\"obb\":[%.17g,%.17g,%.17g,%.17g,0.5]", box[0], box[1], box[2], box[3]);
}

static void write_json(const char *path, be_string_buffer *json) {
    fuzz_write_text(path, be_string_get(json));
    be_string_free(json);
}

static void add_images_and_categories(be_string_buffer *json, const ground_truth *gt, byte_stream *bytes) {
    static const char *const names[] = {"cat", "", "<b>&\\\"|", "=1+1", "\\u001b[2J\\n", "7", "caf\\u00e9"};
    be_string_append(json, "{\"images\":[");
    for (unsigned i = 0; i < gt->image_count; i++)
        be_string_appendf(json,
                          "%s{\"id\":%u,\"file_name\":\"d%u/%u.jpg\",\"width\":%u,\"height\":300,"
                          "\"neg_category_ids\":[%u],\"not_exhaustive_category_ids\":[%u]}",
                          i ? "," : "", i + 1, i % 3, i, i % 5 == 4 ? 0 : 400, i % 2 + 1, i % 3 + 1);
    be_string_append(json, "],\"categories\":[");
    for (unsigned c = 0; c < gt->class_count; c++)
        be_string_appendf(json, "%s{\"id\":%u,\"name\":\"%s\",\"frequency\":\"%c\"}", c ? "," : "", c + 1,
                          CONSUME_CHOICE(bytes, names), "rcf"[c % 3]);
}

static void write_ground_truth(ground_truth *gt, byte_stream *bytes) {
    static const char *const extras[] = {
        "", "", "", "", ",\"iscrowd\":1", ",\"ignore\":1", ",\"area\":0", ",\"area\":1e12"};
    gt->image_count = 1 + consume_index(bytes, 16);
    gt->class_count = 1 + consume_index(bytes, 4);
    gt->object_count = 1 + consume_index(bytes, BE_COUNT(gt->boxes));
    be_string_buffer json = {};
    add_images_and_categories(&json, gt, bytes);
    be_string_append(&json, "],\"annotations\":[");
    for (unsigned i = 0; i < gt->object_count; i++) {
        gt->image[i] = (i + consume_index(bytes, 16)) % gt->image_count;
        gt->category[i] = consume_index(bytes, gt->class_count);
        for (int coordinate = 0; coordinate < 4; coordinate++)
            gt->boxes[i][coordinate] = consume_coordinate(bytes);
        add_box(&json, i, gt->image[i], gt->category[i], gt->boxes[i], gt->object_form);
        be_string_appendf(&json, "%s}", CONSUME_CHOICE(bytes, extras));
    }
    be_string_append(&json, "]}");
    write_json("gt.json", &json);
}

/* Each prediction copies an object, and may change a coordinate, the image and the class. */
static void write_predictions(const char *path, const ground_truth *gt, byte_stream *bytes) {
    be_string_buffer json = {};
    be_string_append(&json, "[");
    for (unsigned i = 0, count = consume_index(bytes, 40); i < count; i++) {
        const unsigned object = (i + consume_index(bytes, 32)) % gt->object_count,
                       changes = consume_index(bytes, 256);
        double box[4];
        memcpy(box, gt->boxes[object], sizeof box);
        if (changes & 4)
            box[changes & 3] = changes >= 224 ? -consume_coordinate(bytes) : consume_coordinate(bytes);
        add_box(&json, i, changes & 8 ? consume_index(bytes, gt->image_count) : gt->image[object],
                changes & 16 ? consume_index(bytes, gt->class_count + (changes == 16)) : gt->category[object],
                box, gt->prediction_form);
        be_string_appendf(&json, ",\"score\":%.17g}", consume_score(bytes));
    }
    be_string_append(&json, "]");
    write_json(path, &json);
}

static boxeval_options *choose_options(byte_stream *bytes) {
    static const char *const protocols[] = {
        "coco", "ultralytics", "ultralytics@8.0.0", "yolov5",   "voc",        "voc07",      "lvis",
        "all",  "dota",        "lvis-fixed",        "visdrone", "crowdhuman", "open-images"};
    static const char *const option_choices[][2] = {
        {"iou", "0.5"},
        {"iou", "0.01,1"},
        {"iou", "0.3:0.93:0.01"},
        {"max-dets", "1"},
        {"max-dets", "none"},
        {"max-dets", "1,2,3,4"},
        {"area-ranges", "1,4e3"},
        {"conf", "0.5"},
        {"conf", "0"},
        {"conf", "1e300"},
        {"min-score", "0.5"},
        {"classes", "id:1"},
        {"images", "1,2"},
        {"slice", "folder"},
        {"class-agnostic", "true"},
        {"ignore-unknown", "true"},
        {"class-map", "id"},
        {"class-map", "id+1"},
        {"pred-layout", "xywh"},
        {"pred-layout", "xyxy"},
        {"pred-layout", "cxcywhn"},
        {"gt-layout", "cxcywh"},
        {"image-size", "1x1"},
        {"cpu", "baseline"},
        {"nms", "0.5"},
        {"iou-type", "bbox"},
        {"iou-type", "segm"},
        {"iou-type", "obb"},
    };
    boxeval_error error;
    boxeval_options *options = boxeval_options_new(&error);
    FUZZ_REQUIRE(options && boxeval_options_set(options, "threads", "1", &error) &&
                 boxeval_options_set(options, "resamples", "100", &error) &&
                 boxeval_options_set(options, "protocol", CONSUME_CHOICE(bytes, protocols), &error));
    for (unsigned remaining = consume_index(bytes, 5); remaining; remaining--) {
        const char *const *option = CONSUME_CHOICE(bytes, option_choices);
        FUZZ_REQUIRE(boxeval_options_set(options, option[0], option[1], &error));
    }
    return options;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    byte_stream bytes = {data, data + size};
    fuzz_run run = {.ground_truth = "gt.json", .predictions = "pred.json", .other_predictions = "other.json"};
    run.analysis = consume_index(&bytes, 256);
    run.options = choose_options(&bytes);
    run.format = (boxeval_format)consume_index(&bytes, BOXEVAL_FORMAT_SLICE_CSV + 1);
    run.variant = consume_index(&bytes, 256);
    const unsigned forms = run.analysis < 128 ? 0 : run.variant;
    ground_truth gt = {.object_form = forms % RECORD_FORM_COUNT,
                       .prediction_form = forms / RECORD_FORM_COUNT % RECORD_FORM_COUNT};
    write_ground_truth(&gt, &bytes);
    write_predictions(run.predictions, &gt, &bytes);
    write_predictions(run.other_predictions, &gt, &bytes);
    fuzz_run_analysis(&run);
    boxeval_options_free(run.options);
    return 0;
}
