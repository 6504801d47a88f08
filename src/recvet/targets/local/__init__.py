"""A chat model on the CPU, without PyTorch."""
