# Bash completion for tdpredict. The words come from the program's own --help and list.
_tdpredict() {
    local program=$1 word=$2 previous=$3 command=predict words
    local commands='predict solve fit control play reproduce list'
    [[ " $commands " == *" ${COMP_WORDS[1]} "* ]] && ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
    if [[ $word == -* ]]; then
        words=$("$program" "$command" --help | grep -o '^  --[a-z-]*')
    elif [[ $previous == --* ]]; then
        words=$("$program" "$command" --help | sed -z 's/,\n */, /g' |
            sed -n "s/^  $previous [A-Z]*  *\([a-z0-9-]*\(, [a-z0-9-]*\)\+\)$/\1/p" | tr -d ,)
    elif [[ $command == reproduce ]]; then
        words=$("$program" list presets | awk '{print $1}')
    elif [[ $command != fit ]]; then
        words=$("$program" list problems | awk '$1 != "--set" {print $1}')
        ((COMP_CWORD == 1)) && words+=" $commands"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _tdpredict tdpredict
