# Needs JDK 17 or later and Gson (Debian and Ubuntu: libgoogle-gson-java; elsewhere, put its jar
# in a folder lib/ beside this file).
build: javac -cp lib/*:/usr/share/java/gson.jar -d classes Bot.java
run: java -cp classes:lib/*:/usr/share/java/gson.jar Bot
