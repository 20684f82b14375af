"""Getting near the solution cheaply, where no short path leads to it. Start at `jump`."""
