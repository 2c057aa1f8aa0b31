"""Playing hands: who sits where, the loop that asks the seats, and what it hands over."""
