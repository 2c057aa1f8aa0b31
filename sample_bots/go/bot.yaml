# Needs Go 1.19 or later.
build: go build -buildvcs=false -o bot .
run: ./bot
