"""Where reports go: standard output, files and MQTT."""
