/* The objective for choosing the threshold of a detector or a classifier. */
#ifndef BOXEVAL_GOAL_H
#define BOXEVAL_GOAL_H

#include <boxeval/common.h>

/* Each is a string in command-line syntax, or NULL. Set at most one of the first three. */
typedef struct boxeval_goal {
    /* "precision=0.95" or "recall=0.9"; for a detector "fppi=0.1" or "image-fpr=0.02"; for a classifier
     * "fpr=0.02". */
    const char *target;
    const char *cost;       /* the cost of each error, to minimize their sum: "fp=1,fn=20" */
    const char *beta;       /* for the best F-beta: "2" */
    const char *prevalence; /* the fraction of positives in deployment, to project precision to: "0.01" */
    const char *negatives;  /* the number of negatives, for the expected false positives: "10000" */
} boxeval_goal;

#endif
