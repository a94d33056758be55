/* Applies the detected box formats, and reports the findings as notes and errors. */
#include "detect/box_formats.h"
#include "detect/mixed_layouts.h"
#include "join/context.h"

typedef struct message {
    char text[512];
} message;

/* The options that select each candidate. */
static message format_options(const be_format_finding *finding) {
    const be_format_list *list = &finding->candidates;
    bool needs_layout = false, needs_column = false;
    for (size_t i = 0; i < list->count; i++) {
        needs_layout |= list->items[i].layout != finding->format.layout;
        needs_column |= list->items[i].score_first != finding->format.score_first;
    }
    const char *option = finding->input == BE_INPUT_GT ? " --gt-layout " : " --pred-layout ";
    message options = {};
    for (size_t i = 0, length = 0; i < list->count; i++, length = strlen(options.text)) {
        const char *column = list->items[i].score_first ? " --score-column first" : " --score-column last";
        be_format(options.text + length, sizeof options.text - length, "%s%s%s%s", i ? " or" : "",
                  needs_column ? column : "", needs_layout ? option : "",
                  needs_layout ? be_layouts[list->items[i].layout].name : "");
    }
    return options;
}

static const char *describe_column(be_box_format format) {
    return format.score_first ? ", after the score" : "";
}

static bool reject_shards(be_join_context *join, const be_format_finding *finding) {
    const be_box_format *formats = finding->candidates.items;
    message descriptions[2] = {{"normalized coordinates"}, {"pixels"}};
    for (size_t i = 0; finding->kind == BE_FORMAT_SHARD_LAYOUTS && i < BE_COUNT(descriptions); i++)
        be_format(descriptions[i].text, sizeof descriptions[i].text, "%s%s",
                  be_layouts[formats[i].layout].description, describe_column(formats[i]));
    /* The message starts with the shard that differs from the format in force. */
    const size_t first = finding->kind == BE_FORMAT_SHARD_LAYOUTS &&
                         formats[0].layout == finding->format.layout &&
                         formats[0].score_first == finding->format.score_first;
    return be_reject_input(
        join, BE_CODE_BOX_LAYOUT,
        "%s: the boxes look like %s, but those of %s like %s; export all shards in one layout",
        finding->paths[first], descriptions[first].text, finding->paths[!first], descriptions[!first].text);
}

static bool reject_format(be_join_context *join, const be_format_finding *finding, const char *path) {
    static const char *const observations[] = {
        [BE_FORMAT_ORDERED_VALUES] =
            "every width checked is above the box's left, and every height above its top",
        [BE_FORMAT_OUT_OF_BOUNDS] = "would reach outside their images",
        [BE_FORMAT_LOW_OVERLAP] = "read another way, predictions and objects overlap far better",
        [BE_FORMAT_PIXEL_VALUES] = "their coordinates are far above 1",
        [BE_FORMAT_NORMALIZED_VALUES] = "their coordinates all lie in 0..1",
        [BE_FORMAT_INVERTED_SIZES] = "have a negative width or height",
    };
    message counts = {};
    if (finding->total)
        be_format(counts.text, sizeof counts.text, "%zu of %zu checked ", finding->count, finding->total);
    const char *observation = observations[finding->kind],
               *declared = be_layouts[finding->format.layout].description;
    const be_box_format best = finding->candidates.items[0];
    if (!finding->candidates.count)
        return be_reject_input(
            join, BE_CODE_BOX_LAYOUT,
            "%s: the boxes are not %s: %s%s. No other layout makes predictions and objects overlap; "
            "check that x comes before y and that the boxes refer to the original image. (If the model is "
            "that bad, state the layout that it writes.)",
            path, declared, counts.text, observation);
    if (best.score_first != finding->format.score_first)
        return be_reject_input(
            join, BE_CODE_BOX_LAYOUT,
            "%s: the score seems to come %s the box: %s%s. Pass%s (an explicit value is not checked)", path,
            best.score_first ? "before" : "after", counts.text, observation, format_options(finding).text);
    return be_reject_input(
        join, BE_CODE_BOX_LAYOUT,
        "%s: the boxes look like %s, not %s: %s%s. Pass%s (an explicit layout is not checked)", path,
        finding->candidates.count == 1 ? be_layouts[best.layout].description : "another layout", declared,
        counts.text, observation, format_options(finding).text);
}

static bool report_finding(be_join_context *join, const be_format_finding *finding) {
    be_notes *notes = &join->eval_set->notes;
    const bool is_gt = finding->input == BE_INPUT_GT;
    const char *path = is_gt ? join->gt->dataset->path : join->predictions->path;
    const be_layout_info *layout = &be_layouts[finding->candidates.items[0].layout];
    switch (finding->kind) {
    case BE_FORMAT_ALL_NORMALIZED:
        be_add_note(notes, BE_CODE_NORMALIZED_BOXES, finding->count,
                    "all box coordinates lie in 0..1, so they were read as normalized coordinates");
        return true;
    case BE_FORMAT_DETECTED:
        be_add_note(notes, is_gt ? BE_CODE_GT_LAYOUT : BE_CODE_PRED_LAYOUT, finding->count,
                    "the coordinates show that the %s boxes are %s (%s)%s",
                    is_gt ? "ground truth's" : "predicted", layout->description, layout->name,
                    describe_column(finding->format));
        return true;
    case BE_FORMAT_DOUBTFUL:
        be_add_note(
            notes, BE_CODE_GT_LAYOUT_DOUBTFUL, finding->count,
            "objects reach outside their images, which none would as %s; the format's layout was kept",
            layout->description);
        return true;
    case BE_FORMAT_UNDECIDED:
        return be_reject_input(join, BE_CODE_BOX_LAYOUT,
                               "%s: the coordinates do not determine the box layout; pass%s", path,
                               format_options(finding).text);
    case BE_FORMAT_SHARD_LAYOUTS:
    case BE_FORMAT_SHARD_UNITS:
        return reject_shards(join, finding);
    default:
        return reject_format(join, finding, path);
    }
}

/* The bounds of a shape in pixels have a known layout. Those of keypoints also fit the objects' boxes too
 * loosely to detect one, and those of rotated boxes often reach outside the image. */
static bool has_known_layout(const be_dataset *dataset) {
    return be_has_shape_boxes(&dataset->instances, BE_SHAPE_KEYPOINTS) ||
           (dataset->layout && !be_layouts[dataset->layout].is_normalized &&
            (be_has_shape_boxes(&dataset->instances, BE_SHAPE_QUAD) ||
             be_has_shape_boxes(&dataset->instances, BE_SHAPE_MASK)));
}

static bool check_second_layout(be_join_context *join) {
    const be_second_layout second = be_detect_second_layout(join->samples, join->formats);
    const be_layout_info *layout = &be_layouts[join->formats[BE_INPUT_PRED].layout];
    return !second.image_count ||
           be_reject_input(
               join, BE_CODE_BOX_LAYOUT,
               "%s: the boxes of %zu of %zu images checked (such as %.200s) look like %s, but the "
               "others like %s, as after concatenating shards; export all shards in one layout. (If "
               "those are the model's errors, state the layout, %s, explicitly.)",
               join->predictions->path, second.image_count, join->samples->sampled_image_count,
               be_get_image_label(&join->samples->images[second.example_image]),
               be_layouts[second.layout].description, layout->description, layout->name);
}

bool be_apply_box_formats(be_join_context *join) {
    const be_options *options = join->options;
    const be_format_declaration declarations[BE_INPUT_COUNT] = {
        {.format = join->formats[BE_INPUT_GT],
         .row_count = join->gt->dataset->instances.count - join->gt->dataset->region_copy_count,
         .is_layout_explicit = options->gt_layout || has_known_layout(join->gt->dataset)},
        {.format = join->formats[BE_INPUT_PRED],
         .row_count = join->predictions->instances.count,
         .is_layout_explicit = options->pred_layout || has_known_layout(join->predictions),
         .is_column_explicit = options->score_column,
         .has_score_column = join->predictions->score_may_be_first,
         .is_column_declared = join->predictions->score_column,
         .baseline_layout = options->baseline_defaults.layout,
         .baseline_column = options->baseline_defaults.score_column},
    };
    const be_format_decision decision = be_detect_box_formats(declarations, join->samples, join->shard_count);
    memcpy(join->formats, decision.formats, sizeof join->formats);
    join->eval_set->gt_layout = decision.formats[BE_INPUT_GT].layout;
    join->eval_set->pred_layout = decision.formats[BE_INPUT_PRED].layout;
    bool has_error = false; /* that lint continues after */
    for (size_t i = 0; i < decision.finding_count; i++) {
        if (!report_finding(join, &decision.findings[i]))
            return false;
        has_error |= decision.findings[i].kind >= BE_FORMAT_UNDECIDED;
    }
    return has_error || declarations[BE_INPUT_PRED].is_layout_explicit || check_second_layout(join);
}
