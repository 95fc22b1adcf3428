/* A network on a log's features columns, for one setting. */
#ifndef TD_DRIVE_LOG_NETWORK_H
#define TD_DRIVE_LOG_NETWORK_H

#include "drive/kernel.h"
#include "drive/log/fitting.h"
#include "values/net/net.h"

typedef struct td_log_network {
    td_net *net;
    td_net_start start;
    const td_setting *setting;
    double gamma;
    td_output_kernel *update;
    td_parameters parameters;
    size_t dimensions;
    const td_range *ranges; /* [dimensions], which the inputs take to -1 .. 1 */
    double unit;            /* the value of an output of 1, so that the log's units do not matter */
    double step_share;      /* of the step size, which a replay shrinks */
    bool has_diverged;
    td_list inputs;
    double *next_values; /* [actions] */
} td_log_network;

/* After td_survey_log. The shape's last inputs are the actions. */
td_status td_start_log_networks(td_fitting *r, const td_shape *shape, td_error *error);

/* As td_estimate_at, and infinite if the network has diverged. */
double td_log_network_value(td_log_network *network, td_location at);
/* Returns false if the row teaches nothing, as it does not show what followed. */
bool td_learn_row_by_network(td_log_network *network, const td_logged *row, bool coin);

#endif
