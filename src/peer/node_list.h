/* A list of known nodes (UN-RFC 0010, with the addresses of UN-RFC 0064). */
#ifndef UNSEEN_PEER_NODE_LIST_H
#define UNSEEN_PEER_NODE_LIST_H

#include "crypto/key.h"
#include "nntp/address.h"

#include <jansson.h>

/* Its texts are clean and never NULL.  No two nodes of a list share a name, address or key. */
struct listed_node {
    char *name;
    char *description;
    struct address address; /* never test: */
    bool has_key;
    struct key key;
};

/* A zeroed list is empty. */
struct node_list {
    char *updated; /* free text */
    struct listed_node *nodes;
    size_t count;
};

/* These fill an empty list, and leave it empty when they fail.  Bad entries are passed over, but a
 * list needs one that is good. */
bool node_list_parse(struct node_list *list, struct span text, struct error *error);
bool node_list_from_json(struct node_list *list, const json_t *json, struct error *error);
void node_list_builtin(struct node_list *list);

void node_list_free(struct node_list *list);

/* In the form that it was read from. */
json_t *node_list_to_json(const struct node_list *list);

/* The node at that address, or NULL. */
const struct listed_node *node_list_find(const struct node_list *list,
                                         const struct address *address);

/* False unless "updated" has a date in it, as the project's lists do. */
bool node_list_date(const struct node_list *list, int64_t *date);

#endif
