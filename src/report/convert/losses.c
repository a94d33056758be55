/* The notes that say what a conversion does not keep. */
#include <math.h>

#include "formats/class_name_variants.h"
#include "report/convert/export.h"

static void add_shape_notes(const be_export *export) {
    static const struct {
        const char *noun, *iou_type;
    } kinds[] = {{"mask", "segm"}, {"pose", "keypoints"}, {"rotated box", "obb"}};
    const be_shape_statistics *shapes = &export->shapes;
    const bool is_explicit = export->options->iou_types.count;
    for (be_shape_kind kind = 0; kind < BE_SHAPE_KIND_COUNT; kind++) {
        const bool is_supported = export->format->shape_kinds >> kind & 1;
        size_t count = be_writes_shapes(export, kind) || is_explicit ? 0 : shapes->shape_counts[kind];
        /* Four corners are stored as both kinds, and either keeps them. */
        if (count && kind != BE_SHAPE_KEYPOINTS &&
            (kind == BE_SHAPE_QUAD || be_writes_shapes(export, BE_SHAPE_QUAD)))
            count -= shapes->four_corner_count;
        count += kind == BE_SHAPE_QUAD ? export->counts.unwritten_quads : 0;
        if (is_supported && !be_writes_shapes(export, kind))
            be_add_note(export->notes, BE_CODE_SHAPES_NOT_WRITTEN, count,
                        "the %s of %zu row%s is not written; --iou-type %s selects it", kinds[kind].noun,
                        count, be_pluralize(count), kinds[kind].iou_type);
        else
            be_add_note(export->notes, BE_CODE_SHAPES_NOT_WRITTEN, count,
                        "%s cannot store the %s of %zu row%s, so only the axis-aligned box is written",
                        export->format->name, kinds[kind].noun, count, be_pluralize(count));
    }
}

static void add_change_notes(const be_export *export) {
    const be_export_counts *counts = &export->counts;
    be_add_note(
        export->notes, BE_CODE_SHAPES_CHANGED, counts->clipped,
        "%zu object%s too far outside the image for %s; each is clipped, or omitted if nothing remains",
        counts->clipped, counts->clipped == 1 ? " reaches" : "s reach", export->format->name);
    be_add_note(export->notes, BE_CODE_SHAPES_CHANGED, counts->traced,
                "%s stores one polygon for each mask, so %zu run-length or multi-part mask%s traced, with "
                "parts and holes joined by lines of zero width",
                export->format->name, counts->traced, counts->traced == 1 ? " is" : "s are");
    be_add_note(export->notes, BE_CODE_SHAPES_CHANGED, counts->repeated,
                "%zu object%s another's row exactly, and readers of %s labels keep only one",
                counts->repeated, counts->repeated == 1 ? " repeats" : "s repeat", export->format->name);
}

static void add_flag_notes(const be_export *export) {
    size_t omitted_count = 0, difficult_count = 0;
    for (size_t row = 0; row < export->rows->count; row++) {
        const uint8_t flags = export->rows->flags[row];
        omitted_count += (flags & (BE_CROWD | BE_IGNORE)) && !(flags & BE_REGION_COPY);
        difficult_count += (flags & (BE_CROWD | BE_IGNORE | BE_DIFFICULT)) == BE_DIFFICULT;
    }
    be_add_note(export->notes, BE_CODE_FLAGS_NOT_WRITTEN, omitted_count,
                "%s cannot mark crowds or ignored objects, so %zu %s omitted; predictions on them become "
                "false positives",
                export->format->name, omitted_count, omitted_count == 1 ? "is" : "are");
    be_add_note(export->notes, BE_CODE_FLAGS_NOT_WRITTEN, difficult_count,
                "%s cannot mark difficult objects, so %zu %s written as ordinary", export->format->name,
                difficult_count, difficult_count == 1 ? "is" : "are");
}

static void add_metadata_notes(const be_export *export) {
    const be_eval_set *eval_set = export->eval_set;
    const be_instances *rows = export->rows;
    const char *name = export->format->name;
    size_t area_count = 0, list_count = 0, sequence_count = 0;
    for (size_t row = 0; row < rows->count; row++)
        area_count += fabs(rows->area[row] - rows->box[row].w * rows->box[row].h) > 0.01 * rows->area[row];
    for (size_t i = 0; i < eval_set->image_count; i++) {
        list_count += eval_set->images[i].has_class_lists;
        sequence_count += eval_set->images[i].sequence != NULL;
    }
    be_add_note(export->notes, BE_CODE_FIELDS_NOT_WRITTEN, area_count,
                "%s cannot store the area that %zu object%s, so metrics by size%s use the box or the mask",
                name, area_count, area_count == 1 ? " states" : "s state",
                export->keypoint_count ? ", and OKS," : "");
    be_add_note(export->notes, BE_CODE_FIELDS_NOT_WRITTEN, list_count,
                "%s cannot store the lists of absent and partly labeled classes of %zu image%s, which the "
                "federated protocols need",
                name, list_count, be_pluralize(list_count));
    be_add_note(export->notes, BE_CODE_FIELDS_NOT_WRITTEN, sequence_count,
                "%s cannot store the video or sequence of %zu image%s", name, sequence_count,
                be_pluralize(sequence_count));
    const be_catalog *catalog = export->catalog;
    be_add_note(export->notes, BE_CODE_IDS_CHANGED,
                !catalog->has_new_image_ids || !catalog->has_new_class_ids,
                "%s cannot store image or category ids; convert predictions that use them too, with "
                "--ground-truth and the original labels",
                name);
}

static void add_unused_class_notes(const be_export *export) {
    const be_eval_set *eval_set = export->eval_set;
    bool *is_used = be_arena_alloc_zero(&export->notes->arena, eval_set->class_count, sizeof *is_used);
    for (size_t row = 0; is_used && row < export->rows->count; row++)
        is_used[export->rows->class_index[row]] = true;
    be_examples names = {};
    for (size_t i = 0; is_used && i < eval_set->class_count; i++)
        if (!is_used[i])
            be_examples_add(&names, be_get_class_label(&eval_set->classes[i]));
    be_add_note(export->notes, BE_CODE_FIELDS_NOT_WRITTEN, names.count,
                "%s has no list of classes, so those without objects are lost: %s", export->format->name,
                names.text);
}

/* Without a list of classes, a name is all that identifies one. */
static void add_merged_class_notes(const be_export *export) {
    be_intern keys = {};
    be_examples names = {};
    for (size_t i = 0; export->class_columns == BE_CLASS_NAME_COLUMN && i < export->eval_set->class_count;
         i++) {
        const char *name = be_get_class_label(&export->eval_set->classes[i]);
        const size_t previous_count = keys.count;
        const uint32_t index = be_intern_class_spelling(&keys, name);
        export->notes->arena.failed |= index == BE_NONE;
        if (index < previous_count)
            be_examples_add(&names, name);
    }
    be_intern_free(&keys);
    be_add_note(export->notes, BE_CODE_FIELDS_NOT_WRITTEN, names.count,
                "%s identifies a class by its name, so classes whose names differ at most in case or "
                "separators become one: %s",
                export->format->name, names.text);
}

static void add_other_split_notes(const be_export *export) {
    const be_dataset *dataset = export->eval_set->gt_dataset;
    be_examples names = {};
    for (size_t i = 0; dataset->split && i < dataset->split_name_count; i++)
        if (strcmp(dataset->split_names[i], dataset->split) != 0)
            be_examples_add(&names, dataset->split_names[i]);
    be_add_note(export->notes, BE_CODE_SPLITS_NOT_WRITTEN, export->options->split ? 0 : names.count,
                "only the split %s is written; --split selects another: %s", dataset->split, names.text);
}

void be_add_loss_notes(const be_export *export) {
    const unsigned features = export->format->features;
    add_shape_notes(export);
    add_change_notes(export);
    const be_image *image = export->eval_set->image_count ? export->eval_set->images : &(be_image){};
    be_add_note(
        export->notes, BE_CODE_IDS_CHANGED,
        !export->catalog->has_ground_truth && !(features & BE_EXPORT_METADATA) && image->id && image->name,
        "%s keeps the images' names but not their ids; pass --ground-truth if the labels have only ids",
        export->format->name);
    be_add_note(export->notes, BE_CODE_FIELDS_NOT_WRITTEN, export->omitted_count,
                "%s has no id for a class that the ground truth lacks, so %zu prediction%s omitted; the mAP "
                "is the same, and voc and csv keep them",
                export->format->name, export->omitted_count, export->omitted_count == 1 ? " is" : "s are");
    if (!export->rows->is_ground_truth)
        return;
    if (!(features & BE_EXPORT_FLAGS))
        add_flag_notes(export);
    if (!(features & BE_EXPORT_METADATA))
        add_metadata_notes(export);
    if (!(features & BE_EXPORT_CLASS_LIST)) {
        add_unused_class_notes(export);
        add_merged_class_notes(export);
    }
    add_other_split_notes(export);
}
