#include "charts/iou_type_label.h"

#include "base/error.h"
#include "draw/translation.h"

constexpr double COCO_MAX_AREA = 1e10; /* the upper bound that pycocotools uses for no limit */

const char *be_get_iou_type_label(const be_iou_type *iou_type) {
    return iou_type->shape_kind == BE_SHAPE_QUAD ? "Rotated box" : iou_type->title;
}

be_range_label be_format_area_range(const be_area_range *range) {
    be_range_label label;
    be_format(label.text, sizeof label.text, "area %.10g to %s", range->low,
              isinf(range->high) ? "∞" : be_format_double(range->high).text);
    return label;
}

const char *be_format_plot_title(const char *text, const be_iou_type *iou_type, const char *class_name,
                                 const be_area_range *range, be_arena *arena) {
    be_string_buffer title = {};
    if (iou_type)
        be_string_appendf(&title, "%s: ", be_get_iou_type_label(iou_type));
    be_string_append(&title, text);
    if (class_name)
        be_string_appendf(&title, BE_TITLE_SCOPE_SEPARATOR "%s", class_name);
    if (range->low > 0 || range->high < COCO_MAX_AREA)
        be_string_appendf(&title, BE_TITLE_SCOPE_SEPARATOR "%s", be_format_area_range(range).text);
    const char *copy = title.failed ? NULL : be_arena_copy_string(arena, title.bytes, title.length);
    be_string_free(&title);
    return copy;
}

bool be_prefix_plot_titles(be_plot *plots, size_t count, const be_evaluation *evaluation, be_arena *arena,
                           boxeval_error *error) {
    const be_eval_set *eval_set = evaluation->eval_set;
    const be_iou_type *iou_type = evaluation->params.iou_type;
    const bool names_type = iou_type != &be_bbox_iou_type || eval_set->iou_types.count > 1,
               has_one_class = eval_set->selected_class_count == 1 && eval_set->class_count == 1;
    for (be_plot *plot = plots; plot < plots + count; plot++) {
        plot->title = be_format_plot_title(plot->title, names_type ? iou_type : NULL,
                                           has_one_class ? be_get_class_label(eval_set->classes) : NULL,
                                           evaluation->params.match.area_ranges, arena);
        if (!plot->title)
            return be_fail_memory(error);
    }
    return true;
}

bool be_suffix_plot_names(be_plot *plots, size_t count, const be_evaluation *evaluation, be_arena *arena,
                          boxeval_error *error) {
    const char *suffix = evaluation->params.iou_type->name;
    for (be_plot *plot = plots; plot < plots + count; plot++) {
        const size_t size = strlen(plot->name) + strlen(suffix) + sizeof "_";
        char *name = be_arena_alloc(arena, size, 1);
        if (!name)
            return be_fail_memory(error);
        be_format(name, size, "%s_%s", plot->name, suffix);
        plot->name = name;
    }
    return true;
}
