"""The picture and text encoders, the object detector, and the runtimes that they run on."""
