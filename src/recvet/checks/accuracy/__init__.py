"""Does it recommend what people go on to like?"""
