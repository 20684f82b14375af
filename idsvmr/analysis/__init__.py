"""Ways to look into a model, which leave it as it is: traces, the C path and leave-one-out."""
