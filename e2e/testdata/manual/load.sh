starter
serve
for i in 1 2 3; do
	echo "127.0.0.1 - - [01/Mar/2027:12:00:0$i +0000] \"GET /openapi.json HTTP/1.1\" 200 5 \"-\" \"curl\""
done | gzip >access.log.gz
run '--find-capacity' 's#/items#/openapi.json#; s/5000/50/; s/ --duration 30s//; s/50ms/30s/; s/--find-capacity/& --max-rate 100/; s/$/ --duration 1s/'
test -s load.html

evenkeel load http://127.0.0.1:8080/openapi.json --rate 100 --requests 50 --save before.json >/dev/null
for copy in after east; do cp before.json $copy.json; done
evenkeel load http://127.0.0.1:8080/openapi.json --rate 100 --requests 50 --save west.json >/dev/null
run 'load compare' 's/50ms/30s/'
test -s all.json -a -s all.html
