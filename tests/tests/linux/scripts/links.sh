# What a file system with links must do.
mkdir -p a/b
echo text > a/b/file
ln a/b/file hard
ln -s a/b soft
echo more >> hard
cat soft/file
readlink soft
[ hard -ef a/b/file ] && echo 'one file'
(cd -P soft && mv ../../a ../../moved && cat file)
cat soft/file 2>&1
ln -s loop loop
cat loop 2>&1
mkfifo fifo
stat -c %F fifo
cat hard > fifo &
cat fifo
wait
rm -r moved soft loop fifo
ls
echo finished
