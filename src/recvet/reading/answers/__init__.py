"""A model's text in; titles linked to the catalog out."""
