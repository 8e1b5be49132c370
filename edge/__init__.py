"""The runtime. Data flows one way: capture, vision, actions, events, outputs."""
