/* The commands of RFC 3977, RFC 2980 and RFC 4643.  The table in dispatch.c names these handlers,
 * and has checked the number of arguments.  Each adds exactly one reply. */
#ifndef UNSEEN_SERVE_COMMANDS_H
#define UNSEEN_SERVE_COMMANDS_H

#include "serve/client.h"

enum { REQUEST_MAX_ARGS = 4 };

/* The spans are UTF-8 without controls, and last until the client is read from. */
struct request {
    size_t count;
    struct span args[REQUEST_MAX_ARGS]; /* absent from count on */
};

typedef void command_handler(struct client *client, const struct request *request);

/* articles.c */
command_handler command_article, command_head, command_body, command_stat, command_next,
    command_last;

/* groups.c */
command_handler command_group, command_listgroup, command_list_active, command_list_times,
    command_list_newsgroups, command_list_subscriptions, command_newgroups, command_newnews;

/* headers.c */
command_handler command_over, command_xover, command_hdr, command_xhdr, command_list_format,
    command_list_headers;

/* login.c */
command_handler command_user, command_pass, command_sasl;

/* post.c */
command_handler command_post;

#endif
