"""Users' tables: reading and writing files, and turning columns into features and labels."""
