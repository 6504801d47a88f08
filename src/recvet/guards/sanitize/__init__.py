"""`sanitize`: item text and profiles, without what is there to sway the model."""
