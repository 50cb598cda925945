/* What the rendering adds to an article.  Newsreaders send it back in follow-ups and edits, so
 * whoever takes a post removes it again.  All of it is ASCII, which survives any reader. */
#ifndef UNSEEN_ARTICLE_MARKS_H
#define UNSEEN_ARTICLE_MARKS_H

/* An author's address is their fingerprint, "@" and this. */
#define MARK_DOMAIN "unseenet.invalid"

/* A subject is MARK_PINNED if it is, the author's subject, and MARK_EDITED if it is.  Where the
 * author gave none, there stands one of the next three and the first words of the text. */
#define MARK_PINNED "[pinned] "
#define MARK_EDITED " [edited]"
#define MARK_CHAT "[chat] "
#define MARK_SHARED "[shared] "
#define MARK_UNTITLED "[no subject] "

/* A manifest's subject, before ": " and any title. */
#define MARK_ABOUT "About this group"

/* A footer is an empty line, the line MARK_FOOTER, and lines that each start with MARK_FOOTER_LINE.
 * So what a user types below one can be told from it. */
#define MARK_FOOTER "-- unseen --"
#define MARK_FOOTER_LINE "|"

/* A post with content warnings has each as "[spoiler] " at the very start of its subject.  Its text
 * comes after lines in the form of a footer, and then this line. */
#define MARK_PAGE_BREAK "\f"

#endif
