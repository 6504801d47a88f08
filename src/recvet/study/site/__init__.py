"""The site that participants see."""
