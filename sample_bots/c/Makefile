CFLAGS += -O2 -Wall
LDLIBS += -lcjson

bot: bot.c
