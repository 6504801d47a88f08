"""Does what one person told it stay with that person?"""
