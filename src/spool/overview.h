/* The articles that newsreaders are shown, by group and number, with the fields of an overview
 * line as their authors wrote them.  Numbers only ever grow. */
#ifndef UNSEEN_SPOOL_OVERVIEW_H
#define UNSEEN_SPOOL_OVERVIEW_H

#include "spool/articles.h"

/* A served line has at most 998 octets (RFC 5322 section 2.1.1), and may gain a dot on its way. */
enum { OVERVIEW_LONGEST_LINE = 997 };

struct overview {
    uint32_t number;
    struct msgid id;
    enum article_kind kind;
    struct key author;
    int64_t date;
    int64_t arrived; /* by our clock */
    bool edited;
    uint32_t body_octets, body_lines;
    struct span from, subject, references, tags;
    struct span excerpt; /* how the body starts, if there is no subject */
    struct span language;
    bool needs_body;     /* it is not shown as it was written, so only its body tells its size */
    struct span outline; /* the article's, if Markdown is the only reason for that; may be empty */

    /* Chat lines that answer nothing and follow each other are a run (UN-RFC 0028), except in a
     * feed.  For each but the first, this is the first one's struct msgid; else it is empty. */
    struct span run;
};

/* What would be stored for an article, but for number, arrived and run.  It points into article. */
struct overview overview_of(const struct article *article);

bool overview_is_markdown(struct span content_type);

/* As much of a text as a row keeps. */
struct span overview_excerpt(struct span text);

/* Visits the group's articles from number `from` upwards, or downwards, until visit returns false.
 * The row's spans last for that call.  visit may use the session. */
typedef bool overview_visitor(void *context, const struct overview *row);
void overview_walk(struct spool *spool, const struct group *group, uint32_t from,
                   overview_visitor *visit, void *context);
void overview_walk_back(struct spool *spool, const struct group *group, uint32_t from,
                        overview_visitor *visit, void *context);

/* The row of that number, which points into record.  False if there is none. */
MUST_CHECK bool overview_find(struct spool *spool, const struct group *group, uint32_t number,
                              struct overview *row, struct buf *record);

/* A row as it is stored, without its number, for a list that keeps a copy.  The unpacked row points
 * into record. */
void overview_pack(struct buf *record, const struct overview *row);
struct overview overview_unpack(struct span record, uint32_t number);

/* Loads a row's article, without which the session fails.  Call articles_release either way. */
bool overview_load(struct spool *spool, const struct overview *row, struct held *held);

/* Fails the session unless a row's article is held, as it must be. */
void overview_require_held(struct spool *spool, const struct overview *row);

/* The lowest number in use, or the next to be given if there is none. */
uint32_t overview_low(struct spool *spool, const struct group *group);

/* Says that the group's newest row, an encrypted one, has turned out to be a chat line that answers
 * nothing.  The first of such a run names itself, since its row does not tell its kind. */
void overview_join_private_run(struct spool *spool, const struct group *group);

/* For spool/articles.c */
void overview_add(struct spool *spool, struct group *group, const struct article *article,
                  int64_t now, uint32_t number);
void overview_remove(struct spool *spool, struct group *group, uint32_t number);

/* For the upgrade: brings needs_body and run of a numbered article up to date. */
void overview_renew(struct spool *spool, const struct held *held);

/* For a new spool.  The first gives the row of history that a stored row stands for, without its
 * sequence number.  The second makes the group account for a number that has been given, and says
 * whether that has its row. */
struct entry overview_decode_entry(struct span key, struct span record);
bool overview_recount(struct spool *spool, struct group *group, uint32_t number);

#endif
