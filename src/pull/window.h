/* How many requests to keep on their way to a peer. */
#ifndef UNSEEN_PULL_WINDOW_H
#define UNSEEN_PULL_WINDOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A Tor round trip takes a second, in which a fast circuit carries some hundreds of articles. */
enum { WINDOW_MOST = 1024 };

/* Times are in milliseconds. */
struct window {
    size_t size;
    size_t usual_octets;
    int64_t round_trip;
    bool shared; /* with other peers, which could fetch what this one is slow about */

    /* The most of each, in the present run of late answers */
    size_t late_ahead;
    int64_t late_took;
};

struct window window_make(int64_t round_trip, bool shared);

/* A long listing shows how fast the link is, so that even the first requests can fill it. */
void window_note_listing(struct window *window, uint64_t ids, int64_t took);

/* The size, or less if the articles are large, to bound memory. */
size_t window_size(const struct window *window);

/* How long a request to a peer like this one may take before it counts as late. */
int64_t window_patience(const struct window *window);

/* Learns from an answer that took so long, and had this many requests ahead of it. */
void window_note_answer(struct window *window, int64_t took, size_t ahead);
void window_note_octets(struct window *window, size_t octets);

#endif
