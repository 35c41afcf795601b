"""What the user asks: aspects, code books and keywords. Nothing is learned here."""
