#include "action/status.h"

#include "files/attached.h"
#include "files/store.h"

struct amount {
    json_int_t count, octets;
};

static void print_amounts(struct buf *screen, struct amount fetched, struct amount own,
                          uint64_t budget)
{
    buf_printf(screen, "Files    %lld fetched, in ", fetched.count);
    attached_add_size(screen, (uint64_t)fetched.octets);
    buf_add_text(screen, " of ");
    attached_add_size(screen, budget);
    if (own.count) {
        buf_printf(screen, "; %lld of your own, in ", own.count);
        attached_add_size(screen, (uint64_t)own.octets);
    }
    buf_add_char(screen, '\n');
}

void status_add_files(struct status_report *report)
{
    const struct config *config = &report->run->config;
    struct store_list list;
    struct error error;
    struct amount fetched = {0}, own = {0};
    bool listed = store_list(config->state_dir, false, &list, &error);
    for (size_t i = 0; i < list.count; i++) {
        struct amount *amount = list.items[i].part == STORE_OWN ? &own : &fetched;
        amount->count++;
        amount->octets += (json_int_t)list.items[i].blob.size;
    }
    free(list.items);
    if (!listed) {
        status_fail(report, "files", &error);
        return;
    }
    status_set(report, "files",
               json_pack("{sI sI sI sI sI}", "fetched", fetched.count, "octets", fetched.octets,
                         "budget", (json_int_t)config->file_budget, "own", own.count, "own_octets",
                         own.octets));
    if (list.count || config->files)
        print_amounts(&report->screen, fetched, own, config->file_budget);
}
