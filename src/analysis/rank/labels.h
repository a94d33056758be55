/* The names of runs. labels.c also defines boxeval_derive_labels. */
#ifndef BE_ANALYSIS_RANK_LABELS_H
#define BE_ANALYSIS_RANK_LABELS_H

/* As strcmp, but ignores case and compares numbers by value: "epoch2" precedes "Epoch10". */
int be_compare_naturally(const char *a, const char *b);

#endif
