/* The projected Bellman error, as a gauge. Section 11.4. */
#ifndef TD_DRIVE_PROJECTION_H
#define TD_DRIVE_PROJECTION_H

#include "drive/plan.h"

/* The setup needs its moves and time shares. With no `features`, the values are a table. */
td_status td_gauge_bellman_error(td_arena *arena, const td_setup *setup,
                                 const td_features *features, td_gauge *gauge, td_error *error);

#endif
