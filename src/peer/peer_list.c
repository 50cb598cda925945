#include "peer/peer_list.h"

void peer_list_add(struct peer_list *list, const struct config_peer *peer)
{
    struct config_peer copy = *peer;
    copy.name = span_dup(span_of(peer->name));
    copy.groups = span_dup(span_of(peer->groups));
    list->items = mem_grow(list->items, list->count, sizeof copy);
    list->items[list->count++] = copy;
}

void peer_list_free(struct peer_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free((char *)list->items[i].name);
        free((char *)list->items[i].groups);
    }
    free(list->items);
    *list = (struct peer_list){0};
}
