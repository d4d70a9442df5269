"""Users' tables and traces. Importing the readers imports pandas."""
