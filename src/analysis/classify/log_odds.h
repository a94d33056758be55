/* Softmax of per-class logits, expressed as log-odds so that large margins do not saturate into ties. */
#ifndef BE_ANALYSIS_CLASSIFY_LOG_ODDS_H
#define BE_ANALYSIS_CLASSIFY_LOG_ODDS_H

#include "formats/classifier/classification_data.h"

/* Replaces each logit with logit - logsumexp(the row's other logits). Requires score_count >= 2. */
void be_convert_to_log_odds(be_classification_data *table);

#endif
