import os

# Ray reads this when it is imported. It keeps every node on the loopback interface.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
