/* Seeded documents against cJSON, wherever the chunk boundaries fall. */
#include <cjson/cJSON.h>
#include <criterion/criterion.h>

#include "support/coco_reader.h"
#include "support/test_utils.h"

enum {
    IMAGE,
    CLASS,
    BOX,
    VALUE,
    EXTRA,
    FIELD_COUNT
};

/* The formatting style of one document, which may change between records. */
typedef struct writer {
    be_string_buffer text;
    uint64_t seed;
    bool is_ground_truth, text_ids;
    const char *space, *after_colon;
    int order[FIELD_COUNT], digits;
    size_t extra;
} writer;

#define NESTED_RECORD "{\"image_id\":77,\"category_id\":77,\"bbox\":[7,7,7,7],\"score\":7,\"area\":7}"
static const char *const extras[] = {
    "null",
    "[[1.5,2,30.25,-4,5e-3,600.125,7,8,9.5,10,11,12,13.75,14,15,16,17,18,19,20.5,21,22,23,24],[]]",
    "{\"size\":[480,640],\"counts\":\"Z\\\\P1},{0O2\\\\\\\\N1\\\"\"}",
    "\"},{\\\"image_id\\\":77,\\\"category_id\\\":77,\\\"bbox\\\":[7,7,7,7],\\\"score\\\":7},{\"",
    "[\"},{\",\":1},{\"]",
    "[" NESTED_RECORD "," NESTED_RECORD "," NESTED_RECORD "," NESTED_RECORD "]",
    "[{},{\"id\":0,\"bbox\":[7,7,7,7]}]",
    "[{\"x\":1},{\"x\":2},\n{\"x\":3}]",
};

static size_t random_index(writer *out, size_t count) {
    return generate_random_index(&out->seed, count);
}

static void randomize_style(writer *out) {
    const char *spaces[] = {"", "", " ", "\r\n\t", "\n                                        "};
    out->space = spaces[random_index(out, BE_COUNT(spaces))];
    out->after_colon = random_index(out, 2) ? " " : "";
    out->digits = random_index(out, 2) ? 17 : 1 + (int)random_index(out, 9);
    out->extra = random_index(out, BE_COUNT(extras));
    for (int i = 0; i < FIELD_COUNT; i++) {
        const size_t other = random_index(out, (size_t)i + 1);
        out->order[i] = out->order[other];
        out->order[other] = i;
    }
}

static void write_field(writer *out, int field) {
    const char *keys[] = {"image_id", "category_id", "bbox", out->is_ground_truth ? "area" : "score",
                          "segmentation"};
    be_string_appendf(&out->text, "%s\"%s\":%s", out->space, keys[field], out->after_colon);
    if (field == IMAGE || field == CLASS) {
        be_string_appendf(&out->text, out->text_ids ? "\"frame\\/%zu\"" : "%zu",
                          random_index(out, 12) * 987654);
    } else if (field == EXTRA) {
        be_string_append(&out->text, extras[out->extra]);
    } else {
        for (int i = 0; i < (field == BOX ? 4 : 1); i++)
            be_string_appendf(&out->text, "%s%s%.*g",
                              field == VALUE ? ""
                              : i            ? ","
                                             : "[",
                              out->space, out->digits,
                              (generate_random_fraction(&out->seed) - 0.05) * (field == BOX ? 2000 : 1));
        be_string_append(&out->text, field == BOX ? "]" : "");
    }
}

static void write_document(writer *out) {
    const size_t style_change_rate = random_index(out, 3) * 5;
    out->text_ids = random_index(out, 2);
    randomize_style(out);
    be_string_append(&out->text, out->is_ground_truth ? "{\"images\":[],\"annotations\":[" : "[");
    for (size_t remaining = 1 + random_index(out, 40); remaining--;) {
        if (random_index(out, 10) < style_change_rate)
            randomize_style(out);
        for (int i = 0; i < FIELD_COUNT; i++) {
            be_string_append(&out->text, i ? "," : "{");
            write_field(out, out->order[i]);
        }
        be_string_appendf(&out->text, "%s}%s%s%s", out->space, random_index(out, 20) ? "" : " ",
                          remaining ? "," : "]", out->space);
    }
    be_string_append(&out->text, out->is_ground_truth ? ",\"decoys\":[" NESTED_RECORD "," NESTED_RECORD
                                                        "],\"categories\":[]}"
                                                      : "");
}

static bool is_id_equal(const char *id, const cJSON *expected) {
    return cJSON_IsString(expected) ? strcmp(id, expected->valuestring) == 0
                                    : strtod(id, NULL) == expected->valuedouble;
}

static bool is_row_equal(const be_dataset *dataset, size_t row, const cJSON *record) {
    const be_instances *boxes = &dataset->instances;
    const double numbers[] = {boxes->box[row].x, boxes->box[row].y, boxes->box[row].w, boxes->box[row].h};
    for (int i = 0; i < 4; i++)
        if (numbers[i] != cJSON_GetArrayItem(cJSON_GetObjectItem(record, "bbox"), i)->valuedouble)
            return false;
    return boxes->score[row] ==
               cJSON_GetObjectItem(record, boxes->is_ground_truth ? "area" : "score")->valuedouble &&
           is_id_equal(dataset->images[boxes->image[row]].id, cJSON_GetObjectItem(record, "image_id")) &&
           is_id_equal(dataset->classes[boxes->class_index[row]].id,
                       cJSON_GetObjectItem(record, "category_id"));
}

static void expect_records(const writer *out, const cJSON *records, coco_read_config config) {
    be_dataset dataset = {};
    boxeval_error error;
    if (!coco_read_text(&dataset, out->text.bytes, out->text.length, config, NULL, &error))
        cr_assert_fail("%s", error.message);
    size_t row = 0;
    const cJSON *record = records->child;
    for (; record && row < dataset.instances.count && is_row_equal(&dataset, row, record);
         record = record->next)
        row++;
    /* A discarded speculative chunk must leave no rows, notes or ids. */
    if (record || row != dataset.instances.count || dataset.notes.count ||
        be_intern_find(&dataset.image_keys, "77", 2) != BE_NONE)
        cr_assert_fail("row %zu, in chunks of %zu, of %s", row, config.chunk_bytes, out->text.bytes);
    be_dataset_free(&dataset);
}

static coco_read_config make_random_config(writer *out) {
    return (coco_read_config){.is_ground_truth = out->is_ground_truth,
                              .threads = random_index(out, 4) ? 1 : 2 + (unsigned)random_index(out, 6),
                              .isa = (be_isa)random_index(out, be_get_default_runtime().isa + 1),
                              .chunk_bytes = 16 + random_index(out, random_index(out, 2) ? 200 : 4000)};
}

Test(coco_oracle, values_equal_cjson) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        writer out = {.seed = seed << 32, .is_ground_truth = seed % 2};
        write_document(&out);
        cJSON *document = cJSON_Parse(out.text.bytes);
        cr_assert(document, "%s", out.text.bytes);
        for (int round = 0; round < 10; round++)
            expect_records(&out,
                           out.is_ground_truth ? cJSON_GetObjectItem(document, "annotations") : document,
                           make_random_config(&out));
        cJSON_Delete(document);
        be_string_free(&out.text);
    }
}

Test(coco_oracle, corrupt_input_gives_the_same_result_with_every_config) {
    const char replacement_bytes[] = "0.-e,:\"\\[]{}x ";
    size_t rejected_count = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        writer out = {.seed = seed << 32, .is_ground_truth = seed % 2};
        write_document(&out);
        for (int i = 0; i < 2; i++)
            out.text.bytes[random_index(&out, out.text.length)] =
                replacement_bytes[random_index(&out, sizeof replacement_bytes)];
        coco_read_config config = make_random_config(&out);
        config.lint = random_index(&out, 2);
        char *expected =
            coco_read_to_string(out.text.bytes, out.text.length,
                                (coco_read_config){out.is_ground_truth, config.lint, .threads = 1});
        char *actual = coco_read_to_string(out.text.bytes, out.text.length, config);
        cr_assert_str_eq(actual, expected, "seed %d:\n%s\nnot\n%s", (int)seed, actual, expected);
        rejected_count += strncmp(expected, "error", 5) == 0;
        free(expected);
        free(actual);
        be_string_free(&out.text);
    }
    cr_expect(rejected_count > 100 && rejected_count < 590, "%zu", rejected_count);
}
