/* A spatial index of the poses of one image's objects. OKS needs no intersection, so each is indexed by the
 * region outside of which no point reaches a given similarity. */
#ifndef BE_GEOMETRY_POSE_INDEX_H
#define BE_GEOMETRY_POSE_INDEX_H

#include "geometry/oks.h"

/* Initialize with {}. Reusable across images. Objects are indexed from 0, also in the results of a search. */
typedef struct be_pose_index {
    be_spatial_index spatial_index;
    be_box *regions;
    be_pose *poses;
    size_t region_capacity, pose_capacity;
} be_pose_index;

/* A search then finds every object of `rows` with which a point in the searched box has `min_similarity`.
 * False if memory runs out. */
[[nodiscard]] bool be_pose_index_fill(be_pose_index *pose_index, const be_eval_set *eval_set, be_span rows,
                                      double min_similarity);
void be_pose_index_free(be_pose_index *pose_index);

#endif
