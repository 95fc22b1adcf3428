# Bash completion for tdpredict. The words come from the program's own help and messages.
_tdpredict() {
    local program=$1 word=$2 previous=$3 command=predict words
    local commands='predict solve fit control play reproduce list'
    [[ " $commands " == *" ${COMP_WORDS[1]} "* ]] && ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
    if [[ $word == -* ]]; then
        words=$("$program" "$command" --help | grep -o '^  --[a-z-]*')
    elif [[ $previous == --* ]]; then
        words=$("$program" "$command" "$previous" '?' 2>&1 || true) # a refusal lists the choices
        words=$(sed -n 's/.*one of: \([^;]*\).*/\1/p' <<<"$words" | sed 's/, or .*//' | tr -d ,)
    elif [[ $command == reproduce ]]; then
        words=$("$program" list presets | awk '{print $1}')
    elif [[ $command != fit ]]; then
        words=$("$program" list problems | awk '$1 != "--set" {print $1}')
        ((COMP_CWORD == 1)) && words+=" $commands"
    fi
    # shellcheck disable=SC2207 # the bash of macOS has no mapfile
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _tdpredict tdpredict
