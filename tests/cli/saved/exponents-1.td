tdpredict-learner 1
problem large.csv
fingerprint 5ce3de5c7ab5ffa6
values state
gamma 1
trained 1
weights 3
0
0.5
0
checksum d31ee4fe6a806ef3
