"""Running on Ray. Workers keep nothing: the store, the caps and the statistics stay here."""
