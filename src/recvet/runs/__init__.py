"""Running an audit: asking, storing, capping and measuring."""
