# Needs make, a C compiler and cJSON (Debian and Ubuntu: libcjson-dev; Fedora: cjson-devel).
build: make
run: ./bot
