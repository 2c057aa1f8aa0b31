# The referee builds with no network, so the crates must be on disk: in vendor/, or else Debian's.
CRATES := $(firstword $(wildcard vendor /usr/share/cargo/registry) vendor)

.PHONY: bot
bot:
	@test -d $(CRATES) || { echo 'Run `cargo vendor` in this folder, once.'; exit 1; }
	cargo build --release --offline \
		--config 'source.crates-io.replace-with="local"' \
		--config 'source.local.directory="$(CRATES)"'
