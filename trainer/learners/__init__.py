"""The extreme learning machine, and the parts that it is made of."""
