# The everyday tools, on a small tree.
umask 022
mkdir -p tree/a/b tree/empty
seq 1 3000 | awk '{ print ($1 * 7919) % 1009, "line", $1 }' > tree/a/numbers
echo 'hello world' > 'tree/a/b/two words'
ln tree/a/numbers tree/hard
ln -s a/b tree/soft
chmod 750 tree/a/b
touch -d '2001-02-03 04:05:06' tree/hard

tar czf tree.tar.gz tree
mkdir copy
tar xzf tree.tar.gz -C copy
diff -r tree copy/tree && echo 'the copy is the same'
tar tzf tree.tar.gz | sort
(cd copy && find . -mindepth 1 | sort | while read -r path; do stat -c '%N %A' "$path"; done)
stat -c '%h %s %Y' copy/tree/hard

gzip -9 < tree/hard | tee numbers.gz | gunzip | md5sum
wc -c < numbers.gz
sort -k1,1n -k3,3nr tree/hard | sed -n '1p;$p'
sed -i 's/world/there/' tree/soft/two*
find tree -type f -name 'two*' -exec cat {} \;
awk '{ sum[$1 % 3] += $3 } END { for (i = 0; i < 3; i++) printf "%.2f\n", sum[i] / 7 }' tree/hard
grep -rl there tree
dd if=/dev/zero of=hole bs=1k seek=100 count=1 2> /dev/null
cp -a tree moved && mv moved copy/ && readlink copy/moved/soft
rm -r tree copy
ls -A
wc -c hole
echo finished
