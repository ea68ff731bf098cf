need openssl "$PARTS_PYTHON"
secrets KAFKA_PASSWORD
openssl req -x509 -newkey ed25519 -nodes -subj /CN=ca -keyout ca.key -out ca.pem 2>/dev/null
config 'optional: true'
config 'scram-sha-512' 'collector:\n  sinks:' '    '

save 'table Purchase' purchase.fbs
cat >evenkeel.yaml <<-END
	collector:
	  sinks:
	    - files: {dir: ./typed}
	      schema: ./purchase.fbs
	    - {name: parquet, files: {dir: ./events, format: parquet}}
	    - {name: lines, files: {dir: ./events}}
END
serve
curl 'http://127.0.0.1:8080/v1/events?event=buy&price=dear'
stop
run 'dead-letters' '/^#/s/.*/sed -i s,double,string, purchase.fbs/'
expect '"sink":"files","reason":"the event does not fit the schema: field price: ' '^Queued 1 dead letter'
run 'events drain'
expect '^Sink files: sent 1 event' '^The spool is empty'

save 'count(distinct' queries.sql
python -c 'import duckdb, sys; print([duckdb.sql(query).fetchall() for query in sys.stdin])' <queries.sql >"$printed"
expect "'buy', 1"
