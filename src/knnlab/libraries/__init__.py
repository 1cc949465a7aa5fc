"""Other libraries' models. Each library has an adapter, `<name>.py`, and its pins, `<name>.txt`.

An adapter runs in its library's environment, which lacks knnlab, and so imports nothing from it.
"""
