"""Is what it says true of the catalog?"""
