/* The setting on_news. */
#ifndef UNSEEN_PULL_ON_NEWS_H
#define UNSEEN_PULL_ON_NEWS_H

#include "base/error.h"
#include "base/span.h"

/* Runs a shell command with summary as its standard input, and waits for it.  What it prints goes
 * to standard error, since standard output may be a script's JSON. */
MUST_CHECK bool on_news_run(const char *command, struct span summary, struct error *error);

#endif
