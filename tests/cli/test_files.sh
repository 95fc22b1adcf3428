# Logs, tables, maps and plug-ins, as people save and type them.
. "$(dirname "$0")/lib.sh"

# Example 6.4 in short: B is worth 0.75, and A is 0.5 more.
clean='state,reward,next_state,done\n1,0.5,2,0\n2,0,3,1\n2,1.5,3,1\n'
fit() { printf %b "$1" | tdpredict fit - "${@:2}"; }
expected=$(fit "$clean")
equal "$(xargs <<<"$expected")" 'state,value,visits 1,1.25,1 2,0.75,2'
while read -r variant; do equal "$(fit "$variant")" "$expected"; done <<'END'
\xef\xbb\xbfState , Reward,Next State,DONE\r\n1,0.5,2,False\r\n2,0,3,TRUE\r\n2,1.5,3,True
state;reward;next_state;done\n1;0,5;2;0\n;;;\n2;0;3;1\n\n2,0;1,5;3;1\n
state\treward\tnext_state\tdone\r1\t0.5\t2\t0\r2\t0\t3\t1\r2\t1.5\t3\t1\r
My log, week 2\n# a comment\n\n"","s","r","sp","terminated"\n"0",1.0,0.5,2.0,0\n# another\n"1",2.0,0,3.0,1\n"2",2.0,"1.5",,1\n
note,done,r,s\n"a\nb",0,1/2,1\n,1,0,2\n"c ""d""",1,1.5,2\n
episode,state,reward\n1,1,0.5\n1,2,0\n2,2,1.5\n
episode,state,reward,next_state\n1,1,0.5,2\n1,2,0,3\n2,2,1.5,3\n
# s r sp done\n1.0 0.5 2.0 0.0\n2.0 0.0 3.0 1.0\n2.0 1.5 3.0 1.0\n
s,r,sp,done\n1,0.5,2,0\n2,0,3,1\ns,r,sp,done\n2,1.5,3,1\n
Two episodes\n1,0.5,2,0\n2,1.5,3,,\n
1;0,5;2;0\r\n2;1,5\r\n
END

bad() { printf %b "$2" >bad.csv && refused 1 "$1" "${3:-fit}" bad.csv "${@:4}"; }
bad 'is UTF-16' '\xff\xfes\0,\0r\0'
bad 'spreadsheet' 'PK\x03\x04'
bad 'is empty' ''
bad 'has no steps' 'state,reward\n'
bad "line 1: the header has no 'reward' column" 'state,next_state,rewrd\n1,2,3\n'
bad 'line 3: the reward is empty' 's,r,done\nA,1,1\nA,,1\n'
bad "line 2: the reward 'NaN' is not a finite number" 's,r,done\nA,NaN,1\n'
bad "line 2: the done flag is 'maybe'" 's,r,done\nA,1,maybe\n'
bad 'line 2: the row has 4 fields' 's,r,done\nA,0,5,1\n'
bad 'line 3: the row has 2 fields' 's,r,sp\nA,0,B\nB,1'
bad 'decimal comma or thousands' 's,r,done\nA,"1,234",1\n'
bad 'mixes decimal commas and points' 's;r;done\nA;1.234;1\nA;0,5;1\n'
bad 'line 2: a quote is never closed' 's,r,done\n"A,1,1\nB,1,1\n'
bad 'could start a comment or a row' 's,r,done\n#1,1,1\n'
bad 'a row stands above the header' 'A,1,1\ns,r,done\nB,1,1\n'
bad "two columns are both 'reward'" 's,reward,Reward\nA,1,1\n'
bad 'needs a --gamma below 1' 's,r,sp\nA,1,B\nB,1,A\n'
bad "after state 'B'" 's,r,sp,done\nA,1,,1\nB,1,B,0\n'
bad 'independent samples' 's,r,sp\nA,1,B\nA,0,B\nB,1,A\nB,1,B\nA,0,A\n' fit --gamma 0.9 --method mc
bad "line 2: the reward 'x'" 'A,0\nA,x,B,1\n'
bad "line 2: 'Q' is not a map letter" 'S..\n.QG\n' solve
bad 'line 2: the row has 2 cells' 'S..\n.G\n' solve
bad 'like a transition table' 's,sp,probability,r\nA,B,1,1\n'
bad "line 2: 'low' has no rows" 's,sp,r\nHigh,low,1\nLow,end,1\n' solve
bad 'line 3: the next state is' 'numStates 2\nnumActions 1\ntransition 0 0 2 1 1\n' solve
refused 1 'cannot open' fit missing.csv
refused 1 'binary' fit /dev/zero
yes | refused 1 'found no header' fit -
yes | tr -d '\n' | refused 1 'longer than 16 MiB' fit -

# A cut bootstraps, and a state that is never left has no value.
equal "$(fit 's,r,sp,done,truncated\nA,1,B,1,1\nC,1,D,1,0\n' --alpha 1 --init 5 | xargs)" 'state,value,visits A,6,1 B,nan,0 C,1,1'
near "$(fit '2\n1\n0.5\n0 0 1\n1 0 0\n0\n' | column 2)" '1.333333 0.666667'
near "$(fit 's,a,r,sp,done\nA,x,0,B,0\nB,x,1,,1\nB,y,3,,1\n' --method q-learning | column 3)" '3 1 3'
near "$(fit 's,a,r,sp,done\nA,x,0,B,0\nB,x,1,,1\nB,y,3,,1\n' --method sarsa | column 3)" '1 1 3'
printf 'state,value\n1,1\n2,1\n3,0\n' >truth.csv
near "$(fit "$clean" --exact truth.csv --alpha 1 --init 2 | column 2)" '1 1.274755 1.118034'
tdpredict cliff --gamma 0.9 --episodes 3 --lambda 0.5 --report steps >steps.csv
near "$(tdpredict fit steps.csv --gamma 0.9 --alpha 0.1 --lambda 0.5 --exact cliff | column 2)" \
    "$(tdpredict cliff --gamma 0.9 --episodes 3 --lambda 0.5 --runs 1 | column 2 | xargs)"

# Tables: a flagged ending, a start, gamma from the file, and solve's output read back.
printf 'state,action,probability,next_state,reward,terminated\n0,go,1,1,2,False\n0,quit,1,2,1,True\n1,go,1,2,4,True\n2,go,1,2,9,False\n' >gym.csv
equal "$(tdpredict solve gym.csv --optimal | tee best.csv | xargs)" 'state,value,action 0,6,go 1,4,go'
near "$(tdpredict solve gym.csv --report summary | column 1) $(tdpredict solve gym.csv --set start=0 --report summary | column 1)" '3.75 3.5'
near "$(tdpredict gym.csv --policy best.csv --init best.csv | column 2 | uniq)" 0
near "$(tdpredict play gym.csv --policy best.csv --set start=0 | column 2)" 6
printf 'state,action\n0,stop\n' >wrong.csv
refused 1 "line 2: state '0' has no action 'stop'" gym.csv --policy wrong.csv
printf 'numStates 2\nnumActions 1\nstart 1\nend 0\ntransition 1 0 1 1 0.5\ntransition 1 0 0 1 0.5\nmdptype episodic\ndiscount 0.5\n' >keywords.txt
near "$(tdpredict solve keywords.txt | column 2)" 1.333333

# On this slippery lake, "up" never falls in; the uniform walk has v = (1 + 2v) / 4.
printf 'SG\nHF\n' >lake.txt
near "$(tdpredict solve lake.txt --optimal | column 2 '$1 == 0') $(tdpredict solve lake.txt | column 2 '$1 == 0')" '1 0.5'
printf '# a maze\r\ns # g\r\n. . .\r\n' >maze.txt
near "$(tdpredict solve maze.txt --optimal --report summary | column 1)" -4
printf 'STTG\n' >two.txt
near "$(tdpredict solve trashgrid --set map=two.txt --optimal --report summary | column 1)" 11.34
near "$(tdpredict play trashgrid --set scatter=2 --set trash=100 --policy optimal | column 5)" 1

# Names stay text: in a spreadsheet, in gnuplot, and on the way back in.
# shellcheck disable=SC2016
printf '%s\n' s,r,done '=1+1,1,1' '`touch hacked`,1,1' "it's \\' \`touch hacked\` @x %s,1,1" '"END' 'system ""touch hacked""",1,1' '"a\""`touch hacked`",1,1' >names.csv
equal "$(tdpredict fit names.csv | sed -n 2p)" "\"'=1+1\",1,1"
equal "$(tdpredict fit names.csv --alpha 1 --report steps | tdpredict fit -)" "$(tdpredict fit names.csv)"
holds tdpredict fit names.csv --plot=names.svg
holds test ! -e hacked
holds grep -qF '`touch hacked` @x %s' names.svg

cp "$BUILD"/tests/{broken_plugin.so,examples/*.so} .
near "$(tdpredict solve ./plugin.so --set length=2 --set slip=0 --optimal | column 2)" '0.9 1'
holds grep -q -- '--set slip=0.1' <(tdpredict list ./plugin.so)
refused 2 'explicit path' plugin.so
refused 1 'next state 7 is out of range' ./broken_plugin.so --set fault=1
refused 1 'the reward is nan' ./broken_plugin.so --set fault=2
refused 1 'next state 7 is out of range' ./broken_plugin.so --set fault=3
refused 1 'start state 9' ./broken_plugin.so --set fault=4
cc -shared -fPIC -xc - -o empty.so <<<'int nothing;'
cc -shared -fPIC -xc - -o future.so <<<'const int tdpredict_plugin = 99;'
refused 1 'no symbol tdpredict_plugin' ./empty.so
refused 1 'interface version 99' ./future.so
