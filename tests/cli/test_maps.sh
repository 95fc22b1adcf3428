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

for row in '# . . X' '0,1,2,3' '*G**' '*G**.' 'xxxx' 'oxoo' '1 0 0 1' '0000' '"x","x",".","G"' '████' \
    '. . . goal' '# . . goal' 'wall,wall,wall,wall' '["..XG",' '----'; do
    bad 'line 1: ' "$row\nS . . .\n. . . G"
    bad 'line 2: ' "My maze\n$row\nS . . .\n. . . G"
    bad 'line 3: ' "S . . .\n. . . G\n$row"
done
bad "line 1: '*' is not a map letter" '*G**.\n.S...\n....G'
bad "line 1: '1' is not a map letter" '...1\nS...'
bad 'line 1: the numbers could label' '0 S . .\n1 . . G'
bad 'line 1: the numbers could be exits or kinds of cell' 'S 0 1\n1 0 G'
bad 'with --set legend' '2 0 1\n1 0 3'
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

# Russell and Norvig's 4x3, typed in several ways.
bottom_row() {
    printf '%b\n' "$1" >map.txt
    near "$(tdpredict solve map.txt --optimal --set slip=0.2 --set step=-0.04 "${@:2}" | column 2 '$1 > 7')" \
        '0.705308 0.655308 0.611416 0.387925'
}
bottom_row '. . . +1\n. # . -1\nS . . .'
bottom_row '.,.,.,1\n.,#,.,-1.0\n.,.,.,.'
bottom_row "grid = [['.', '.', '.', +1],\n  ['.', '#', '.', -1],\n  ['S', '.', '.', '.']]"
bottom_row 'The 4 by 3 world\n___A\n_W_B\nS___' --set legend=_:.,W:#,A:+1,B:-1
bottom_row '0 0 0 +1\n0 9 0 -1\n0 0 0 0' --set legend=0:.,9:#
refused 2 'use one' solve map.txt --set legend=0:.,9:# --set slip=0.2 --set slippery=1
refused 2 "'9' is not SYMBOL:LETTER" solve map.txt --set legend=0:.,9
refused 2 'given twice' solve map.txt --set legend=0:.,0:#
printf '201\n103\n' >map.txt
near "$(start_value --set legend=0:.,1:#,2:S,3:G)" -3
tdpredict control map.txt --set legend=0:.,1:#,2:S,3:G --save digits.td >/dev/null
near "$(tdpredict play map.txt --load digits.td | column 2)" -3
printf '.CG\n' >map.txt
refused 1 'mark a cell S' solve map.txt

# Gymnasium's action numbers: on a lake 2 is right, and on the cliff 0 is up, 1 right and 2 down.
printf 'SFG\n' >map.txt
put policy.csv 'state,action 0,2 1,2'
gives '0.9 1' solve map.txt --set slippery=0 --gamma 0.9 --policy policy.csv
put policy.csv "state,action 36,0 $(printf '%s,1 ' {24..34}) 35,2"
near "$(tdpredict solve cliff --policy policy.csv --report summary | column 1)" -13
put log.csv 'state,action,reward,next_state,done 35,2,-1,47,1'
put named.csv 'state,action,reward,next_state,done 35,down,-1,47,1'
equal "$(tdpredict fit log.csv --method q-learning --alpha 1 --exact cliff)" "$(tdpredict fit named.csv --method q-learning --alpha 1 --exact cliff)"

# Numbers as spreadsheets and NumPy write them, and numbers that are no cells.
printf 'S;.;+0,5\n.;.;-1,5\n' >map.txt
near "$(start_value)" 0.5
refused 2 'no G' solve map.txt --set goal=5
bad 'line 1: a comma could be within a number' 'S . +1,000\n. . -1,000'
bad 'could label' 'S . . 1\n. # . 2\n. . G 3'
bad 'could label' '0 S . .\n4 . # .\n8 . . G'
bad 'line 3: the row has an empty cell' 'S,,\n,,\n,,G'
bad 'line 1: the row has an empty cell' "[[' ','G'],\n['S',' ']]"
bad 'line 1: the row has an empty cell' '["S  G",\n "#  #"]'
digits=(--set legend=0:.,1:#,2:S,3:G)
for text in '[[0. 0. 3.]\n [0. 1. 0.]\n [2. 0. 0.]]' '0.0,0.0,3.0\n0.0,1.0,0.0\n2.0,0.0,0.0'; do
    printf '%b\n' "$text" >map.txt
    near "$(start_value "${digits[@]}")" -4
done
for text in '0,1,2\n0,0,3\n0,1,0\n2,0,0' '0,0,0,3\n1,0,1,0\n2,2,0,0'; do
    printf '%b\n' "$text" >map.txt
    refused 1 'could label' solve map.txt "${digits[@]}"
done
printf '0 0 3\n0 1 4\n2 0 0\n' >map.txt
refused 1 "line 2: '4' is not a map letter" solve map.txt "${digits[@]}"

lake 'SFFF  # the top row\nFHFH\nFFFH # a hole\nHFFG'
lake 'SFFF\n\nFHFH\n\nFFFH\n\nHFFG'
printf 'S # G # a wall between\n. . .\n' >map.txt
near "$(start_value)" -4
bad 'line 4: an empty line parts' 'S.\n.G\n\n..\n.G'
bad 'T is trash' 'T..\n..T'
bad '# wall' 'S.X\n..G'
echo S.G >map.txt
refused 2 'with --set step=-1' solve map.txt --reward -1
refused 2 'write G' solve map.txt --terminal 1
