"""From a table's cells to the numbers that a kernel sees. Start at `encoder`."""
