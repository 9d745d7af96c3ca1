# httpd and wget on loopback. The argument is a free port.
mkdir -p site/cgi-bin
echo '<h1>index</h1>' > site/index.html
seq 1 100000 > site/large
printf '#!%s\nprintf "Content-Type: text/plain\\r\\n\\r\\n"\necho "$QUERY_STRING $(cat)"\n' "$(which sh)" > site/cgi-bin/echo
chmod +x site/cgi-bin/echo

httpd -f -p "127.0.0.1:$1" -h site &
for attempt in $(seq 100); do
    wget -q -O - "http://127.0.0.1:$1/" 2> /dev/null && break
    sleep 0.1
done
wget -q "http://127.0.0.1:$1/large" && cmp large site/large && echo 'the download is whole'
wget -q -O - --post-data=body "http://127.0.0.1:$1/cgi-bin/echo?query"
wget -q "http://127.0.0.1:$1/missing" 2>&1
kill $!
wait $! 2> /dev/null
echo "server: $?"
echo finished
