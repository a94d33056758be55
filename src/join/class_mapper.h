/* The state and the steps of be_map_classes. */
#ifndef BE_JOIN_CLASS_MAPPER_H
#define BE_JOIN_CLASS_MAPPER_H

#include "detect/class_mapping.h"
#include "join/class_finder.h"

typedef struct be_class_mapper {
    be_join_context *join;
    be_class_finder finder;
    const char **name_list;                         /* from --names: the list that indices refer to */
    bool reads_ids_as_names, reads_gt_ids_as_names; /* the first is of the predictions */
    be_class_evidence evidence;
} be_class_mapper;

/* class_maps.c */
bool be_parse_class_id(const be_class *category, int64_t *id);
be_class_mapping_kind be_find_class_mapping(const char *name); /* `name` may be NULL */
/* Fills the evidence, except for its maps and pairs. `name_count` is the length of name_list. */
void be_describe_class_ids(be_class_mapper *mapper, size_t name_count);
/* Fills those too, once. */
[[nodiscard]] bool be_gather_class_evidence(be_class_mapper *mapper);
[[nodiscard]] bool be_build_class_map(be_class_mapper *mapper, be_class_mapping_kind kind, be_class_map *map);
/* If `target` is BE_NONE and the ground truth declares no class list, the target is `new_class`. */
void be_set_class_target(const be_class_mapper *mapper, be_class_map *map, size_t predicted, uint32_t target,
                         be_class new_class);

/* integer_names.c */

/* Where one input is a table of integers and the other has those as names, lets them join by name. */
void be_match_integer_names(be_class_mapper *mapper);
/* Undoes that, and rebuilds `names`, if the boxes agree better with a reading as ids. */
[[nodiscard]] bool be_confirm_integer_names(be_class_mapper *mapper, be_class_map *names);
/* Whether a predicted id that the ground truth lacks is one of its names. */
bool be_has_new_id_as_name(const be_class_mapper *mapper, const be_class_map *map);

/* class_file.c */
[[nodiscard]] bool be_read_class_map(be_class_mapper *mapper, const char *path, be_class_map *map);

/* class_errors.c: each returns true if it finds no error, or if lint continues. */
[[nodiscard]] bool be_check_ground_truth_ids(be_class_mapper *mapper);
[[nodiscard]] bool be_check_shard_mappings(be_class_mapper *mapper);
[[nodiscard]] bool be_report_class_mapping(be_class_mapper *mapper, const be_mapping_decision *decision);
[[nodiscard]] bool be_check_mixed_numberings(be_class_mapper *mapper, const be_mapping_decision *decision);
[[nodiscard]] bool be_check_names_against_ids(be_class_mapper *mapper, const be_class_map *names);
[[nodiscard]] bool be_check_new_names(be_class_mapper *mapper, const be_class_map *map);
[[nodiscard]] bool be_check_unknown_classes(be_class_mapper *mapper, const be_class_map *map);

#endif
