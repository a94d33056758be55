#include "metrics/type_lists.h"

#include "base/ascii.h"

size_t be_find_type_index(const be_iou_types *types, const be_iou_type *iou_type) {
    size_t index = 0;
    while (index < types->count && types->items[index] != iou_type)
        index++;
    return index;
}

void be_add_iou_type(be_iou_types *types, const be_iou_type *iou_type) {
    if (!be_has_iou_type(types, iou_type))
        types->items[types->count++] = iou_type;
}

be_iou_types be_subtract_iou_types(const be_iou_types *types, const be_iou_types *other) {
    be_iou_types result = {};
    for (size_t i = 0; i < types->count; i++)
        if (!be_has_iou_type(other, types->items[i]))
            result.items[result.count++] = types->items[i];
    return result;
}

be_iou_types be_intersect_iou_types(const be_iou_types *types, const be_iou_types *other) {
    const be_iou_types difference = be_subtract_iou_types(types, other);
    return be_subtract_iou_types(types, &difference);
}

be_type_names be_format_iou_types(const be_iou_types *types) {
    be_type_names names = {};
    for (size_t i = 0, length = 0; i < types->count; i++)
        length += be_format(names.text + length, sizeof names.text - length, "%s%s", i ? "," : "",
                            types->items[i]->name);
    return names;
}

const be_iou_type *be_parse_type_prefix(const char **name) {
    const be_iou_type *iou_type;
    const size_t length = strcspn(*name, ".");
    for (size_t i = 0; (*name)[length] && (iou_type = be_get_iou_type_at(i)); i++)
        if (strlen(iou_type->name) == length && be_ncasecmp(*name, iou_type->name, length) == 0) {
            *name += length + 1;
            return iou_type;
        }
    return NULL;
}

size_t be_parse_type_index(const be_iou_types *types, const char **name) {
    const char *suffix = *name;
    const size_t index = be_find_type_index(types, be_parse_type_prefix(&suffix));
    if (index == types->count)
        return 0;
    *name = suffix;
    return index;
}

be_iou_types be_list_iou_types(const be_evaluation *evaluation) {
    be_iou_types types = {.count = evaluation->further_type_count + 1};
    for (size_t i = 0; i < types.count; i++)
        types.items[i] = be_get_type_evaluation(evaluation, i)->params.iou_type;
    return types;
}

const be_evaluation *be_find_type_evaluation(const be_evaluation *evaluation, const be_iou_type *iou_type) {
    const be_iou_types types = be_list_iou_types(evaluation);
    return be_get_type_evaluation(evaluation, be_find_type_index(&types, iou_type));
}

be_evaluation be_select_iou_types(const be_evaluation *evaluation, const be_iou_types *types) {
    be_evaluation selection = *be_find_type_evaluation(evaluation, types->items[0]);
    selection.further_type_count = types->count - 1;
    for (size_t i = 1; i < types->count; i++)
        selection.further_types[i - 1] = be_find_type_evaluation(evaluation, types->items[i]);
    return selection;
}
