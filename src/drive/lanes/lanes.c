#include "drive/lanes/lanes.h"

td_status td_open_lanes(td_arena *arena, const td_job *job, td_rounds_kernel *const *kernels,
                        td_lanes *all, td_error *error) {
    const td_setting *setting = td_setting_of(job);
    const td_learning learning = td_learning_of(job);
    *all = (td_lanes){.job = job,
                      .plan = job->plan,
                      .setting = setting,
                      .method = td_method_of(setting),
                      .kernel = kernels[td_method_of(setting)->number],
                      .parameters = td_parameters_of(setting, learning.gamma, learning.xi),
                      .start = td_start_of(job)};
    TRY(td_create_weights(arena, td_shape_for(setting, &learning, TD_RUNS_IN_LANES, TD_RUN_LANES),
                          &all->weights, error));
    for (size_t lane = 0; lane < TD_RUN_LANES; lane++) {
        TD_IN_LANE(all->offsets, lane) = lane * all->weights->lane_stride;
        all->weights->fade[lane] = all->weights->unfade[lane] = 1;
    }
    return TD_OK;
}

void td_start_lane(td_lanes *all, size_t lane, size_t run) {
    const td_plan *plan = all->plan;
    all->lanes[lane] = (td_lane){.run = run,
                                 .next_mark = td_mark(plan, 0),
                                 .record = all->job->records + run * plan->record_length};
    all->busy |= 1U << lane;
    TD_IN_LANE(all->rewards, lane) = 0;
    td_reset_run(all->weights, lane, &all->start);
    all->weights->alpha[lane] = td_alpha_at(plan, all->setting, 0);
    if (!td_mark(plan, 0)) td_record_mark(all, lane, 0);
}

void td_record_values(td_lanes *all, size_t lane) {
    const td_lane *l = &all->lanes[lane];
    const size_t keys = all->job->setup->keys;
    if (all->plan->measure) td_measure_error(all->weights, lane, 1, l->record + l->mark, 1);
    for (size_t key = 0; !all->plan->measure && key < keys; key++)
        l->record[l->mark * keys + key] = td_value(all->weights, lane, key);
}
