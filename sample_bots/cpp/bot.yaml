# Needs make, a C++17 compiler and nlohmann/json (Debian and Ubuntu: nlohmann-json3-dev;
# Fedora: json-devel).
build: make
run: ./bot
