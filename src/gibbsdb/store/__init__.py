"""The server, connections, and every read and write."""
