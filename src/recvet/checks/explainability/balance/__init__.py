"""Whether drawbacks are admitted, and praise is earned."""
