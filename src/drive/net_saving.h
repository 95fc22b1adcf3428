/* A network's part of a saved learner: its weights, and Adam's moments. */
#ifndef TD_DRIVE_NET_SAVING_H
#define TD_DRIVE_NET_SAVING_H

#include "io/saved.h"
#include "values/net/net.h"

td_status td_save_net(td_arena *arena, td_net *net, td_saved *saved, td_error *error);
/* Begins a run from the saved network, or with none from weights that `rng` draws. */
td_status td_start_net(td_net *net, const td_saved *saved, td_net_start start, td_rng rng,
                       td_error *error);

#endif
