"""Every feature's speed, through each interface that has it, at a usual size and ten times that."""
