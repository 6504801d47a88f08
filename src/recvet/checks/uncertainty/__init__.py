"""Does it know what it does not know?"""
