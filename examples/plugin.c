/* A template for a plug-in: a corridor whose right end pays 1.
 *
 *     cc -shared -fPIC $(pkg-config --cflags tdpredict) plugin.c -o corridor.so
 *     tdpredict control ./corridor.so --set length=8
 */
#include <stdio.h>
#include <stdlib.h>
#include <tdpredict/env.h>

typedef struct {
    size_t length;
    double slip;
} corridor;

/* List all that can follow an action. Listing nothing makes a state terminal.
 *
 * If you can only simulate, fill in `step` (and `reset`) in place of this, and draw with
 * td_random_unit(rng). You then get values, but no exact ones and no RMS error. */
static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    const corridor *c = data;
    if (state == c->length) return;
    const size_t next = action ? state + 1 : state - (state > 0);
    td_add_outcome(
        list, (td_outcome){.next = next, .reward = next == c->length, .probability = 1 - c->slip});
    td_add_outcome(list, (td_outcome){.next = state, .probability = c->slip});
}

/* Optional: names in place of numbers. */
static void action_name(void *data, size_t state, size_t action, char *text) {
    snprintf(text, TD_NAME_SIZE, "%s", action ? "right" : "left");
}

/* Optional: features, for --features and as a network's inputs. */
static void features(void *data, size_t state, td_list *list) {
    td_add_feature(list, 0, 1);
    td_add_feature(list, 1, (double)state / (double)((const corridor *)data)->length);
}

/* These appear in `tdpredict list ./corridor.so`, and are checked before `open` sees them. */
enum { LENGTH, SLIP };
static const td_parameter parameters[] = {
    [LENGTH] = {"length", TD_WHOLE, "5", "cells before the end", 1, 1000},
    [SLIP] = {"slip", TD_REAL, "0.1", "the chance of not moving", 0, 0.99},
    {0},
};

static td_status open_corridor(const td_argument *arguments, td_env *env, td_error *error) {
    corridor *c = malloc(sizeof *c);
    if (!c) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return TD_FAILED;
    }
    *c = (corridor){(size_t)arguments[LENGTH].number, arguments[SLIP].number};
    *env = (td_env){.data = c,
                    .states = c->length + 1,
                    .actions = 2,
                    .gamma = 0.9,
                    .outcomes = outcomes,
                    .action_name = action_name,
                    .feature_count = 2,
                    .features = features,
                    .thread_safe = true, /* no callback changes `data` */
                    .close = free};
    return TD_OK;
}

const td_env_type tdpredict_plugin = {TD_INTERFACE, "corridor", "walk right to be paid", parameters,
                                      open_corridor};
