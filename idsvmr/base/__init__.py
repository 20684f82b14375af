"""What every other part may use: array types, progress, compiling, messages, safe text and drawing."""
