tdpredict-learner 1
problem chain.csv
fingerprint ba501d3beff2e8fa
set start=A
values state
gamma 1
trained 1
weights 4
0
0.25
0.5
0
checksum d2e72e6aa7367e51
