"""Every feature's speed, through each interface that has it, at a usual size and ten times that."""

import os

# As the command does, and before numpy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
