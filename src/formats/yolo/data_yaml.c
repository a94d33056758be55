#include "formats/yolo/data_yaml.h"

#include <yaml.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/path.h"
#include "detect/paths/roots.h"
#include "detect/splits.h"

typedef struct config_reader {
    const char *name;
    yaml_document_t document;
    /* The top-level pairs with those of merge keys, highest precedence first. */
    yaml_node_pair_t *pairs;
    size_t pair_count, pair_capacity;
    bool *is_merged; /* for each node */
    be_arena *arena;
    boxeval_error *error;
} config_reader;

bool be_is_yaml_path(const char *path) {
    return be_path_has_extension(path, ".yaml") || be_path_has_extension(path, ".yml");
}

bool be_has_key_line(const char *text, const char *const *keys, size_t count, char separator) {
    for (const char *line = text; *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, "\r\n \t\"'");
        for (size_t i = 0; i < count; i++) {
            const size_t length = strlen(keys[i]);
            if (strncmp(line, keys[i], length) == 0 &&
                line[length + strspn(line + length, "\"' \t")] == separator)
                return true;
        }
    }
    return false;
}

bool be_looks_like_data_yaml(const char *text) {
    static const char *const keys[] = {"names", "nc", "train", "val"};
    return be_has_key_line(text, keys, BE_COUNT(keys), ':');
}

static bool fail_syntax(const config_reader *reader, const yaml_parser_t *parser) {
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return be_fail_memory(reader->error);
    if (parser->error == YAML_READER_ERROR)
        return be_fail(reader->error, "%s: %s at byte %zu; save the file as UTF-8", reader->name,
                       parser->problem, parser->problem_offset + 1);
    return be_fail(reader->error, "%s:%zu:%zu: not valid YAML: %s; fix that line", reader->name,
                   parser->problem_mark.line + 1, parser->problem_mark.column + 1, parser->problem);
}

static bool has_anchor(const yaml_event_t *event) {
    return event->type == YAML_ALIAS_EVENT ||
           (event->type == YAML_SCALAR_EVENT && event->data.scalar.anchor) ||
           (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.anchor) ||
           (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.anchor);
}

/* libyaml's loader takes quadratic time in both nesting and anchors, so they are counted first. */
static bool check_limits(config_reader *reader, yaml_parser_t *parser) {
    int depth = 0, anchor_count = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return fail_syntax(reader, parser);
        const size_t line = event.start_mark.line + 1;
        type = event.type;
        anchor_count += has_anchor(&event);
        depth += (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT) -
                 (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT);
        yaml_event_delete(&event);
        if (depth > BE_MAX_NESTING)
            return be_fail(reader->error, "%s:%zu: nested over %d deep, which is the limit; remove that key",
                           reader->name, line, BE_MAX_NESTING);
        if (anchor_count > BE_MAX_YAML_ALIASES)
            return be_fail(reader->error,
                           "%s:%zu: over %d anchors and aliases, which is the limit; write the values out",
                           reader->name, line, BE_MAX_YAML_ALIASES);
    }
    return true;
}

static bool load_document(config_reader *reader, yaml_parser_t *parser) {
    return yaml_parser_load(parser, &reader->document) || fail_syntax(reader, parser);
}

static bool run_parser(config_reader *reader, const be_window *text,
                       bool (*run)(config_reader *, yaml_parser_t *)) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return be_fail_memory(reader->error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text->bytes, text->length);
    const bool ok = run(reader, &parser);
    yaml_parser_delete(&parser);
    return ok;
}

static bool fail_node(const config_reader *reader, const yaml_node_t *node, const char *message) {
    return be_fail(reader->error, "%s:%zu: %s", reader->name, node->start_mark.line + 1, message);
}

static yaml_node_t *get_node(config_reader *reader, int index) {
    return yaml_document_get_node(&reader->document, index);
}

static const char *get_scalar_text(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static size_t count_items(const yaml_node_t *node) {
    if (node->type == YAML_MAPPING_NODE)
        return (size_t)(node->data.mapping.pairs.top - node->data.mapping.pairs.start);
    if (node->type == YAML_SEQUENCE_NODE)
        return (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
    return *get_scalar_text(node) && strcmp(get_scalar_text(node), "null") != 0 &&
           strcmp(get_scalar_text(node), "~") != 0;
}

/* Item `index` of a list, the value of that pair of a map, or a scalar itself. */
static yaml_node_t *get_item(config_reader *reader, yaml_node_t *node, size_t index) {
    if (node->type == YAML_MAPPING_NODE)
        return get_node(reader, node->data.mapping.pairs.start[index].value);
    return node->type == YAML_SEQUENCE_NODE ? get_node(reader, node->data.sequence.items.start[index]) : node;
}

static const char *get_key(config_reader *reader, const yaml_node_t *map, size_t index) {
    return get_scalar_text(get_node(reader, map->data.mapping.pairs.start[index].key));
}

/* libyaml leaves YAML 1.1's merge key "<<" to the caller. As in PyYAML, a map's own keys take precedence, the
 * last of them first, and then the merged maps in order. */
static bool add_pairs(config_reader *reader, yaml_node_t *map) {
    if (map->type != YAML_MAPPING_NODE)
        return fail_node(reader, map,
                         "the value of `<<` is not a map; give it an alias of a map, or remove it");
    bool *is_merged = &reader->is_merged[map - reader->document.nodes.start];
    if (*is_merged)
        return true;
    *is_merged = true;
    if (!BE_RESERVE(reader->pairs, reader->pair_capacity, reader->pair_count + count_items(map)))
        return be_fail_memory(reader->error);
    for (size_t i = count_items(map); i-- > 0;)
        if (strcmp(get_key(reader, map, i), "<<") != 0)
            reader->pairs[reader->pair_count++] = map->data.mapping.pairs.start[i];
    for (size_t i = count_items(map); i-- > 0;) {
        if (strcmp(get_key(reader, map, i), "<<") != 0)
            continue;
        yaml_node_t *value = get_item(reader, map, i);
        const bool is_list = value->type == YAML_SEQUENCE_NODE;
        for (size_t k = 0; k < (is_list ? count_items(value) : 1); k++)
            if (!add_pairs(reader, is_list ? get_item(reader, value, k) : value))
                return false;
    }
    return true;
}

/* The value of a top-level key, or NULL if it is absent or empty. */
static yaml_node_t *find_value(config_reader *reader, const char *key) {
    for (const yaml_node_pair_t *pair = reader->pairs;
         reader->pairs && pair < reader->pairs + reader->pair_count; pair++)
        if (be_casecmp(get_scalar_text(get_node(reader, pair->key)), key) == 0)
            return count_items(get_node(reader, pair->value)) ? get_node(reader, pair->value) : NULL;
    return NULL;
}

static bool copy_text(config_reader *reader, const yaml_node_t *node, const char **copy) {
    if (node->type != YAML_SCALAR_NODE)
        return fail_node(reader, node,
                         "a list or map was found where a name is expected; put the name in quotes");
    if (node->data.scalar.length > BE_MAX_NAME_BYTES)
        return be_fail(reader->error, "%s:%zu: the name is over %d bytes, which is the limit; shorten it",
                       reader->name, node->start_mark.line + 1, BE_MAX_NAME_BYTES);
    *copy = be_arena_copy_string(reader->arena, get_scalar_text(node), node->data.scalar.length);
    return *copy || be_fail_memory(reader->error);
}

static bool read_names(config_reader *reader, yaml_node_t *node, be_class_list *classes) {
    if (node->type == YAML_SCALAR_NODE)
        return fail_node(reader, node, "`names` is not a list; write it as names: [cat, dog]");
    classes->count = count_items(node);
    if (classes->count > BE_MAX_CLASSES)
        return be_fail(reader->error, "%s: more than %d classes, which is the limit; check `names`",
                       reader->name, BE_MAX_CLASSES);
    classes->names = be_arena_alloc_zero(reader->arena, classes->count, sizeof *classes->names);
    if (!classes->names)
        return be_fail_memory(reader->error);
    for (size_t i = 0; i < classes->count; i++) {
        int64_t index = (int64_t)i;
        if (node->type == YAML_MAPPING_NODE &&
            (!be_parse_integer(get_key(reader, node, i), 0, (int64_t)classes->count - 1, &index) ||
             classes->names[index]))
            return fail_node(reader, get_item(reader, node, i),
                             "the keys of `names` must be 0, 1, 2 and so on, each once; renumber them");
        if (!copy_text(reader, get_item(reader, node, i), &classes->names[index]))
            return false;
    }
    return true;
}

static bool read_classes(config_reader *reader, be_class_list *classes) {
    yaml_node_t *names = find_value(reader, "names"), *nc = find_value(reader, "nc");
    if (names && !read_names(reader, names, classes))
        return false;
    int64_t count = (int64_t)classes->count;
    if (nc && !be_parse_integer(get_scalar_text(nc), 1, BE_MAX_CLASSES, &count))
        return be_fail(reader->error, "%s:%zu: `nc` must be the number of classes, from 1 to the limit of %d",
                       reader->name, nc->start_mark.line + 1, BE_MAX_CLASSES);
    if (nc && names && (size_t)count != classes->count)
        return be_fail(reader->error, "%s:%zu: `nc` is %zu but `names` lists %zu; make them agree",
                       reader->name, nc->start_mark.line + 1, (size_t)count, classes->count);
    classes->count = (size_t)count;
    return true;
}

static bool copy_path(config_reader *reader, const yaml_node_t *node, const char **path) {
    if (!copy_text(reader, node, path))
        return false;
    *path = be_normalize_path(reader->arena, *path);
    return !reader->arena->failed || be_fail_memory(reader->error);
}

static bool add_split(config_reader *reader, yaml_node_t *node, be_split split, be_yolo_config *config) {
    split.count = count_items(node);
    if (split.count > BE_MAX_SPLIT_ENTRIES)
        return be_fail(reader->error,
                       "%s:%zu: over %d entries, which is the limit; list the images in a text file",
                       reader->name, node->start_mark.line + 1, BE_MAX_SPLIT_ENTRIES);
    if (!(split.entries = be_arena_alloc_zero(reader->arena, split.count, sizeof *split.entries)))
        return be_fail_memory(reader->error);
    for (size_t i = 0; i < split.count; i++)
        if (!copy_path(reader, get_item(reader, node, i), &split.entries[i]))
            return false;
    config->splits[config->split_count++] = split;
    return true;
}

static bool is_short_text(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE && node->data.scalar.length <= BE_MAX_NAME_BYTES;
}

/* Whether a key without a meaning of its own has a value that could be paths. */
static bool is_custom_split(config_reader *reader, const yaml_node_t *key, yaml_node_t *value) {
    static const char *const reserved[] = {"path",      "names",          "nc",      "kpt_shape", "flip_idx",
                                           "kpt_names", "kpt_oks_sigmas", "download"};
    if (!is_short_text(key) || value->type == YAML_MAPPING_NODE || count_items(value) > BE_MAX_SPLIT_ENTRIES)
        return false;
    for (size_t i = 0; i < BE_COUNT(reserved) + BE_SPLIT_COUNT; i++)
        if (be_casecmp(get_scalar_text(key),
                       i < BE_SPLIT_COUNT ? be_split_names[i] : reserved[i - BE_SPLIT_COUNT]) == 0)
            return false;
    for (size_t i = 0; i < count_items(value); i++)
        if (!is_short_text(get_item(reader, value, i)))
            return false;
    return find_value(reader, get_scalar_text(key)) == value;
}

static bool read_splits(config_reader *reader, be_yolo_config *config) {
    if (reader->pair_count > BE_MAX_SPLITS)
        return be_fail(reader->error, "%s: over %d top-level keys, which is the limit; remove unused keys",
                       reader->name, BE_MAX_SPLITS);
    if (!(config->splits = be_arena_alloc_zero(reader->arena, reader->pair_count, sizeof *config->splits)))
        return be_fail_memory(reader->error);
    for (size_t i = 0; i < BE_SPLIT_COUNT; i++) {
        yaml_node_t *node = find_value(reader, be_split_names[i]);
        if (node &&
            !add_split(reader, node, (be_split){.name = be_split_names[i], .is_standard = true}, config))
            return false;
    }
    for (size_t i = reader->pair_count; i-- > 0;) {
        yaml_node_t *key = get_node(reader, reader->pairs[i].key),
                    *value = get_node(reader, reader->pairs[i].value);
        be_split split = {};
        config->has_validation_key |= be_is_requested_split(get_scalar_text(key), NULL);
        if (is_custom_split(reader, key, value) &&
            !(copy_text(reader, key, &split.name) && add_split(reader, value, split, config)))
            return false;
    }
    return true;
}

static bool is_list_of(const yaml_node_t *node, size_t count) {
    return node->type == YAML_SEQUENCE_NODE && count_items(node) == count;
}

static bool read_sigmas(config_reader *reader, be_yolo_config *config) {
    yaml_node_t *node = find_value(reader, "kpt_oks_sigmas");
    if (!node)
        return true;
    const size_t count = config->skeleton.keypoint_count;
    double *sigmas = be_arena_alloc(reader->arena, count, sizeof *sigmas);
    if (!sigmas)
        return be_fail_memory(reader->error);
    bool is_valid = is_list_of(node, count);
    for (size_t i = 0; is_valid && i < count; i++) {
        const char *text = get_scalar_text(get_item(reader, node, i));
        is_valid = be_parse_double(text, strlen(text), &sigmas[i]);
    }
    config->skeleton.sigmas = is_valid ? sigmas : NULL;
    config->has_invalid_sigmas = !is_valid;
    return true;
}

static bool read_flip_indices(config_reader *reader, be_yolo_config *config) {
    yaml_node_t *node = find_value(reader, "flip_idx");
    if (!node)
        return true;
    const size_t count = config->skeleton.keypoint_count;
    uint32_t *indices = be_arena_alloc(reader->arena, count, sizeof *indices);
    if (!indices)
        return be_fail_memory(reader->error);
    bool is_valid = is_list_of(node, count);
    for (size_t i = 0; is_valid && i < count; i++) {
        int64_t index = 0;
        is_valid =
            be_parse_integer(get_scalar_text(get_item(reader, node, i)), 0, (int64_t)count - 1, &index);
        indices[i] = (uint32_t)index;
    }
    config->skeleton.mirror_indices = is_valid ? indices : NULL;
    config->has_invalid_flip_indices = !is_valid;
    return true;
}

static bool have_same_items(config_reader *reader, yaml_node_t *list, yaml_node_t *other, size_t count) {
    bool is_same = is_list_of(list, count) && is_list_of(other, count);
    for (size_t i = 0; is_same && i < count; i++)
        is_same = is_short_text(get_item(reader, list, i)) &&
                  strcmp(get_scalar_text(get_item(reader, list, i)),
                         get_scalar_text(get_item(reader, other, i))) == 0;
    return is_same;
}

static bool copy_keypoint_names(config_reader *reader, yaml_node_t *list, size_t count,
                                const char *const **copy) {
    const char **names = be_arena_alloc(reader->arena, count, sizeof *names);
    bool ok = names || be_fail_memory(reader->error);
    for (size_t i = 0; ok && i < count; i++)
        ok = copy_text(reader, get_item(reader, list, i), &names[i]);
    *copy = names;
    return ok;
}

/* Skips a malformed list or class number. */
static bool read_class_keypoints(config_reader *reader, yaml_node_t *node, be_yolo_config *config) {
    const size_t count = config->skeleton.keypoint_count;
    config->class_keypoints =
        be_arena_alloc(reader->arena, count_items(node), sizeof *config->class_keypoints);
    if (!config->class_keypoints)
        return be_fail_memory(reader->error);
    for (size_t i = 0; i < count_items(node); i++) {
        yaml_node_t *list = get_item(reader, node, i);
        int64_t number = (int64_t)i;
        if (!have_same_items(reader, list, list, count) ||
            (node->type == YAML_MAPPING_NODE &&
             !be_parse_integer(get_key(reader, node, i), 0, BE_MAX_CLASSES, &number)))
            continue;
        be_class_keypoints *entry = &config->class_keypoints[config->class_keypoint_count++];
        entry->class_number = (size_t)number;
        if (!copy_keypoint_names(reader, list, count, &entry->names))
            return false;
    }
    return true;
}

/* `kpt_names` is one list, or a list for each class. The dataset's skeleton has names only if the lists
 * agree. */
static bool read_keypoint_names(config_reader *reader, be_yolo_config *config) {
    yaml_node_t *node = find_value(reader, "kpt_names");
    if (!node)
        return true;
    const size_t count = config->skeleton.keypoint_count;
    const bool is_per_class = get_item(reader, node, 0)->type == YAML_SEQUENCE_NODE;
    yaml_node_t *list = is_per_class ? get_item(reader, node, 0) : node;
    for (size_t i = 0; i < (is_per_class ? count_items(node) : 1); i++)
        if (!have_same_items(reader, list, is_per_class ? get_item(reader, node, i) : list, count))
            return !is_per_class || read_class_keypoints(reader, node, config);
    return copy_keypoint_names(reader, list, count, &config->skeleton.names);
}

static bool read_skeleton(config_reader *reader, be_yolo_config *config) {
    yaml_node_t *shape = find_value(reader, "kpt_shape");
    if (!shape)
        return true;
    int64_t keypoint_count, dimension_count;
    if (count_items(shape) != 2 ||
        !be_parse_integer(get_scalar_text(get_item(reader, shape, 0)), 1, BE_MAX_COLUMNS, &keypoint_count) ||
        !be_parse_integer(get_scalar_text(get_item(reader, shape, 1)), 2, 3, &dimension_count))
        return fail_node(reader, shape,
                         "`kpt_shape` must be the number of keypoints, then 2 or 3, as in [17, 3]");
    config->skeleton = (be_skeleton){.keypoint_count = (uint32_t)keypoint_count,
                                     .values_per_keypoint = (uint32_t)dimension_count};
    return keypoint_count > BE_MAX_KEYPOINTS ||
           (read_sigmas(reader, config) && read_flip_indices(reader, config) &&
            read_keypoint_names(reader, config));
}

static bool read_config(config_reader *reader, be_yolo_config *config) {
    yaml_node_t *root = yaml_document_get_root_node(&reader->document);
    if (!root || root->type != YAML_MAPPING_NODE)
        return be_fail(reader->error, "%s: not a data.yaml; it needs keys such as `val` and `names`",
                       reader->name);
    reader->is_merged =
        be_arena_alloc_zero(reader->arena, (size_t)(reader->document.nodes.top - root), sizeof(bool));
    if (!reader->is_merged)
        return be_fail_memory(reader->error);
    if (!add_pairs(reader, root))
        return false;
    const yaml_node_t *path = find_value(reader, "path");
    return (!path || copy_path(reader, path, &config->path)) && read_classes(reader, &config->classes) &&
           read_skeleton(reader, config) && read_splits(reader, config);
}

bool be_read_data_yaml(const be_source *source, be_arena *arena, be_yolo_config *config,
                       boxeval_error *error) {
    *config = (be_yolo_config){};
    if (source->size > BE_MAX_YAML_BYTES)
        return be_fail(error,
                       "%s: over %u MiB, which is the limit for a data.yaml; remove what is not needed",
                       source->name, BE_MAX_YAML_BYTES >> 20);
    config_reader reader = {.name = source->name, .arena = arena, .error = error};
    be_window text = {};
    const bool is_loaded = be_window_load(&text, source, 0, SIZE_MAX, error) &&
                           run_parser(&reader, &text, check_limits) &&
                           run_parser(&reader, &text, load_document);
    be_window_free(&text);
    if (!is_loaded)
        return false;
    const bool ok = read_config(&reader, config);
    free(reader.pairs);
    yaml_document_delete(&reader.document);
    return ok;
}
