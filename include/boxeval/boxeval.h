/* boxeval: object-detection evaluation. This header includes all the others. */
#ifndef BOXEVAL_H
#define BOXEVAL_H

#include <boxeval/classify.h>
#include <boxeval/coco_batch.h>
#include <boxeval/common.h>
#include <boxeval/comparison.h>
#include <boxeval/convert.h>
#include <boxeval/curves.h>
#include <boxeval/data.h>
#include <boxeval/errors.h>
#include <boxeval/evaluation.h>
#include <boxeval/gate.h>
#include <boxeval/goal.h>
#include <boxeval/inputs.h>
#include <boxeval/lint.h>
#include <boxeval/masks.h>
#include <boxeval/options.h>
#include <boxeval/plot_settings.h>
#include <boxeval/ranking.h>
#include <boxeval/shapes.h>
#include <boxeval/table.h>
#include <boxeval/thresholds.h>

#endif
