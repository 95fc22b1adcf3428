tdpredict-learner 1
problem reset.csv
fingerprint 454714fc0ef6886b
values state
gamma 1
trained 1
weights 3
0
0
0.5
checksum 369d3ead77b0d883
