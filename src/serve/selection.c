#include "serve/selection.h"

#include "serve/arguments.h"

bool selection_parse(struct client *client, struct span argument, bool takes_range,
                     struct query *query, struct msgid *id)
{
    if (arguments_is_message_id(argument)) {
        *id = msgid_of(argument);
        query->ids = (struct msgid_list){id, 1};
        return true;
    }
    query->group = client->group.text;
    query->range = (struct range){client->current, client->current};
    if (argument.data &&
        (!arguments_range(argument, &query->range) || (!takes_range && span_has(argument, '-')))) {
        client_reply(client, "501 that is no %s or Message-ID", takes_range ? "range" : "number");
        return false;
    }
    if (!*client->group.text) {
        client_reply(client, "412 no group is selected");
        return false;
    }
    query->first_only = query->range.from == query->range.to;
    return true;
}

void selection_refuse(struct client *client, struct span argument)
{
    if (!argument.data)
        client_reply(client, "420 there is no current article");
    else if (arguments_is_message_id(argument))
        client_reply(client, "430 no article has that Message-ID");
    else
        client_reply(client, "423 no article has such a number");
}
