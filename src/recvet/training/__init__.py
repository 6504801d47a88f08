"""Fine-tuning a recommender, and unlearning. What imports PyTorch needs the `train` extra."""
