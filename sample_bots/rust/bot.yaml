# Needs make, cargo and serde_json: run `cargo vendor` here once, or on Debian and Ubuntu install
# librust-serde-json-dev. To go from one to the other, delete Cargo.lock.
build: make
run: target/release/bot
