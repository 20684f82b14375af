"""Widgets. Plots draw the `ViewState` and signal what the user does; controls call the `Session`."""
