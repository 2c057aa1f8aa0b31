# Needs Go 1.19 or later.
build: go build -o bot .
run: ./bot
