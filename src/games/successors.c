#include "games/successors.h"

#include "drive/inputs.h"

static const td_model *model_of(const void *data) { return ((const td_numbered *)data)->model; }
static size_t state_of(const void *place) { return ((const td_place *)place)->state; }
static size_t pair_of(const void *place) { return ((const td_place *)place)->pair; }

static void start(void *data, void *state, td_rng *rng) {
    *(td_place *)state = (td_place){(uint32_t)td_draw_start(model_of(data), rng), TD_NO_PAIR};
}

static void list_successors(void *data, const void *state, td_list *list) {
    const td_model *model = model_of(data);
    for (uint32_t pair = model->first_pair[state_of(state)];
         pair < model->first_pair[state_of(state) + 1]; pair++)
        td_add(list, &(td_place){model->edges[pair].next, pair}, sizeof(td_place));
}

static td_ending arrive(void *data, const void *after, double *reward) {
    const td_edge *edge = &model_of(data)->edges[pair_of(after)];
    *reward = edge->reward;
    return edge->ends ? TD_TERMINATED : TD_RUNNING;
}

static size_t number(void *data, const void *state) { return state_of(state); }

static void encode(void *data, const void *state, td_list *features) {
    td_encode_key(data, 1 + state_of(state), features);
}

static void tally(void *data, const void *last_state, double *statistics) {
    const td_env *env = model_of(data)->env;
    if (env->tally && state_of(last_state) < env->states)
        env->tally(env->data, state_of(last_state), statistics);
}

static void name(void *data, const void *state, char *text) {
    memcpy(text, td_next_state_label(model_of(data)->env, state_of(state)).text, TD_NAME_SIZE);
}

static void name_move(void *data, const void *state, const void *after, char *text) {
    const td_model *model = model_of(data);
    memcpy(text,
           td_action_label(model->env, state_of(state), model->action_of[pair_of(after)]).text,
           TD_NAME_SIZE);
}

const td_world td_successor_world = {.state_size = sizeof(td_place),
                                     .start = start,
                                     .next_states = list_successors,
                                     .arrive = arrive,
                                     .number = number,
                                     .encode = encode,
                                     .tally = tally,
                                     .name = name,
                                     .name_move = name_move};
