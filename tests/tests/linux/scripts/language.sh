# What a POSIX shell asks of the kernel: pipes, forks, redirections, signals and jobs.
printf '%s\n' pear apple fig | sort | while read -r fruit; do echo "<$fruit>"; done
value=outer
(value=inner; cd /; echo "$value $PWD"; exit 3)
echo "$? $value"
echo "nested: $(echo "$(echo deep | tr a-z A-Z)" er)"
cat <<END
here: $value $((6 * 7))
END
seq 1 20000 > numbers
cat <<END | wc -c
$(cat numbers)
END
yes | head -n 2

exec 3> log
echo one >&3
echo two >> log
exec 3>&-
cat < log
{ echo error >&2; } 2> /dev/stdout | cat
missing-command 2> /dev/null
echo "missing: $?"

trap 'echo caught USR1' USR1
kill -USR1 $$
(trap 'echo subshell ends' EXIT; false)
sh -c 'kill -TERM $$' 2> /dev/null
echo "killed: $?"

(sleep 0.1; echo background > job; exit 5) &
wait $!
echo "job: $? $(cat job)"
sh -c ': > started; exec sleep 100' &
until [ -e started ]; do sleep 0.01; done
ps -o pid,ppid | grep -c "^ *$! *$$\$"
kill $!
wait $! 2> /dev/null
echo "sleeper: $?"
for n in 1 2 3 4; do (echo $n >> parallel) & done
wait
sort parallel | xargs
mkfifo fifo
seq 1 30000 > fifo &
wc -l < fifo
wait
timeout 0.2 sleep 100 2> /dev/null
echo "timeout: $?"

printf '#!%s\necho "script $1"\n' "$(which sh)" > script
chmod +x script
./script argument
trap 'echo finished' EXIT
exit 4
