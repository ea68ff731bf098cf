need openssl
save '# evenkeel.yaml' evenkeel.yaml
run 'phones keygen'
expect_block '"kind":"anonymous"'
run 'audit?' 's/2027/2020/'
expect '"viewer":"v1"'

secrets TICKET_SECRET TWILIO_AUTH_TOKEN
for part in tickets twilio; do
	save "$part:" part.yaml
	sed 's#^phones:#&\n  key_file: ./phones.key#' part.yaml >evenkeel.yaml
	evenkeel config check >"$printed"
done
