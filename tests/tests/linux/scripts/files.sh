# What any file system must do, even a zip file: no links or modes, but files that are held open.
mkdir -p tree/a/b tree/empty
seq 1 30000 > tree/a/numbers
echo 'café' > 'tree/a/b/naïve name'
tar cf - tree | gzip > tree.tar.gz
mkdir copy
gunzip < tree.tar.gz | tar xf - -C copy
diff -r tree copy/tree && echo 'the copy is the same'
mv copy/tree copy/moved
find copy | sort
sed -i 's/1/one/' tree/a/numbers
md5sum tree/a/numbers
rmdir tree 2>&1
rm -r tree copy tree.tar.gz

exec 3> open
echo one >&3
cat open
stat -c %s open
echo two >> open
echo 2 >&3
cat open
mv open renamed
echo three >&3
exec 3>&-
ls
cat renamed

exec 3>> renamed 4< renamed
rm renamed
echo four >&3
echo other > renamed
exec 3>&-
cat - renamed <&4

exec 4< renamed
echo replacement > new
mv new renamed
cat - renamed <&4
exec 4< renamed
: > renamed
wc -c <&4

for n in 1 2 3 4; do (seq 100 >> log) & done
wait
wc -l < log
printf XY | dd of=log bs=1 seek=2 conv=notrunc 2> /dev/null
truncate -s 5 log
truncate -s 8 log
printf Z | dd of=log bs=1 seek=10 2> /dev/null
od -c log
exec 3>> log
echo late >&3
TZ=UTC touch -d '2001-02-03 04:05:06' log
exec 3>&-
cp -p log kept
stat -c %Y log kept
(set -C; echo clobbered > log) 2> /dev/null || echo 'it exists'
printf '#!/bin/sh\necho script\n' > script
chmod +x script
./script
ls
echo finished
