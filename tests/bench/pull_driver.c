/* pull_driver verify OCTETS   prints how many signatures libsodium checks a second, on all cores
 * pull_driver run PROGRAM...  runs it, then prints its wall and CPU seconds and its peak KiB.  From
 *                             Python, a child would inherit the parent's peak. */
#include "base/mem.h"
#include "base/parallel.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SIGNATURES = 20000, SAMPLES = 1024 };

struct sample {
    unsigned char key[crypto_sign_PUBLICKEYBYTES], signature[crypto_sign_BYTES], *message;
    size_t len;
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void verify_one(void *context, size_t index)
{
    const struct sample *sample = (const struct sample *)context + index % SAMPLES;
    if (crypto_sign_verify_detached(sample->signature, sample->message, sample->len, sample->key))
        abort();
}

static int verify(size_t len)
{
    /* Many, since the branch predictor would learn one signature by heart. */
    struct sample *samples = mem_alloc(SAMPLES, sizeof *samples);
    unsigned char *message = mem_alloc(len, 1), secret[crypto_sign_SECRETKEYBYTES];
    for (struct sample *sample = samples; sample != samples + SAMPLES; sample++) {
        *sample = (struct sample){.message = message, .len = len};
        crypto_sign_keypair(sample->key, secret);
        crypto_sign_detached(sample->signature, NULL, message, len, secret);
    }
    double start = seconds_now();
    parallel_for(SIGNATURES, verify_one, samples);
    printf("%f\n", SIGNATURES / (seconds_now() - start));
    free(message);
    free(samples);
    return EXIT_SUCCESS;
}

static int run(char **command)
{
    double start = seconds_now();
    pid_t child = fork();
    if (child == 0) {
        execv(command[0], command);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        return EXIT_FAILURE;
    printf("%f %f %ld\n", seconds_now() - start,
           seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc < 3 || sodium_init() < 0)
        return EXIT_FAILURE;
    return strcmp(argv[1], "verify") == 0 ? verify(strtoul(argv[2], NULL, 10)) : run(argv + 2);
}
