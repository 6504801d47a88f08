"""`shuffle`: the order in which candidates are given has no say."""
