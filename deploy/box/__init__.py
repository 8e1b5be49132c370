"""The part that runs on the box, as root, under the name `actionedge-box`."""
