# What bash adds: process substitution, coprocesses, timed reads and job control.
diff <(seq 3) <(seq 3) && echo same
mapfile -t lines < <(seq 5)
echo "${lines[@]}"
tr a-z A-Z <<< 'here string'
false | true | (exit 7)
echo "${PIPESTATUS[*]}"

coproc ECHO { read -r line; echo "got $line"; read -r line; }
echo message >&"${ECHO[1]}"
read -r reply <&"${ECHO[0]}"
read -r -t 0.1 nothing <&"${ECHO[0]}"
echo "$reply, then timed out: $(($? > 128))"
echo >&"${ECHO[1]}"
wait

# The job is %%, not %1: bash may still list the finished coprocess, and the spinner would live on.
set -m
for round in {1..30}; do
    (while :; do :; done) &
    kill -STOP %%
    kill -CONT %%
    kill -KILL %%
    wait -f $! 2> /dev/null
    echo "spinner: $?"
done
set +m

fibonacci() { (($1 < 2)) && echo "$1" || echo $(($(fibonacci $(($1 - 1))) + $(fibonacci $(($1 - 2))))); }
fibonacci 7
echo finished
