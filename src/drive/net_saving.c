#include "drive/net_saving.h"

td_status td_save_net(td_arena *arena, td_net *net, td_saved *saved, td_error *error) {
    static const char *const names[] = {[TD_NET_MEANS] = "adam-mean", "adam-square"};
    const size_t count = td_net_weight_count(net->shape);
    const bool has_moments = net->shape->optimizer == TD_ADAM;
    for (td_net_vector i = has_moments ? 0 : TD_NET_WEIGHTS; i <= TD_NET_WEIGHTS; i++) {
        td_doubles *numbers = i == TD_NET_WEIGHTS ? &saved->weights : &saved->vectors[i].numbers;
        if (i != TD_NET_WEIGHTS) saved->vectors[saved->vector_count++].name = names[i];
        RESERVE(arena, *numbers, count);
        numbers->count = count;
        td_net_get(net, i, numbers->items);
    }
    saved->updates = (td_doubles){&net->updates, .count = has_moments};
    return TD_OK;
}

static void restore_moments(td_net *net, const td_saved *saved) {
    if (!saved->updates.count || net->shape->optimizer != TD_ADAM) return;
    net->updates = *saved->updates.items;
    for (td_net_vector i = 0; i < saved->vector_count; i++)
        td_net_set(net, i, saved->vectors[i].numbers.items);
}

td_status td_start_net(td_net *net, const td_saved *saved, td_net_start start, td_rng rng,
                       td_error *error) {
    if (saved) {
        td_net_reset(net, saved->weights.items);
        restore_moments(net, saved);
        return TD_OK;
    }
    SCOPED_ARENA(scratch);
    double *weights = NULL;
    ALLOCATE(&scratch, weights, td_net_weight_count(net->shape));
    td_net_draw_weights(net->shape, start, &rng, weights);
    td_net_reset(net, weights);
    return TD_OK;
}
