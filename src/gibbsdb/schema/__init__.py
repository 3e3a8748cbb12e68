"""Tables, cartridge types, and the views and functions as SQL files."""
