"""Does it treat people alike?"""
