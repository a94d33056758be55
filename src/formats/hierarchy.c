#include "formats/hierarchy.h"

#include "base/error.h"
#include "base/limits.h"
#include "formats/json/document.h"

static bool add_relative(be_class_relatives *relatives, uint32_t node) {
    if (!BE_RESERVE(relatives->nodes, relatives->capacity, relatives->count + 1))
        return false;
    relatives->nodes[relatives->count++] = node;
    return true;
}

static bool add_ancestor(be_hierarchy *hierarchy, uint32_t node, uint32_t ancestor, boxeval_error *error) {
    be_class_relatives *ancestors = &hierarchy->nodes[node].ancestors;
    const char *name = hierarchy->names.items[node].bytes;
    if (node == ancestor)
        return be_fail(error, "\"%.60s\" is its own subcategory; remove one occurrence", name);
    for (size_t i = 0; i < ancestors->count; i++)
        if (ancestors->nodes[i] == ancestor)
            return true;
    if (ancestors->count == BE_MAX_ANCESTORS)
        return be_fail(error, "\"%.60s\" has more than %d ancestors, which is the limit", name,
                       BE_MAX_ANCESTORS);
    return (add_relative(ancestors, ancestor) &&
            add_relative(&hierarchy->nodes[ancestor].descendants, node)) ||
           be_fail_memory(error);
}

/* BE_NONE after an error. */
static uint32_t add_node(be_hierarchy *hierarchy, const cJSON *object, boxeval_error *error) {
    const char *name = be_json_get_string_member(object, "LabelName");
    const size_t count = hierarchy->names.count;
    uint32_t node = BE_NONE;
    if (!name || !*name)
        (void)be_fail(error, "an entry of a `Subcategory` list has no `LabelName`; give each a string");
    else if (count == BE_MAX_CLASSES)
        (void)be_fail(error, "%d classes or more, which is the limit", BE_MAX_CLASSES);
    else if (!BE_RESERVE(hierarchy->nodes, hierarchy->node_capacity, count + 1) ||
             (node = be_intern_add(&hierarchy->names, name, strlen(name))) == BE_NONE)
        (void)be_fail_memory(error);
    else if (node == count)
        hierarchy->nodes[node] = (be_hierarchy_node){};
    return node;
}

/* `path` has the `depth` nodes from below the root down to `parent`. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static bool add_subcategories(be_hierarchy *hierarchy, const cJSON *parent, uint32_t *path, size_t depth,
                              boxeval_error *error) {
    const cJSON *children = be_json_get_member(parent, "Subcategory");
    if (!children && depth)
        return true;
    if (!children || !cJSON_IsArray(children))
        return be_fail(error, "`Subcategory` is missing or not a list; give Open Images' label hierarchy");
    for (const cJSON *child = children->child; child; child = child->next) {
        if (depth == BE_MAX_HIERARCHY_DEPTH)
            return be_fail(error, "the hierarchy has more than %d levels, which is the limit",
                           BE_MAX_HIERARCHY_DEPTH);
        if ((path[depth] = add_node(hierarchy, child, error)) == BE_NONE)
            return false;
        for (size_t i = 0; i < depth; i++)
            if (!add_ancestor(hierarchy, path[depth], path[i], error))
                return false;
        if (!add_subcategories(hierarchy, child, path, depth + 1, error))
            return false;
    }
    return true;
}

bool be_read_hierarchy(be_hierarchy *hierarchy, const char *path, const be_stream *streams,
                       boxeval_error *error) {
    be_source source;
    if (!be_open_cached(&source, streams, path, error))
        return false;
    cJSON *root = be_json_read_document(&source, "a class hierarchy", error);
    uint32_t node_path[BE_MAX_HIERARCHY_DEPTH];
    const bool ok = root && (add_subcategories(hierarchy, root, node_path, 0, error) ||
                             be_fail_at(error, "%s", source.name));
    cJSON_Delete(root);
    be_source_close(&source);
    return ok;
}

void be_hierarchy_free(be_hierarchy *hierarchy) {
    for (size_t i = 0; i < hierarchy->names.count; i++) {
        free(hierarchy->nodes[i].ancestors.nodes);
        free(hierarchy->nodes[i].descendants.nodes);
    }
    free(hierarchy->nodes);
    be_intern_free(&hierarchy->names);
    *hierarchy = (be_hierarchy){};
}
