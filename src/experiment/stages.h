/* Dynamic programming in stages: sweeps, policy iteration, or working back from a horizon. */
#ifndef TD_EXPERIMENT_STAGES_H
#define TD_EXPERIMENT_STAGES_H

#include "experiment/setup.h"
#include "io/table.h"
#include "report/greedy.h"

typedef struct {
    double number;
    const double *v;
    /* The values after one more step, by which actions are judged: the stage's own, or with a
     * horizon those of the stage before. */
    const double *ahead;
    double *policy; /* NULL if it is greedy for those */
    bool *is_best;  /* optional, beside a policy */
} td_stage;

typedef struct {
    td_arena *arena;
    const td_options *options;
    const td_task *task;
    double *policy;      /* that is evaluated or improved; NULL to take the best at each sweep */
    const bool *within;  /* see model/exact.h */
    const double *exact; /* for a curve */
    td_table *curve;     /* optional: gets a row for each stage */
    bool keeps_all;      /* without --at, keep every stage and not only the last */
    VECTOR(td_stage) kept;
} td_stages;

/* What the options count their stages in, as a heading. */
const char *td_stage_unit(const td_options *options);

/* Fills in `kept`, rising. A horizon's last stage is always among them. */
td_status td_run_stages(td_stages *stages, td_error *error);

td_status td_view_stage(td_arena *arena, const td_task *task, const td_stage *stage, td_view *view,
                        td_error *error);

#endif
