/* A manifest as the article "About this group". */
#ifndef UNSEEN_RENDER_ABOUT_H
#define UNSEEN_RENDER_ABOUT_H

#include "spool/groups.h"

/* Adds one clean line: the title, or the start of the description. */
void about_add_title(struct buf *out, const struct manifest *manifest);

/* Adds clean lines with CRLF: title, description, charter and rules.  root_list_group is the
 * setting. */
void about_add_text(struct buf *out, struct spool *spool, const char *root_list_group,
                    struct span group, const struct manifest *manifest);

#endif
