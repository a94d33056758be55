/* Examples, each read with several configurations. The JSON is written with ' for ". */
#include <criterion/criterion.h>

#include "support/coco_reader.h"

#define IDS "'image_id':1,'category_id':2"
#define BOX "'bbox':[1,2,3,4]"
#define RESULT "{" IDS "," BOX ",'score':0.5}"
#define ONE_RESULT "image 1 -\nclass 2 -\nbox 0 0 [1 2 3 4] 0.5\n"
#define LISTS "'images':[{'id':1}],'categories':[{'id':2}]"
#define DECLARED "image 1 - declared\nclass 2 - declared\n"
#define GROUND_TRUTH(annotations) "{" LISTS ",'annotations':[" annotations "]}"
#define OBJECT(fields) "{" IDS "," BOX "," fields "}"

static const coco_read_config predictions = {}, ground_truth = {.is_ground_truth = true};

static char *convert_quotes(const char *text) {
    char *json = strdup(text);
    cr_assert(json);
    for (char *cursor = json; (cursor = strchr(cursor, '\''));)
        *cursor = '"';
    return json;
}

static char *read_with_every_config(const char *text, coco_read_config config) {
    char *json = convert_quotes(text), *reference = coco_read_to_string(json, strlen(json), config);
    const size_t sizes[] = {1, 7, 50, 120, 0};
    for (size_t i = 0; i < BE_COUNT(sizes); i++) {
        config.chunk_bytes = sizes[i];
        config.threads = i == 2 ? 3 : 1;
        config.isa = be_get_default_runtime().isa;
        char *actual = coco_read_to_string(json, strlen(json), config);
        cr_expect_str_eq(actual, reference, "%.300s in chunks of %zu:\n%s\nnot\n%s", json, sizes[i], actual,
                         reference);
        free(actual);
    }
    free(json);
    return reference;
}

static void expect_read(coco_read_config config, const char *text, const char *expected) {
    char *result = read_with_every_config(text, config);
    cr_expect_str_eq(result, expected, "%s gave\n%s", text, result);
    free(result);
}

static void expect_rejected(coco_read_config config, const char *text, const char *expected_message) {
    char *result = read_with_every_config(text, config), *expected = convert_quotes(expected_message);
    cr_expect(strncmp(result, "error: x.json", 13) == 0 && strstr(result, expected), "%.300s gave\n%s", text,
              result);
    free(result);
    free(expected);
}

Test(coco, every_results_format_gives_the_same_dataset) {
    const char *forms[] = {
        "[" RESULT "]",
        RESULT,
        "\r\n" RESULT "\r\n\r\n",
        "{'annotations':[" RESULT "]}",
        "{'score':0.9,'images':5000,'results':[" RESULT "],'info':{'loss':NaN}}",
        "{'predictions':[" RESULT "]}",
        "{'detections' : [ " RESULT " ] }",
        "[{'score':'.5','bbox':['1',2.0,' 3 ',4e0],'category_id':2.0,'image_id':1e0,'area':NaN,'id':null}]",
        "[{'score':null,'bbox':[],'image\\u005fid':1,'category_id':2," BOX ",'score':5e-1,'file_name':null}]",
    };
    for (size_t i = 0; i < BE_COUNT(forms); i++)
        expect_read(predictions, forms[i], ONE_RESULT);
    expect_read(predictions, RESULT "\n" RESULT, ONE_RESULT "box 0 0 [1 2 3 4] 0.5\n");
    expect_read(predictions, RESULT " \r" RESULT, ONE_RESULT "box 0 0 [1 2 3 4] 0.5\n");
    expect_read(predictions, " [ ] ", "");
    expect_read(predictions, "{'annotations':[]}", "");
}

Test(coco, ids_are_canonical_and_file_names_distinguish_images) {
#define RECORD(image, class) "{" image ",'category_id':" class "," BOX ",'score':1}"
    expect_read(
        predictions,
        "[" RECORD("'image_id':7", "1") "," RECORD("'image_id':'7'", "'1'") "," RECORD(
            "'image_id':'007'",
            "'cat'") "," RECORD("'image_id':7,'file_name':'7.png'",
                                "1") "," RECORD("'image_id':7,'file_name':'007.png'",
                                                "1") "," RECORD("'file_name':'7'",
                                                                "1") "," RECORD("'image_id':"
                                                                                "18446744073709551617",
                                                                                "1.0") "]",
        "image 7 -\nimage '007' -\nimage 7 7.png\nimage 7 007.png\nimage - 7\n"
        "image 18446744073709551617 -\nclass 1 -\nclass 'cat' -\n"
        "box 0 0 [1 2 3 4] 1\nbox 0 0 [1 2 3 4] 1\nbox 1 1 [1 2 3 4] 1\nbox 2 0 [1 2 3 4] 1\n"
        "box 3 0 [1 2 3 4] 1\nbox 4 0 [1 2 3 4] 1\nbox 5 0 [1 2 3 4] 1\n");
}

Test(coco, lists_come_in_any_order_and_determine_the_id_type) {
    expect_read(
        ground_truth,
        "{'annotations':[{'image_id':'1','category_id':9," BOX "},{'image_id':5,'category_id':2," BOX "}],"
        "'categories':[{'name':'caf\\u00e9','id':'2'}],"
        "'images':[{'id':1,'file_name':'a\\\\b.JPG','width':'640','height':480.0},{'id':0,'width':-1}]}",
        "image 1 a\\b.JPG declared 640x480\nimage 5 -\nimage 0 - declared\nclass 9 -\nclass '2' café "
        "declared\n"
        "box 0 0 [1 2 3 4] nan\nbox 1 1 [1 2 3 4] nan\n");
}

Test(coco, areas_and_flags) {
    expect_read(
        ground_truth,
        GROUND_TRUTH(OBJECT("'area':null,'iscrowd':null") "," OBJECT("'area':'12.5','iscrowd':'0'") "," OBJECT(
            "'area':-1,'iscrowd':true,'ignore':false") "," OBJECT("'area':NaN,'ignore':1") "," OBJECT("'area'"
                                                                                                      ":Infin"
                                                                                                      "ity,'"
                                                                                                      "diffic"
                                                                                                      "ult':'"
                                                                                                      "1','"
                                                                                                      "iscrow"
                                                                                                      "d':1."
                                                                                                      "0")),
        DECLARED "box 0 0 [1 2 3 4] nan\nbox 0 0 [1 2 3 4] 12.5\nbox 0 0 [1 2 3 4] -1 flags:1\n"
                 "box 0 0 [1 2 3 4] nan flags:2\nbox 0 0 [1 2 3 4] inf flags:5\nnote area-nan 1\n");
}

Test(coco, annotation_ids_only_cause_notes) {
#define ROW "box 0 0 [1 2 3 4] nan\n"
    expect_read(
        ground_truth,
        GROUND_TRUTH(OBJECT("'id':9") "," OBJECT("'id':'a'") "," OBJECT("'id':'09'") "," OBJECT("'id':null")),
        DECLARED ROW ROW ROW ROW);
    expect_read(ground_truth, GROUND_TRUTH(OBJECT("'id':9") "," OBJECT("'id':0") "," OBJECT("'id':9.0")),
                DECLARED ROW ROW ROW "note annotation-id-zero 1\nnote annotation-ids-repeated 1\n");
    expect_read(ground_truth, GROUND_TRUTH(OBJECT("'id':0") "," OBJECT("'id':1") "," OBJECT("'id':2")),
                DECLARED ROW ROW ROW "note annotation-id-zero 1\n");
    expect_read(ground_truth,
                GROUND_TRUTH(OBJECT("'id':4") "," OBJECT("'id':5") "," OBJECT("'id':6") "," OBJECT("'id':5")),
                DECLARED ROW ROW ROW ROW "note annotation-ids-repeated 1\n");
    expect_read(ground_truth,
                GROUND_TRUTH(OBJECT("'id':9007199254740992") "," OBJECT("'id':9007199254740993")),
                DECLARED ROW ROW);
}

Test(coco, a_duplicate_declaration_is_one_entry) {
    expect_read(
        ground_truth,
        "{'images':[{'id':1},{'id':1.0,'file_name':'b'}],'annotations':[],"
        "'categories':[{'id':2,'name':'y'},{'id':2,'name':'y'}]}",
        "image 1 b declared\nclass 2 y declared\nnote image-ids-repeated 1\nnote category-ids-repeated 1\n");
}

Test(coco, lvis_fields_and_groups) {
    const char *text =
        "{'images':[{'id':1,'coco_url':'http://host/val2017/01.jpg','neg_category_ids':[3, 2],"
        "'not_exhaustive_category_ids':[ ],'night':true},{'id':2,'not_exhaustive_category_ids':[2]}],"
        "'categories':[{'id':2,'frequency':'r'},{'id':3,'frequency':'f'}],'annotations':[]}";
    expect_read(
        (coco_read_config){.is_ground_truth = true, .image_field = "night"}, text,
        "image 1 01.jpg declared group:true negative:3 negative:2\nimage 2 - declared not_exhaustive:2\n"
        "class 3 - declared f\nclass 2 - declared r\n");
    expect_read((coco_read_config){.is_ground_truth = true, .image_field = "id"}, GROUND_TRUTH(""),
                "image 1 - declared group:1\nclass 2 - declared\n");
}

Test(coco, shards_with_their_own_lists_may_reuse_ids) {
#define SHARD(file, class)                                                                                   \
    "{'annotations':[" RESULT "],'images':[{'id':1,'file_name':'" file                                       \
    "'}],'categories':[{'id':2,'name':'" class "'}]}"
    const char *shards[] = {SHARD("a.jpg", "cat"), SHARD("b.jpg", "dog"), SHARD("a.jpg", "dog"),
                            "[" RESULT "]"};
    be_dataset dataset = {};
    boxeval_error error;
    for (size_t i = 0; i < BE_COUNT(shards); i++) {
        char *json = convert_quotes(shards[i]);
        cr_assert(coco_read_text(&dataset, json, strlen(json), predictions, NULL, &error), "%s",
                  error.message);
        cr_expect_eq(dataset.source_files[i].first_row, i);
        free(json);
    }
    be_string_buffer text = {};
    coco_format_dataset(&dataset, &text);
    cr_expect_str_eq(text.bytes,
                     "image 1 a.jpg declared\nimage 1 b.jpg declared\nimage 1 -\n"
                     "class 2 cat declared\nclass 2 dog declared\nclass 2 -\nbox 0 0 [1 2 3 4] 0.5\n"
                     "box 1 1 [1 2 3 4] 0.5\nbox 0 1 [1 2 3 4] 0.5\nbox 2 2 [1 2 3 4] 0.5\n");
    be_string_free(&text);
    be_dataset_free(&dataset);
}

Test(coco, invalid_records_are_rejected_with_location_and_cause) {
    const char *cases[][2] = {
        {IDS ",'bbox':[NaN,2,3,4],'score':1", "'bbox' contains NaN, which is not a finite number"},
        {IDS ",'bbox':[1,2,3,-Infinity],'score':1", "'bbox' contains -Infinity"},
        {IDS ",'bbox':[1,2,3,'nan'],'score':1", "'bbox' contains 'nan'"},
        {IDS ",'bbox':[1,2,3,null],'score':1", "'bbox' contains null"},
        {IDS ",'bbox':[1,2,3,1e999],'score':1", "'bbox' contains Infinity"},
        {IDS ",'bbox':[1,2,-2e15,4],'score':1", "'bbox' contains -2e+15, and the limit is 1e+15"},
        {IDS ",'bbox':[1,2,3],'score':1", "'bbox' has 3 numbers"},
        {IDS ",'bbox':[1,2,3,4,5,6],'score':1", "'bbox' has 6 numbers"},
        {IDS ",'bbox':{'x':1},'score':1", "'bbox' is {'x':1}; write an array"},
        {IDS ",'segmentation':[],'score':1", "there is no 'bbox'"},
        {IDS ",'rbox':[1,2,3,4],'score':1", "'rbox' is [1,2,3,4]; write five"},
        {IDS ",'poly':[],'score':1", "there is no 'bbox'"},
        {IDS "," BOX, "there is no 'score'"},
        {IDS "," BOX ",'score':null", "there is no 'score'"},
        {IDS "," BOX ",'score':NaN", "'score' is NaN"},
        {IDS "," BOX ",'score':'high'", "'score' is 'high'"},
        {IDS "," BOX ",'score':1e999", "'score' is Infinity"},
        {"'category_id':2," BOX ",'score':1", "the image id is missing"},
        {"'image_id':1,'category_id':null," BOX ",'score':1", "the category id is missing"},
        {"'image_id':[1],'category_id':2," BOX ",'score':1",
         "the image id is [1]; write a number or a string"},
        {"'image_id':NaN,'category_id':2," BOX ",'score':1", "the image id is NaN"},
        {"'image_id':'a\\u0000b','category_id':2," BOX ",'score':1",
         "the image id is 'a\\u0000b'; write a number or a string without"},
        {"'image_id':1e9999,'category_id':2," BOX ",'score':1", "the name or id '1000"},
        {IDS ",'file_name':'caf\xe9'," BOX ",'score':1", "'caf?' is not UTF-8"},
    };
    for (size_t i = 0; i < BE_COUNT(cases); i++) {
        char text[512], expected_message[256];
        be_format(text, sizeof text, "[" RESULT ",\n " RESULT ",\n  {%s},{}]", cases[i][0]);
        be_format(expected_message, sizeof expected_message, "x.json:3:3: record 3: %s", cases[i][1]);
        expect_rejected(predictions, text, expected_message);
    }
    expect_rejected(ground_truth, GROUND_TRUTH(OBJECT("'iscrowd':'yes'")),
                    "record 1: 'iscrowd' is 'yes'; write 0 or 1");
    expect_rejected(ground_truth, GROUND_TRUTH(OBJECT("'area':[1]")), "record 1: 'area' is [1]");
    expect_rejected(ground_truth, "{'images':[{'id':1},{}]}",
                    "x.json:1:21: image 2: the image id is missing");
}

Test(coco, invalid_documents_are_rejected) {
    expect_rejected(predictions, "", "the file is empty");
    expect_rejected(ground_truth, " \n", "the file is empty");
    expect_rejected(predictions, "[" RESULT ",]", "x.json:1:62: record 2: malformed JSON: expected a record");
    expect_rejected(predictions, "[" RESULT RESULT "]", "x.json:1:61: record 1: malformed JSON: expected");
    expect_rejected(predictions, "[[" RESULT "]]", "expected a record in braces");
    expect_rejected(predictions, "[]\n[]", "x.json:2:1: a second JSON document");
    expect_rejected(predictions, "// run 3\n[]",
                    "x.json:1:1: malformed JSON: expected an array or an object");
    expect_rejected(predictions, "[{/* first */}]", "remove comments");
    expect_rejected(ground_truth, "{" LISTS ",}", "found `}`; remove any comma before it");
    expect_rejected(predictions, RESULT " " RESULT, "expected a new line");
    expect_rejected(predictions, "[] x", "expected the end of the file");
    expect_rejected(predictions, RESULT "," RESULT, "expected a new line");
    expect_rejected(predictions, "{'boxes':[]}", "there is no list of predictions");
    expect_rejected(predictions, "{'results':[],'annotations':[]}", "comes after another list, 'results'");
    expect_rejected(ground_truth, "{" LISTS ",'images':[]}", "comes after another list, 'images'");
    expect_rejected(ground_truth, "{" LISTS "}", "no 'annotations' list");
    expect_rejected(ground_truth, "{'annotations':[],'categories':[]}", "no 'images' list");
    expect_rejected(ground_truth, "{'annotations':[],'images':[],'categories':null}", "no 'categories' list");
}

Test(coco, swapped_arguments_are_reported) {
    expect_rejected(ground_truth, "[" RESULT "]", "look swapped");
    expect_rejected(ground_truth, RESULT "\n" RESULT, "look swapped");
    expect_rejected((coco_read_config){.lint = true}, GROUND_TRUTH(OBJECT("'id':1")), "look swapped");
}

Test(coco, a_file_truncated_at_any_byte_is_rejected) {
    const char *texts[] = {
        GROUND_TRUTH(OBJECT("'segmentation':[[1.5,2e1]],'x':'\\u00e9','y':null") "," OBJECT("'id':1")),
        "[" RESULT "," RESULT "]", "{'results':[" RESULT "],'n':12}", RESULT};
    for (size_t i = 0; i < BE_COUNT(texts); i++) {
        char *text = strdup(texts[i]);
        cr_assert(text);
        for (size_t length = strlen(text); length--;) {
            text[length] = '\0';
            expect_rejected((coco_read_config){.is_ground_truth = i == 0, .lint = length % 2}, text,
                            "truncated");
        }
        free(text);
    }
    expect_rejected(predictions, RESULT "\n{" IDS, "record 2: the file ends");
}

Test(coco, lint_counts_bad_records_and_keeps_the_rest) {
#define NO_BOX "{" IDS "}\n"
#define MESSAGE(line)                                                                                        \
    "  x.json:" line ":1: record " line                                                                      \
    ": there is no \"bbox\"; give every record one: [left, top, width, height]\n"
    expect_read((coco_read_config){.lint = true},
                NO_BOX NO_BOX RESULT "\n" NO_BOX NO_BOX NO_BOX NO_BOX NO_BOX,
                ONE_RESULT "input error bad-box 7\n" MESSAGE("1") MESSAGE("2") MESSAGE("4") MESSAGE("5")
                    MESSAGE("6"));
}

Test(coco, limits_apply_in_lint_mode) {
    be_string_buffer text = {};
    be_string_append(&text, "[{'deep':");
    be_string_append_repeated(&text, '[', BE_MAX_NESTING - 1);
    expect_rejected((coco_read_config){.lint = true}, text.bytes, "nested over 256 deep");
    text.length = 0;
    for (int i = 0; i <= BE_MAX_CLASSES; i++)
        be_string_appendf(&text, "{\"image_id\":1,\"category_id\":%d,\"bbox\":[1,2,3,4],\"score\":1}\n", i);
    char *result =
        coco_read_to_string(text.bytes, text.length, (coco_read_config){.lint = true, .threads = 2});
    cr_expect(strstr(result, "x.json:100001:1: record 100001: more than 100000 classes"), "%.200s", result);
    free(result);
    be_string_free(&text);
}
