"""Does it hold up under noise, and under text that was planted to sway it?"""
