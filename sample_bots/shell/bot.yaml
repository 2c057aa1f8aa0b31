# Needs jq.
run: sh bot.sh
