"""Does it do as it is told?"""
