"""Small pretrained models on the CPU. All of this needs the `local` extra."""
