starter
secrets USERS_TOKEN
config 'changes_url:'
