"""OpenCV's learned white balance, on the frames of a .npy file."""

import sys
import time
from itertools import cycle

import cv2
import numpy as np

cv2.setNumThreads(1)
balancer = cv2.xphoto.createLearningBasedWB()
for _, frame in zip(sys.stdin, cycle(np.load(sys.argv[1])), strict=False):
    started = time.process_time()
    balancer.balanceWhite(frame)
    print(time.process_time() - started, flush=True)
