"""`knnlab upgrade`, which converts a folder that release 1.0 made."""
