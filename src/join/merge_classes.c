/* --merge, which replaces several classes with one in both inputs. It follows the class mapping, whose
 * detection needs the classes of the files, and precedes --classes. */
#include "base/path.h"
#include "base/text.h"
#include "join/class_finder.h"

typedef struct class_group {
    const char *name;
    uint32_t class_index;   /* after merging */
    be_string_buffer entry; /* as the report saves it */
} class_group;

typedef struct merger {
    be_join_context *join;
    be_class_finder finder;
    class_group *groups;
    size_t group_count;
    uint32_t *group_indices; /* of each class; BE_NONE if it is not merged */
    uint32_t *map;           /* each class's index after merging */
    uint32_t *member_counts; /* of each class after merging */
    size_t class_count;      /* before merging */
} merger;

static bool add_member(merger *merge, const char *entry) {
    const char *name = merge->groups[merge->group_count].name;
    const uint32_t index = be_find_class(&merge->finder, entry);
    if (!be_is_valid_index(index))
        return be_fail_usage(merge->join->error,
                             "--merge %.80s: the ground truth has %s class with the name or id \"%.80s\"",
                             name, index == BE_NONE ? "no" : "more than one", entry);
    if (merge->group_indices[index] != BE_NONE)
        return be_fail_usage(
            merge->join->error,
            "--merge %.80s: the class \"%.80s\" is already merged into \"%.80s\"; list it once", name, entry,
            merge->groups[merge->group_indices[index]].name);
    merge->group_indices[index] = (uint32_t)merge->group_count;
    return true;
}

/* be_parse_merge has checked the syntax. */
static bool read_groups(merger *merge, char *text) {
    for (char *line; (line = be_split_line(&text));) {
        if (!*line)
            continue;
        merge->groups[merge->group_count] =
            (class_group){.name = be_trim(be_split_field(&line, '=')), .class_index = BE_NONE};
        for (char *entry; (entry = be_split_field(&line, ','));)
            if (!add_member(merge, be_trim(entry)))
                return false;
        merge->group_count++;
    }
    return true;
}

static bool check_group_names(merger *merge) {
    be_lookup names = {};
    bool ok = true;
    for (uint32_t i = 0; ok && i < merge->group_count; i++) {
        const char *name = merge->groups[i].name;
        const uint32_t existing = be_find_class_name(&merge->finder, name);
        if (be_lookup_find(&names, name) != BE_NONE)
            ok = be_fail_usage(merge->join->error, "--merge %.80s is given twice; list its classes together",
                               name);
        else if (be_is_valid_index(existing) && merge->group_indices[existing] == BE_NONE)
            ok = be_fail_usage(
                merge->join->error,
                "--merge %.80s: a class has that name; add it to the list, or choose another name", name);
        be_lookup_add(&names, name, i);
    }
    merge->finder.failed |= names.failed;
    be_lookup_free(&names);
    return ok;
}

/* A union of classes is at least as frequent as each. */
static char get_higher_frequency(char a, char b) {
    return a == 'f' || !b || (a == 'c' && b == 'r') ? a : b;
}

/* A merged class takes the position of its first member. */
static bool replace_classes(merger *merge) {
    be_eval_set *eval_set = merge->join->eval_set;
    be_class *classes = be_arena_alloc(&eval_set->arena, merge->class_count + 1, sizeof *classes);
    eval_set->merges = be_arena_alloc(&eval_set->arena, merge->group_count, sizeof *eval_set->merges);
    if (!classes || !eval_set->merges)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < merge->class_count; i++) {
        const be_class *member = &eval_set->classes[i];
        if (merge->group_indices[i] == BE_NONE) {
            classes[merge->map[i] = count++] = *member;
            continue;
        }
        class_group *group = &merge->groups[merge->group_indices[i]];
        if (group->class_index == BE_NONE) {
            classes[group->class_index = count++] = (be_class){.name = group->name};
            be_string_appendf(&group->entry, "%s=", group->name);
        } else {
            be_string_append(&group->entry, ",");
        }
        const char *entry = be_format_class_entry(&merge->finder, eval_set, i, ",");
        be_string_append(&group->entry, entry ? entry : "");
        be_class *merged = &classes[merge->map[i] = group->class_index];
        merged->is_declared |= member->is_declared;
        merged->frequency = get_higher_frequency(merged->frequency, member->frequency);
    }
    for (size_t i = 0; i < merge->class_count; i++) {
        if (merge->member_counts[merge->map[i]]++ || merge->group_indices[i] == BE_NONE)
            continue;
        be_string_buffer *entry = &merge->groups[merge->group_indices[i]].entry;
        eval_set->merges[eval_set->merge_count++] =
            be_arena_copy_string(&eval_set->arena, be_string_get(entry), entry->length);
        eval_set->arena.failed |= entry->failed;
        be_string_free(entry);
    }
    eval_set->classes = classes;
    eval_set->class_count = count;
    return !eval_set->arena.failed;
}

/* What one image of a federated dataset says about a class, as bits. */
enum : uint8_t {
    HAS_OBJECTS = 1,
    IS_NEGATIVE = 2,
    IS_NOT_EXHAUSTIVE = 4,
};

typedef struct member_counts {
    uint32_t negative, verified; /* a verified member is negative, or has all of its objects labeled */
    bool is_present;             /* a member has objects, or is not exhaustive */
} member_counts;

typedef struct list_builder {
    uint8_t *states;  /* of each class before merging; 0 between images */
    uint32_t *listed; /* the classes whose state is not 0 */
    size_t listed_count;
    member_counts *counts; /* of each class after merging; 0 between images */
    uint32_t *lists, length;
} list_builder;

static void mark_classes(list_builder *build, const uint32_t *classes, be_span span, uint8_t state) {
    for (size_t i = span.first; i < span.first + span.count; i++) {
        if (classes[i] == BE_NONE)
            continue;
        if (!build->states[classes[i]])
            build->listed[build->listed_count++] = classes[i];
        build->states[classes[i]] |= state;
    }
}

/* A merged class is negative only if all its members are, and exhaustive only if all are verified. */
static void merge_image_lists(const merger *merge, list_builder *build, size_t image_index) {
    const be_join_context *join = merge->join;
    be_image *image = &join->eval_set->images[image_index];
    build->listed_count = 0;
    mark_classes(build, join->gt->rows.class_index, join->gt->spans[image_index], HAS_OBJECTS);
    mark_classes(build, join->gt->class_lists, image->negative_classes, IS_NEGATIVE);
    mark_classes(build, join->gt->class_lists, image->not_exhaustive_classes, IS_NOT_EXHAUSTIVE);
    for (size_t i = 0; i < build->listed_count; i++) {
        const uint8_t state = build->states[build->listed[i]];
        member_counts *counts = &build->counts[merge->map[build->listed[i]]];
        counts->negative += (state & IS_NEGATIVE) != 0;
        counts->verified += !(state & IS_NOT_EXHAUSTIVE);
        counts->is_present |= state != IS_NEGATIVE;
        build->states[build->listed[i]] = 0;
    }
    image->negative_classes.first = build->length;
    for (size_t i = 0; i < build->listed_count; i++) {
        const uint32_t index = merge->map[build->listed[i]];
        if (build->counts[index].negative == merge->member_counts[index])
            build->lists[build->length++] = index;
        build->counts[index].negative = 0;
    }
    image->negative_classes.count = build->length - image->negative_classes.first;
    image->not_exhaustive_classes.first = build->length;
    for (size_t i = 0; i < build->listed_count; i++) {
        const uint32_t index = merge->map[build->listed[i]];
        if (build->counts[index].is_present && build->counts[index].verified < merge->member_counts[index])
            build->lists[build->length++] = index;
        build->counts[index] = (member_counts){};
    }
    image->not_exhaustive_classes.count = build->length - image->not_exhaustive_classes.first;
}

static bool merge_class_lists(const merger *merge) {
    be_join_context *join = merge->join;
    if (!be_unshare_images(join, 0))
        return false;
    list_builder build = {
        .states = be_arena_alloc_zero(&join->scratch, merge->class_count, sizeof *build.states),
        .listed = be_arena_alloc(&join->scratch, merge->class_count, sizeof *build.listed),
        .counts = be_arena_alloc_zero(&join->scratch, merge->class_count, sizeof *build.counts),
        .lists = be_arena_alloc(&join->eval_set->arena, 2 * join->class_list_length + join->gt->rows.count,
                                sizeof *build.lists)};
    if (join->scratch.failed || !build.lists)
        return false;
    for (size_t image = 0; image < join->gt->image_count; image++)
        merge_image_lists(merge, &build, image);
    join->eval_set->class_lists = build.lists;
    join->class_list_length = build.length;
    return true;
}

bool be_merge_classes(be_join_context *join) {
    const char *option = join->options->merge;
    if (!option)
        return true;
    if (join->options->class_agnostic)
        return be_fail_usage(join->error, "--class-agnostic merges all classes; omit it or --merge");
    be_arena *arena = &join->eval_set->arena;
    const size_t count = join->eval_set->class_count;
    char *text = be_arena_copy_string(arena, option, strlen(option));
    merger merge = {.join = join,
                    .groups = be_arena_alloc(&join->scratch, count + 1, sizeof *merge.groups),
                    .group_indices = be_new_index_map(&join->scratch, count),
                    .map = be_new_index_map(arena, count),
                    .member_counts = be_arena_alloc_zero(&join->scratch, count, sizeof *merge.member_counts),
                    .class_count = count};
    if (arena->failed || join->scratch.failed)
        return be_fail_memory(join->error);
    const bool ok = be_class_finder_open(&merge.finder, join) && read_groups(&merge, text) &&
                    check_group_names(&merge) &&
                    ((replace_classes(&merge) && (!join->class_list_length || merge_class_lists(&merge))) ||
                     be_fail_memory(join->error));
    if (!be_class_finder_close(&merge.finder, join->error) || !ok)
        return false;
    join->class_selection = (be_selection){merge.map, count};
    be_update_index_map(join->class_map, join->predictions->class_count, join->class_selection);
    return true;
}

void be_merge_class_skeletons(be_join_context *join) {
    const be_ground_truth *gt = join->gt;
    for (size_t i = 0; i < gt->dataset->class_count; i++) {
        const be_skeleton *skeleton = gt->dataset->classes[i].skeleton;
        if (!skeleton || !gt->is_class_used[i] || gt->class_map[i] == BE_NONE)
            continue;
        const uint32_t index =
            join->class_selection.map ? join->class_selection.map[gt->class_map[i]] : gt->class_map[i];
        if (index == BE_NONE)
            continue;
        be_class *merged = &join->eval_set->classes[join->options->class_agnostic ? 0 : index];
        if (!merged->skeleton)
            merged->skeleton = skeleton;
        merged->has_mixed_skeletons |= be_have_conflicting_names(merged->skeleton, skeleton);
    }
}
