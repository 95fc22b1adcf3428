/* A plug-in whose states are structs, and a task that needs a context pool: a cue is shown and then
 * hidden, and the reward at the end is 1 only after the first of the two cues.
 *
 *     cc -shared -fPIC $(pkg-config --cflags tdpredict) memory.c -o memory.so
 *     tdpredict ./memory.so --net memory.net --episodes 3000 --every 500 --runs 10
 */
#include <stdio.h>
#include <tdpredict/env.h>

typedef struct {
    size_t cue, time;
} moment;

static void start(void *data, void *state, td_rng *rng) {
    *(moment *)state = (moment){td_random_below(rng, 2), 0};
}

/* There are no next_states, so the environment moves itself. */
static td_ending move(void *data, void *state, td_rng *rng, double *reward) {
    moment *now = state;
    if (++now->time < 2) return TD_RUNNING;
    *reward = now->cue == 0;
    return TD_TERMINATED;
}

static void encode(void *data, const void *state, td_list *features) {
    const moment *now = state;
    td_add_feature(features, now->time == 0 ? now->cue : 2, 1);
}

static void name(void *data, const void *state, char *text) {
    const moment *now = state;
    snprintf(text, TD_NAME_SIZE, "%s%c", now->time ? "after " : "", "AB"[now->cue]);
}

static td_status open_memory(const td_argument *arguments, td_env *env, td_error *error) {
    *env = (td_env){.feature_count = 3,
                    .thread_safe = true,
                    .world = {.state_size = sizeof(moment),
                              .start = start,
                              .move = move,
                              .encode = encode,
                              .name = name}};
    return TD_OK;
}

const td_env_type tdpredict_plugin = {TD_INTERFACE, "memory", "recall a cue", NULL, open_memory};
