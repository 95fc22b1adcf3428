/* Network files; docs/networks.md has the format. */
#ifndef TD_IO_NET_FILE_H
#define TD_IO_NET_FILE_H

#include "values/net/shape.h"

#include <stdio.h>
#include <tdpredict/experiment.h>

/* The network must have these numbers of inputs and outputs. */
td_status td_read_net(td_arena *arena, FILE *file, const char *name, size_t inputs, size_t outputs,
                      td_shape *shape, td_error *error);

/* The same for text that we wrote ourselves, so no line is blamed. A network that cannot be built
 * with these inputs and outputs is TD_USAGE. */
td_status td_read_net_text(td_arena *arena, const char *text, size_t inputs, size_t outputs,
                           td_shape *shape, td_error *error);

/* The text of the usual network: the layers of --hidden in a row, each with a bias. `adam_words`
 * follow "optimizer adam". */
td_status td_describe_layers(td_arena *arena, const td_options *options, bool logistic,
                             const char *adam_words, const char **text, td_error *error);

#endif
