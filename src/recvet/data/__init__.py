"""Files and frames in; a catalog and subjects out."""
