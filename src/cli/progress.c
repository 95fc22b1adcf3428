/* What goes on beside a long run: a progress bar, and stopping for a signal or a closed pipe. */
#include "cli/cli.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

static const double QUIET_SECONDS = 1, SECONDS_PER_LOOK = 0.1;

static atomic_int stop_signal;

static struct {
    double began, looked;
    bool wanted, shown;
} bar;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void draw_bar(double done, double seconds) {
    static const char full[BAR_WIDTH + 1] = "==============================";
    bar.shown = true;
    if (!(done > 0))
        fprintf(stderr, "\rworking for %.0f s\033[K", seconds);
    else
        fprintf(stderr, "\r[%-*.*s] %3.0f%%, about %.0f s left\033[K", BAR_WIDTH,
                (int)(done * BAR_WIDTH), full, floor(100 * done), ceil(seconds / done - seconds));
}

static bool keep_going(void *data, double done) {
    const double time = now();
    if (time - bar.looked >= SECONDS_PER_LOOK) {
        bar.looked = time;
        struct pollfd out = {.fd = STDOUT_FILENO};
        if (poll(&out, 1, 0) > 0 && out.revents & (POLLERR | POLLHUP)) stop_signal = SIGPIPE;
        if (bar.wanted && time - bar.began >= QUIET_SECONDS) draw_bar(done, time - bar.began);
    }
    return !stop_signal;
}

/* A second signal kills, unless it follows at once: timeout(1) sends each signal twice. */
static void note_signal(int number) {
    static atomic_long first;
    if (stop_signal && time(NULL) > first + 1) _exit(128 + number);
    if (!stop_signal) first = time(NULL);
    stop_signal = number;
}

void watch_progress(td_options *options) {
    bar.began = bar.looked = now();
    bar.wanted = isatty(STDERR_FILENO) && options->report != TD_REPORT_STEPS &&
                 options->report != TD_REPORT_CHOICES && options->report != TD_REPORT_ROWS;
    options->progress = keep_going;
    /* With a learner to save, a signal asks the run to stop. */
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; options->save && i < COUNT_OF(signals); i++) {
        struct sigaction old;
        if (sigaction(signals[i], NULL, &old) == 0 &&
            (old.sa_handler != SIG_IGN || signals[i] != SIGHUP)) /* nohup ignores SIGHUP */
            sigaction(signals[i],
                      &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

void end_progress(void) {
    if (bar.shown) fputs("\r\033[K", stderr);
    bar.shown = false;
}

int stopping_signal(void) { return stop_signal; }
