/* The fields of a manifest that advise readers and bind nobody: its tags and languages (UN-RFC
 * 0052), and whose reports and labels to follow (0045, 0053).  Nodes check only their form. */
#ifndef UNSEEN_ARTICLE_ADVICE_H
#define UNSEEN_ARTICLE_ADVICE_H

#include "article/manifest.h"

MUST_CHECK struct verdict advice_check(const struct manifest *manifest);

#endif
