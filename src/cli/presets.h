/* The figures and exercises that `reproduce` knows. A preset is only data: ordinary commands. */
#ifndef TD_CLI_PRESETS_H
#define TD_CLI_PRESETS_H

typedef struct {
    const char *part; /* starts a new table with this title; otherwise the result joins the last */
    const char *command;    /* split at spaces; its --save or --load file is a scratch file */
    const char *each;       /* runs the command once for each of these words, in place of {} */
    const char *label;      /* tells its series apart; may also hold {} */
    const char *input;      /* its standard input */
    const char *when_drawn; /* more options, where the whole table would be too much for a plot */
    /* Turns the routes of each run of the command into one point of a curve: the share that start
     * with this text, against the word of `each`. */
    const char *share_of, *x_label, *y_label;
} preset_command;

typedef struct {
    const char *name, *title, *source;
    /* Ends with an entry that has no command. Those before the first part only prepare files. */
    const preset_command *commands;
} preset;

/* Ends with an entry that has no name. */
extern const preset PRESETS[];

#endif
