/* Environments whose states are structs: games, and tasks for networks.
 *
 * One step has two halves, and either may be missing:
 *
 *     state --the agent picks one of next_states--> after-state --move--> next state
 */
#ifndef TDPREDICT_WORLD_H
#define TDPREDICT_WORLD_H

#include <stdbool.h>
#include <string.h>
#include <tdpredict/random.h>
#include <tdpredict/status.h>

TD_BEGIN_PUBLIC

enum {
    TD_MAX_REWARDS = 16, /* length of a reward vector */
    TD_NAME_SIZE = 256,  /* bytes that a naming callback may write */
    TD_DRAWING_SIZE = 4096,
};

typedef enum {
    TD_RUNNING,
    TD_TERMINATED, /* nothing follows: the next state is worth 0 */
    TD_CUT,        /* the episode stops, but the next state's value still counts */
} td_ending;

/* What is given a value. */
typedef enum {
    TD_DEFAULT_VALUES,
    TD_STATE_VALUES, /* also called before-states */
    TD_ACTION_VALUES,
    TD_AFTERSTATE_VALUES,
} td_values;

/* A callback appends to a list through the td_add functions. If it outgrows the room, the library
 * makes more and calls it again. */
typedef struct {
    void *items;
    size_t count, room;
} td_list;

static inline void td_add(td_list *list, const void *item, size_t size) {
    if (list->count < list->room) memcpy((char *)list->items + list->count * size, item, size);
    list->count++;
}

typedef struct {
    size_t index;
    double value;
} td_feature;

/* Features that are not listed are 0. */
static inline void td_add_feature(td_list *list, size_t index, double value) {
    const td_feature feature = {index, value};
    if (list->count < list->room) ((td_feature *)list->items)[list->count] = feature;
    list->count++;
}

/* A choice to be made. */
typedef struct {
    const void *state;
    const void *next_states; /* [count] */
    size_t count;
    const double *values;  /* [count], higher is better for the chooser; NULL with no learner */
    const double *outputs; /* [count][rewards], the estimates behind `values` */
    td_rng *rng;
} td_choice;

/* Something that makes choices: a policy of your own, or an opponent. */
typedef struct {
    void *data;
    td_status (*choose)(void *data, const td_choice *choice, size_t *chosen, td_error *error);
    void (*close)(void *data);                  /* optional */
    void (*hear)(void *data, const char *news); /* optional: the other side's moves, and results */
} td_player;

/* Every callback gets the environment's `data` first. Reward vectors arrive zeroed. */
typedef struct {
    size_t state_size;
    void (*start)(void *data, void *state, td_rng *rng);

    /* The agent's half: td_add each after-state. With none, the environment moves itself. */
    void (*next_states)(void *data, const void *state, td_list *list);
    /* Optional: what picking this after-state pays at once, and whether that ends the episode. */
    td_ending (*arrive)(void *data, const void *after, double *reward);
    /* The environment's half, in place. */
    td_ending (*move)(void *data, void *state, td_rng *rng, double *reward);

    /* For tables: a number below td_env.states. */
    size_t (*number)(void *data, const void *state);
    /* For networks: td_env.feature_count inputs. */
    void (*encode)(void *data, const void *state, td_list *features);
    /* Optional and faster: encode(to) minus encode(from), for two after-states of one choice. */
    void (*encode_change)(void *data, const void *from, const void *to, td_list *features);

    /* The rest is optional. */
    td_values values;      /* the default: state values */
    size_t rewards;        /* length of the reward vector, and of a network's output; default 1 */
    const double *utility; /* [rewards], the worth of each to the agent; default: the first alone */
    bool logistic;         /* --hidden makes logistic outputs, not linear ones */
    bool greedy;           /* chance explores enough, so the default policy is greedy */
    bool moves_unseen; /* `move` changes no input, as with dice; this saves a network some work */
    bool (*learns)(void *data, const void *state); /* false: no update for the step from here */
    /* The environment's own choice rule, used unless a policy is asked for. */
    td_status (*choose)(void *data, const td_choice *choice, size_t *chosen, td_error *error);
    void (*tally)(void *data, const void *last_state, double *statistics);
    void (*name)(void *data, const void *state, char *text);
    void (*name_move)(void *data, const void *state, const void *after, char *text);

    /* Two-player games. Rewards are player 0's, and player 1 wants the opposite. The first half of
     * the statistics are player 0's, and the second half the same for player 1. */
    int (*player)(void *data, const void *state); /* whose turn it is, 0 or 1 */
    /* Turns alternate, and the inputs are the mover's view. So for player 1 the two halves of the
     * outputs are swapped. */
    bool mirrored;
    /* Player 0's result in a match. The default is the worth of the rewards. */
    double (*score)(void *data, const void *last_state);
    void (*draw)(void *data, const void *state, char *text); /* TD_DRAWING_SIZE bytes */
    /* Whether a person's text means this move. The default compares it with name_move. */
    bool (*means)(void *data, const void *state, const void *after, const char *text);
    const char *const *opponents; /* NULL-ended; the first is the yardstick for training curves */
    /* Called once for each thread. `argument` is what follows the colon in NAME:ARGUMENT. */
    td_status (*open_opponent)(void *data, size_t which, const char *argument, td_player *player,
                               td_error *error);
} td_world;

TD_END_PUBLIC

#endif
