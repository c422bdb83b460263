"""The window. It draws and forwards; the model runs in a process of its own."""
