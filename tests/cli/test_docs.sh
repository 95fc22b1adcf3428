# Runs what the docs and --help show. A ```sh block must succeed. In a ```console block, each
# "$ command" must print the lines below it, where "..." stands for the rest.
. "$(dirname "$0")/lib.sh"
ln -s "$ROOT/examples" .
mkdir docs pc
ln -s "$BUILD" build
printf 'Name: t\nDescription: t\nVersion: 1\nCflags: -I%s\n' "$ROOT/include" >pc/tdpredict.pc
export PKG_CONFIG_PATH=$PWD/pc

check() {
    local output
    output=$(bash -o pipefail -c "$1" 2>errors </dev/null) || [[ $? == 141 ]] || { fail "$1: $(cat errors)" && return; }
    if [[ $2 == *...$'\n' && $output == "${2%...$'\n'}"* || -z $2 || $output$'\n' == "$2" ]]; then pass; else fail "$1 printed: $output"; fi
}

# Commands shown indented take long or need a person, so they are run short, with no one there.
check_shortened() {
    case $1 in
    *human*) holds grep -q 'Your move' <(eval "$1" 2>&1 </dev/null) ;;
    *gnubg*) holds grep -q 'win_rate\|apt install gnubg' <(eval "$1 --episodes 2" 2>&1) ;;
    *figure-5.4*) check "$1 --at 1,10" '' ;;
    *'reproduce collision'*) check "$1 --steps 20 --runs 2" '' ;;
    *figure-5.2*) check "$1 --episodes 1000" '' ;;
    *figure-10.5*) check "$1 --steps 1000" '' ;;
    *figure-10.* | *figure-12.1?\ *) check "$1 --episodes 5 --runs 2" '' ;;
    *gammon* | *figure-9.*) check "$1 --episodes 20" '' ;;
    *figure-6.3* | *pdp* | *alberta*) check "$1 --episodes 20 --runs 2" '' ;;
    *) check "$1" '' ;;
    esac
}

for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
    block='' command='' shown=''
    while IFS= read -r line; do
        if [[ $line == '```'* || ($block == console && $line == '$ '*) ]] && [[ -n $command ]]; then
            check "$command" "$shown"
            command='' shown=''
        fi
        case $block:$line in
        :'```'*) block=${line#'```'} block=${block:-text} ;;
        *:'```') block='' ;;
        :'    tdpredict '[a-z]*) check_shortened "$line" ;;
        sh:*) command+="set -e; $line"$'\n' ;;
        console:'$ '*) command=${line#'$ '} ;;
        console:*) shown+=$line$'\n' ;;
        esac
    done <"$page"
done

for command in predict solve fit control play reproduce list; do
    while read -r example; do check "$example" ''; done < <(tdpredict $command --help | sed '1,/^Examples:/d')
done
for option in $(for command in predict solve fit control play reproduce; do tdpredict $command --help; done | grep -o '^  --[a-z-]*' | sort -u); do
    holds grep -q -- "\`${option}[\` []" "$ROOT"/docs/*.md
done
near "$("$BUILD/feed")" '6.25 7.5'
equal "$("$BUILD/own_env" | wc -l)" 6
