# Maps as people type, print and save them: every row is read, or its line is refused.
. "$(dirname "$0")/lib.sh"

start_value() { tdpredict solve map.txt --optimal --report summary "$@" | column 1; }
# lake TEXT: it is Gymnasium's 4x4 lake, whose start is worth 0.542026 at gamma 0.99.
lake() {
    printf '%b\n' "$1" >map.txt
    near "$(start_value --gamma 0.99)" 0.542026
}
# bad WORDS TEXT
bad() {
    printf '%b\n' "$2" >map.txt
    refused 1 "$1" solve map.txt --optimal --gamma 0.9
}

lake 'sfff\nfhfh\nfffh\nhffg'
lake '["SFFF", "FHFH", "FFFH", "HFFG"]'
lake "('SFFF', 'FHFH', 'FFFH', 'HFFG')"
lake "['SFFF' 'FHFH'\n 'FFFH' 'HFFG']"
lake 'desc = ["SFFF", "FHFH",\n        "FFFH", "HFFG"]'
lake 'MAP = [\n  "SFFF",\n  "FHFH",\n  "FFFH",\n  "HFFG",\n]'
lake "[['S', 'F', 'F', 'F'], ['F', 'H', 'F', 'H'], ['F', 'F', 'F', 'H'], ['H', 'F', 'F', 'G']]"
lake '[[S,F,F,F],[F,H,F,H],[F,F,F,H],[H,F,F,G]]'
lake '[S F F F; F H F H; F F F H; H F F G]'
lake "[[b'S' b'F' b'F' b'F']\n [b'F' b'H' b'F' b'H']\n [b'F' b'F' b'F' b'H']\n [b'H' b'F' b'F' b'G']]"
lake "array([[b'S', b'F', b'F', b'F'],\n [b'F', b'H', b'F', b'H'],\n [b'F', b'F', b'F', b'H'],\n [b'H', b'F', b'F', b'G']], dtype='|S1')"
lake "[['S' 'F'\n  'F' 'F']\n ['F' 'H'\n  'F' 'H']\n ['F' 'F'\n  'F' 'H']\n ['H' 'F'\n  'F' 'G']]"
lake '"S","F","F","F"\r\n"F","H","F","H"\r\n"F","F","F","H"\r\n"H","F","F","G"\r\n,,,'
lake '[S] F F F\nF H F H\nF F F H\nH F F G'
bad 'line 1: this could be one row or several' 'SFFF FHFH FFFH HFFG'
bad 'line 1: the row has 3 cells' '["SFFF", "FHG"]'
bad "line 1: '... " "[['S' 'F' ... 'F' 'G']]"
bad 'never closed' "[['S' 'G'], ['F'"

# Titles, some with as many letters or words as the map has columns.
for title in 'My maze' '# a maze' 'Test' '# the test' '# Goal: G' 'Maze 2\n=======' 'Small maze,,,,,' '# S is where one starts' 'Лабиринт'; do
    printf '%b\nS.....\n# the lower row\n.....G\n' "$title" >map.txt
    near "$(start_value)" -6
done
printf '# a maze\nS . .\n. . G\n' >map.txt
near "$(start_value)" -3

for row in '# . . X' '. . . +1' '*G**' '*G**.' 'xxxx' 'oxoo' '1 0 0 1' '0000' '"x","x",".","G"' '████' \
    '. . . goal' '# . . goal' 'wall,wall,wall,wall' '...G  # the top' '["..XG",' '----'; do
    bad 'line 1: ' "$row\nS . . .\n. . . G"
    bad 'line 2: ' "My maze\n$row\nS . . .\n. . . G"
    bad 'line 3: ' "S . . .\n. . . G\n$row"
done
bad "line 1: '*' is not a map letter" '*G**.\n.S...\n....G'
bad "line 1: '+' is not a map letter" '. . . +1\n. # . -1\nS . . .'
bad "line 1: '*' is not a map letter" 'S.*G'

# What is plainly no map is not blamed for its letters.
for text in '[""]' 'city,grade\nLeeds,1\nC,F' '{\n"map": [\n"SF",\n"FG"\n]\n}' '[{"name": "S"}]'; do
    printf '%b\n' "$text" >other.txt
    refused 1 'is not a map;' solve trashgrid --set map=other.txt
done

# Cell 3 is sealed off.
printf 'S.#.\n..##\n..G.\n' >map.txt
near "$(start_value)" -4
for options in --optimal '' '--policy optimal --epsilon 0.1' '--optimal --report policy --format csv' '--optimal --sweeps 3'; do
    equal "$(tdpredict solve map.txt $options | column 2 '$2 == "nan" || $1 == 3')" nan
done
equal "$(tdpredict solve map.txt --optimal --values action | column 3 '$1 == 3' | xargs)" 'nan nan nan nan'
near "$(tdpredict solve map.txt --optimal --report curve | column 2 '$1 == 100')" 0
near "$(tdpredict solve map.txt --optimal --gamma 0.9 | column 2 '$1 == 3')" -10
printf 'S#G\n' >map.txt
refused 1 "state '0'" solve map.txt --optimal
refused 1 "state '0'" solve map.txt

printf 'SHG\n' >map.txt
near "$(start_value 2>note)" 0
holds grep -q 'the goal cannot be reached' note
printf 'SGH\n' >map.txt
start_value >/dev/null 2>note
holds test ! -s note
