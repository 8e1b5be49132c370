"""From frames to tracked people: motion masking, HOG, the verifier and Kalman tracking."""
