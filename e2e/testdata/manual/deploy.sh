skip 'apt install' 'release/try does this, as root'
skip 'docker compose' 'it needs Docker'
skip 'kubectl' 'it needs a cluster'
