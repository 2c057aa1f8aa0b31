CXXFLAGS += -std=c++17 -O1 -Wall

bot: bot.cpp
