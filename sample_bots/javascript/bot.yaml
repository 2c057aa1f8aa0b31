run: node bot.js
