"""From a checkout to a running box: bundles, images and upgrades over SSH."""
