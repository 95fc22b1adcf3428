#include "experiment/network.h"

#include "experiment/settings.h"
#include "io/net_file.h"
#include "io/records.h"
#include "methods/setting.h"

td_status td_check_layer_options(const td_options *o, td_error *error) {
    REFUSE_IF((o->activation || o->optimizer) && !o->hidden.count,
              "--activation and --optimizer go with --hidden; a network file or a saved learner "
              "has its own");
    return TD_OK;
}

td_status td_check_net_setting(const td_setting *s, td_error *error) {
    REFUSE_IF(!td_method_of(s)->on_networks,
              "a network cannot learn by %s; use td or sarsa, and for Monte Carlo --lambda 1 "
              "--update episode",
              td_method_of(s)->name);
    REFUSE_IF(
        s->trace != TD_ACCUMULATING || s->alpha.averages || s->update >= TD_BATCH,
        "a network takes accumulating traces, a number for alpha, and online or episode updates");
    return TD_OK;
}

static td_status read_asked_net(td_arena *arena, const td_options *o, td_net_ends ends,
                                td_shape *shape, td_error *error) {
    REFUSE_IF(o->net && o->hidden.count, "--net and --hidden both describe the network; use one");
    if (o->net) {
        FILE *file = NULL;
        TRY(td_open_file(arena, o->net, &file, error));
        return td_read_net(arena, file, o->net, ends.inputs, ends.outputs, shape, error);
    }
    const char *text = NULL;
    REFUSE_IF(o->hidden.count > TD_MAX_POOLS - 3, "--hidden has more than %d layers; use fewer",
              TD_MAX_POOLS - 3);
    /* A mean square that forgot the rare, large errors at the ends of long episodes would shrink
     * just those, and the values would drift. */
    TRY(td_describe_layers(arena, o, ends.logistic, ends.settles ? " beta2 0.99999" : "", &text,
                           error));
    return td_in_context(td_read_net_text(arena, text, ends.inputs, ends.outputs, shape, error),
                         "--hidden", error);
}

td_status td_shape_net(td_arena *arena, const td_options *o, const td_saved *saved,
                       td_net_ends ends, td_shape *shape, bool *is_misfit, td_error *error) {
    *is_misfit = false;
    if (o->net || o->hidden.count) {
        TRY(read_asked_net(arena, o, ends, shape, error));
        REFUSE_IF(saved && strcmp(shape->text, saved->net) != 0,
                  "%s holds another kind of learner; leave out --hidden and --net, as it has its "
                  "own layers and optimizer",
                  o->load);
        return TD_OK;
    }
    const td_status status =
        td_read_net_text(arena, saved->net, ends.inputs, ends.outputs, shape, error);
    *is_misfit = status == TD_USAGE;
    return *is_misfit ? TD_OK : status;
}

td_net_step td_default_net_step(const td_shape *shape) {
    const double adam_alpha = 0.001; /* Kingma and Ba, 2015 */
    return shape->optimizer == TD_ADAM ? (td_net_step){adam_alpha, false}
                                       : (td_net_step){TD_DEFAULT_ALPHA, true};
}
